"""Reads and writes of ladders and their entrants. `ladder_results` writes the results.

No read grows with the number of matches played: totals are kept up to date with each result.
"""

import math
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import groupby
from operator import itemgetter

import msgspec
import structlog

from fogline.server.ratings import Skill
from fogline.server.storage.database import Statement, StoreError
from fogline.server.storage.group_commit import GroupCommitter
from fogline.server.storage.ladder_rows import (
    DISQUALIFIED,
    ENTRANT_COLUMNS,
    HAS_REPLAY,
    LADDER_COLUMNS,
    REMOVED,
    SEAT_COLUMNS,
    HeadToHead,
    Ladder,
    LadderResult,
    LadderStatus,
    RankedBy,
    RatingPoint,
    RosterRow,
    SeatResult,
    StoredEntrant,
    UnreadableLadder,
    read_entrant,
    read_ladder,
)
from fogline.server.tokens import hash_token, new_token

log = structlog.get_logger()

_HISTORY_POINTS = 200
_PRESENT = "FROM entrants WHERE ladder = ? AND removed = 0"
_COUNT_AFRESH = "earlier_matches = wins + losses + draws"
_NEW_ENTRANT = """INSERT INTO entrants (ladder, name, token_hash, bot, rating, uncertainty)
    SELECT name, ?, ?, ?, ?, ? FROM ladders WHERE name = ? AND {} ON CONFLICT DO NOTHING"""


class LadderStore:
    def __init__(self, committer: GroupCommitter) -> None:
        self._db = committer
        self._unreadable: set[str] = set()

    async def add(self, ladder: Ladder, house_bots: Mapping[str, str]) -> bool:
        """`house_bots` maps entrants' names to bots. Returns false if the name is taken."""
        if await self._db.query("SELECT 1 FROM ladders WHERE name = ?", ladder.name):
            return False
        config = msgspec.msgpack.encode(ladder.config)
        sql = f"INSERT INTO ladders ({LADDER_COLUMNS}) VALUES (?,?,?,?,0,?) ON CONFLICT DO NOTHING"
        statements: list[Statement] = [
            (sql, (ladder.name, ladder.created_ms, ladder.status, config, ladder.ranked_by))
        ]
        # If another request takes the name first, its ladder must not get these bots.
        sql = _NEW_ENTRANT.format("config = ?")
        for name, bot in house_bots.items():
            unknown_token = hash_token(new_token())
            statements.append((sql, (name, unknown_token, bot, *Skill(), ladder.name, config)))
        await self._db.commit(statements)
        sql = "SELECT 1 FROM ladders WHERE name = ? AND created_ms = ? AND config = ?"
        return bool(await self._db.query(sql, ladder.name, ladder.created_ms, config))

    async def save_status(self, name: str, status: LadderStatus) -> None:
        """A closed ladder stays closed."""
        sql = """UPDATE ladders SET status = ?, changes = changes + 1
            WHERE name = ? AND status <> 'closed'"""
        await self._db.commit([(sql, (status, name))])

    async def save_config(
        self, ladder: Ladder, house_bots: Mapping[str, str], resets_ratings: bool
    ) -> None:
        """The house bots are then those of `house_bots`. One that comes back keeps its rating."""
        name, config = ladder.name, msgspec.msgpack.encode(ladder.config)
        statements: list[Statement] = [
            ("UPDATE ladders SET config = ?, changes = changes + 1 WHERE name = ?", (config, name)),
            ("UPDATE entrants SET removed = 1 WHERE ladder = ? AND bot IS NOT NULL", (name,)),
        ]
        restore = "UPDATE entrants SET removed = 0 WHERE ladder = ? AND name = ? AND bot = ?"
        for entrant, bot in house_bots.items():
            row = entrant, hash_token(new_token()), bot, *Skill(), name
            statements += [(_NEW_ENTRANT.format("TRUE"), row), (restore, (name, entrant, bot))]
        if resets_ratings:
            sql = f"UPDATE entrants SET uncertainty = ?, {_COUNT_AFRESH} WHERE ladder = ?"
            statements.append((sql, (Skill().uncertainty, name)))
        await self._db.commit(statements)

    async def roster(self, ladder: str) -> dict[str, RosterRow | None]:
        """By every name that is taken, a removed entrant's too."""
        rows = await self._db.query("SELECT name, roster FROM entrants WHERE ladder = ?", ladder)
        return {
            name: msgspec.msgpack.decode(packed, type=RosterRow) if packed else None
            for name, packed in rows
        }

    async def save_roster(
        self, ladder: str, rows: Mapping[str, RosterRow], tokens: Mapping[str, str]
    ) -> None:
        """In one transaction. An entrant that exists keeps its token."""
        statements: list[Statement] = []
        for name, row in rows.items():
            entrant = name, hash_token(tokens[name]), None, *Skill(), ladder
            sql = "UPDATE entrants SET roster = ? WHERE ladder = ? AND name = ?"
            statements.append((_NEW_ENTRANT.format("status <> 'closed'"), entrant))
            statements.append((sql, (msgspec.msgpack.encode(row), ladder, name)))
        await self._db.commit(statements)

    async def add_entrant(
        self, ladder: Ladder, name: str, token: str, even_if_full: bool = False
    ) -> bool:
        """Returns false if the name is taken, or the ladder is full or closed."""
        has_room = f"(SELECT count(*) {_PRESENT} AND bot IS NULL) < ?"
        sql = _NEW_ENTRANT.format(f"status <> 'closed' AND (? OR {has_room})")
        entrant = name, hash_token(token), None, *Skill()
        room = even_if_full, ladder.name, ladder.config.max_entrants
        await self._db.commit([(sql, (*entrant, ladder.name, *room))])
        return await self.token_holder(ladder.name, token) is not None

    async def remove_entrant(self, ladder: str, name: str) -> None:
        """Its row stays, so that nobody inherits its results by taking its name."""
        sql = f"""UPDATE entrants SET removed = (
            SELECT CASE status WHEN 'closed' THEN {DISQUALIFIED} ELSE {REMOVED} END
            FROM ladders WHERE name = entrants.ladder) WHERE ladder = ? AND name = ?"""
        changed = "UPDATE ladders SET changes = changes + 1 WHERE name = ?"
        await self._db.commit([(changed, (ladder,)), (sql, (ladder, name))])

    async def mark_void(self, match_id: str, cause: str) -> None:
        """Never raises, so that the caller goes on to stop the match, which also makes it void."""
        sql = "UPDATE matches SET void_cause = ? WHERE id = ? AND void_cause IS NULL"
        with suppress(StoreError):
            await self._db.commit([(sql, (cause, match_id))])

    async def save_seen(self, ladder: str, names: Iterable[str]) -> None:
        sql = "UPDATE entrants SET seen_ms = ? WHERE ladder = ? AND name = ?"
        await self._db.commit([(sql, (time.time_ns() // 10**6, ladder, name)) for name in names])

    async def save_token(self, ladder: str, name: str, token: str) -> None:
        sql = "UPDATE entrants SET token_hash = ? WHERE ladder = ? AND name = ?"
        await self._db.commit([(sql, (hash_token(token), ladder, name))])

    async def mark_version(self, ladder: str, entrant: StoredEntrant) -> int:
        """Returns the new version. Two requests that saw the same one make a single new one."""
        sql = f"""UPDATE entrants SET version = version + 1, version_ms = ?, {_COUNT_AFRESH}
            WHERE ladder = ? AND name = ? AND version = ?
            AND (SELECT status FROM ladders WHERE name = entrants.ladder) <> 'closed'"""
        now_ms = time.time_ns() // 10**6
        await self._db.commit([(sql, (now_ms, ladder, entrant.name, entrant.version))])
        return entrant.version + 1

    async def all(self) -> list[Ladder]:
        """Newest first, without any that cannot be read."""
        sql = f"SELECT {LADDER_COLUMNS} FROM ladders ORDER BY created_ms DESC, name"
        ladders = []
        for row in await self._db.query(sql):
            try:
                ladders.append(read_ladder(row))
            except UnreadableLadder as error:
                if row[0] not in self._unreadable:
                    log.error("the ladder cannot be read", ladder=row[0], cause=str(error))
                self._unreadable.add(row[0])
        return ladders

    async def ladder(self, name: str) -> Ladder | None:
        """Raises `UnreadableLadder`."""
        rows = await self._db.query(f"SELECT {LADDER_COLUMNS} FROM ladders WHERE name = ?", name)
        return read_ladder(rows[0]) if rows else None

    async def entrant_counts(self) -> dict[str, int]:
        sql = "SELECT ladder, count(*) FROM entrants WHERE removed = 0 GROUP BY ladder"
        return dict(await self._db.query(sql))

    async def entrants(
        self, ladder: str, ranked_by: RankedBy = "cautious_rating", with_removed: bool = False
    ) -> list[StoredEntrant]:
        """Best first, and those without a rated match last."""
        sql = f"SELECT {ENTRANT_COLUMNS} FROM entrants WHERE ladder = ? AND (removed = 0 OR ?)"
        found = map(read_entrant, await self._db.query(sql, ladder, with_removed))
        return sorted(found, key=lambda one: (-one.ranked_as(ranked_by), one.name))

    async def entrant(self, ladder: str, name: str) -> StoredEntrant | None:
        return await self._entrant_with(ladder, "name", name)

    async def token_holder(self, ladder: str, token: str) -> StoredEntrant | None:
        return await self._entrant_with(ladder, "token_hash", hash_token(token))

    async def is_name_taken(self, ladder: str, name: str) -> bool:
        sql = "SELECT 1 FROM entrants WHERE ladder = ? AND name = ?"
        return bool(await self._db.query(sql, ladder, name))

    async def results(
        self, ladder: str, most: int, before: int | None = None, entrant: str | None = None
    ) -> list[LadderResult]:
        """Newest first, with numbers below `before`."""
        whose, values = ("name = ?", [entrant]) if entrant else ("seat = 0", [])
        older, bound = ("AND number < ?", [before]) if before is not None else ("", [])
        numbers = f"""SELECT number FROM results WHERE ladder = ? AND {whose} {older}
            ORDER BY number DESC LIMIT ?"""
        condition = f"ladder = ? AND number IN ({numbers})"
        return await self._results_where(condition, ladder, ladder, *values, *bound, most)

    async def result_of(self, match_id: str) -> LadderResult | None:
        return next(iter(await self._results_where("match_id = ?", match_id)), None)

    async def history(self, ladder: str, entrant: StoredEntrant) -> list[RatingPoint]:
        """Oldest first: after every match, or after evenly spaced ones that end with the last."""
        if not entrant.matches:
            return []
        wanted = range(entrant.matches, 0, -math.ceil(entrant.matches / _HISTORY_POINTS))
        sql = f"""SELECT played, finished_ms, rating, uncertainty, version FROM results
            WHERE ladder = ? AND name = ? AND played IN ({",".join(map(str, wanted))})
            ORDER BY played"""
        return [RatingPoint(*row) for row in await self._db.query(sql, ladder, entrant.name)]

    async def head_to_head(self, ladder: str, name: str) -> list[HeadToHead]:
        """The most frequent rival first."""
        sql = """SELECT rival, wins, losses, draws FROM head_to_head WHERE ladder = ? AND name = ?
            ORDER BY wins + losses + draws DESC, rival"""
        return [HeadToHead(*row) for row in await self._db.query(sql, ladder, name)]

    async def _entrant_with(self, ladder: str, column: str, value: object) -> StoredEntrant | None:
        sql = f"SELECT {ENTRANT_COLUMNS} {_PRESENT} AND {column} = ?"
        return next(map(read_entrant, await self._db.query(sql, ladder, value)), None)

    async def _results_where(self, condition: str, *values: object) -> list[LadderResult]:
        sql = f"""SELECT number, match_id, finished_ms, reason, void_cause, {HAS_REPLAY},
            {SEAT_COLUMNS} FROM results WHERE {condition} ORDER BY number DESC, seat"""
        rows, results = await self._db.query(sql, *values), []
        for head, part in groupby(rows, itemgetter(slice(6))):
            number, match, at_ms, reason, cause, replay = head
            seats = [SeatResult(*row[6:]) for row in part]
            void = seats[0].outcome == "void", cause
            results.append(LadderResult(number, match, at_ms, reason, *void, bool(replay), seats))
        return results
