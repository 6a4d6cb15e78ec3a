"""Reads and writes of the code that a ladder's entrants hand in, and of their forfeits' logs."""

import time
from typing import Literal

from msgspec import Struct

from fogline.server.storage.database import Statement, StoreError
from fogline.server.storage.group_commit import GroupCommitter
from fogline.server.storage.ladder_rows import HAS_REPLAY

_HAND_INS_LISTED, _FORFEITS_KEPT = 50, 10
_COLUMNS = "number, created_ms, file_name, status, version, sha256, error, output"
_OF_ENTRANT = "WHERE ladder = ? AND name = ?"


class HandIn(Struct, frozen=True):
    number: int
    """From 1, for each entrant."""
    created_ms: int
    file_name: str
    status: Literal["checking", "good", "failed"] = "checking"
    version: int | None = None
    sha256: str | None = None
    error: str | None = None
    output: str = ""


class Checked(Struct, frozen=True):
    sha256: str | None
    error: str | None
    output: str
    built: bytes | None = None
    """A zip of what its build left, if it has one."""


class ForfeitLog(Struct, frozen=True):
    what: str | None
    """How the bot ended, if it did."""
    log: str


class Forfeit(Struct, frozen=True):
    replay: bool
    match: str
    finished_ms: int
    cause: str
    version: int
    what: str | None
    log: str | None
    """None for a bot that played over its own connection."""


class HandInStore:
    def __init__(self, committer: GroupCommitter) -> None:
        self._db = committer

    async def add(
        self, ladder: str, name: str, file_name: str, source: bytes, now_ms: int
    ) -> HandIn:
        sql = f"SELECT coalesce(max(number), 0) + 1 FROM hand_ins {_OF_ENTRANT}"
        [(number,)] = await self._db.urgent_query(sql, ladder, name)
        sql = """INSERT INTO hand_ins (ladder, name, number, created_ms, file_name, status, source)
            VALUES (?,?,?,?,?,'checking',?) ON CONFLICT DO NOTHING"""
        await self._db.commit([(sql, (ladder, name, number, now_ms, file_name, source))])
        if await self.source(ladder, name, number) != source:
            raise StoreError("another hand-in came at the same moment; send this one again")
        return HandIn(number, now_ms, file_name)

    async def unchecked(self, ladder: str) -> list[tuple[str, int]]:
        """Each entrant's oldest, as its name and number. Who has waited longest comes first."""
        sql = """SELECT name, min(number) FROM hand_ins WHERE ladder = ? AND status = 'checking'
            GROUP BY name ORDER BY min(created_ms)"""
        return [(name, number) for name, number in await self._db.query(sql, ladder)]

    async def save_check(self, ladder: str, name: str, number: int, checked: Checked) -> None:
        """A good hand-in becomes the entrant's next version. Saving it twice changes nothing."""
        is_good, statements = checked.error is None, list[Statement]()
        if is_good:
            # The first one is version 1, unless a connected bot has played as that.
            sql = f"""UPDATE entrants SET hand_in = ?, version_ms = ?,
                version = version + CASE WHEN hand_in IS NULL AND wins + losses + draws = 0
                    THEN 0 ELSE 1 END,
                earlier_matches = wins + losses + draws {_OF_ENTRANT} AND coalesce(hand_in, 0) < ?
                AND (SELECT status FROM ladders WHERE name = entrants.ladder) <> 'closed'"""
            statements.append((sql, (number, time.time_ns() // 10**6, ladder, name, number)))
            sql = f"""UPDATE hand_ins SET built = NULL
                {_OF_ENTRANT} AND number < ? AND built IS NOT NULL"""
            statements.append((sql, (ladder, name, number)))
        sql = f"""UPDATE hand_ins SET status = ?, sha256 = ?, error = ?, output = ?, built = ?,
            version = (SELECT version FROM entrants {_OF_ENTRANT} AND hand_in = ?)
            {_OF_ENTRANT} AND number = ? AND status = 'checking'"""
        values = checked.sha256, checked.error, checked.output, checked.built
        key = ladder, name, number
        await self._db.commit(
            [*statements, (sql, ("good" if is_good else "failed", *values, *key, *key))]
        )

    async def listed(self, ladder: str, name: str) -> list[HandIn]:
        """Newest first."""
        sql = f"SELECT {_COLUMNS} FROM hand_ins {_OF_ENTRANT} ORDER BY number DESC LIMIT ?"
        return [HandIn(*row) for row in await self._db.query(sql, ladder, name, _HAND_INS_LISTED)]

    async def last_before(self, ladder: str, name: str, until_ms: int) -> HandIn | None:
        """The newest that has not failed."""
        sql = f"""SELECT {_COLUMNS} FROM hand_ins {_OF_ENTRANT}
            AND status <> 'failed' AND created_ms <= ? ORDER BY number DESC LIMIT 1"""
        return next(
            (HandIn(*row) for row in await self._db.query(sql, ladder, name, until_ms)), None
        )

    async def source(self, ladder: str, name: str, number: int) -> bytes | None:
        sql = f"SELECT source FROM hand_ins {_OF_ENTRANT} AND number = ?"
        return next((row[0] for row in await self._db.query(sql, ladder, name, number)), None)

    async def playable(self, ladder: str, name: str) -> bytes:
        """The zip of the hand-in that plays now, after any build."""
        sql = f"""SELECT coalesce(built, source) FROM hand_ins {_OF_ENTRANT}
            AND number = (SELECT hand_in FROM entrants {_OF_ENTRANT})"""
        [(archive,)] = await self._db.query(sql, ladder, name, ladder, name)
        return bytes(archive)

    async def save_forfeit_log(
        self, ladder: str, name: str, match_id: str, log: ForfeitLog
    ) -> None:
        row = ladder, name, match_id, time.time_ns() // 10**6, log.what, log.log
        newest = f"SELECT match_id FROM forfeit_logs {_OF_ENTRANT} ORDER BY created_ms DESC LIMIT ?"
        trim = f"DELETE FROM forfeit_logs {_OF_ENTRANT} AND match_id NOT IN ({newest})"
        await self._db.commit(
            [
                ("INSERT INTO forfeit_logs VALUES (?,?,?,?,?,?) ON CONFLICT DO NOTHING", row),
                (trim, (ladder, name, ladder, name, _FORFEITS_KEPT)),
            ]
        )

    async def forfeits(self, ladder: str, name: str) -> list[Forfeit]:
        """Newest first."""
        sql = f"""SELECT match_id, finished_ms, forfeit, version, what, log, {HAS_REPLAY}
            FROM results LEFT JOIN forfeit_logs USING (ladder, name, match_id)
            {_OF_ENTRANT} AND forfeit IS NOT NULL ORDER BY number DESC LIMIT ?"""
        rows = await self._db.query(sql, ladder, name, _FORFEITS_KEPT)
        return [Forfeit(bool(replay), *row) for *row, replay in rows]
