"""What the server keeps, as reads and writes of whole values.

A commit that reports failure may have succeeded, so every write that is retried is idempotent.
`add_match` is not: its caller reports the failure, and a new attempt has a new id.
"""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from copy import copy
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from fogline.protocol.server_messages import End
from fogline.server.match.records import Checkpoint, TickRecord
from fogline.server.match.roster import Registration
from fogline.server.match.state import PackedSubmission
from fogline.server.storage.database import Guard, Statement
from fogline.server.storage.group_commit import GroupCommitter
from fogline.server.storage.hand_ins import HandInStore
from fogline.server.storage.ladder_results import ResultRecorder
from fogline.server.storage.ladders import LadderStore
from fogline.server.storage.match_filter import MatchFilter
from fogline.server.storage.rows import (
    MATCH_COLUMNS,
    MatchEntry,
    UnreadableMatch,
    UnreadableMatches,
    match_entry,
    stored_match,
)
from fogline.server.storage.rows import StoredMatch as StoredMatch
from fogline.server.tokens import hash_token

_TICKS_PER_READ = 50
_UNREADABLE_NAMED = 20
_MOST_COUNTED = 1000
_PRUNED_PER_COMMIT = 20
_NAMES = """(SELECT group_concat(name, ',') FROM
    (SELECT name FROM players WHERE match_id = matches.id ORDER BY number, name) AS seated)"""
_ENTRIES = f"SELECT {MATCH_COLUMNS}, {_NAMES} FROM matches"
_PlayerRow = tuple[int, str, bytes, str | None]
_encode, _decode = msgspec.msgpack.encode, msgspec.msgpack.decode


class TokenHolder(NamedTuple):
    match_id: str
    name: str


class Store:
    def __init__(self, committer: GroupCommitter) -> None:
        self.unreadable = UnreadableMatches()
        self.ladders = LadderStore(committer)
        self.hand_ins = HandInStore(committer)
        self._db, self._results = committer, ResultRecorder(committer)
        self._guards: list[Guard] = []

    def fenced(self, match: StoredMatch) -> "Store":
        """A store for the match's owner, whose writes fail once another node has claimed it."""
        sql = "SELECT 1 FROM matches WHERE id = ? AND epoch = ?"
        store = copy(self)
        store._guards = [Guard(sql, (match.id, match.epoch))] if match.owner else []
        return store

    def fenced_ladder(self, ladder: str, epoch: int | None) -> "Store":
        """The same for a ladder's owner. The epoch is None outside a cluster."""
        sql = "SELECT 1 FROM ladders WHERE name = ? AND epoch = ?"
        store = copy(self)
        store._guards = [] if epoch is None else [Guard(sql, (ladder, epoch))]
        return store

    @property
    def failure(self) -> str | None:
        """Why the last commit failed, if it did."""
        return self._db.failure

    async def warnings(self) -> list[str]:
        """Problems that leave the other matches working, as messages that anyone may see."""
        found = [warning] if (warning := await self._db.warning()) else []
        if known := dict(list(self.unreadable.items())[:_UNREADABLE_NAMED]):
            sql = f"SELECT id FROM matches WHERE id IN ({','.join('?' * len(known))})"
            remaining = {row[0] for row in await self._db.query(sql, *known)}
            for match_id, problem in known.items():
                if match_id in remaining:
                    found.append(str(UnreadableMatch(match_id, problem)))
                else:  # Deleted, perhaps through another node.
                    self.unreadable.pop(match_id, None)
        return found

    async def probe(self) -> None:
        """Find out whether writing works again, when no match is trying."""
        await self._commit([("UPDATE matches SET paused = paused WHERE id = ''", ())])

    async def add_match(self, match: StoredMatch, players: Sequence[Registration] = ()) -> None:
        settings = _encode(replace(match.settings, scenario=None))
        values = match.id, match.created_ms, match.revision, match.watch_token_hash, 0
        sql = f"INSERT INTO matches ({MATCH_COLUMNS}, scenario) VALUES (?,?,?,?,?,?,?,NULL,?,?,?,?)"
        rest = match.owner, match.epoch, match.ladder, _encode(match.settings.scenario)
        seats = [_save_seat(match.id, player) for player in players]
        await self._commit([(sql, (*values, match.first_tick, settings, *rest)), *seats])

    async def save_registration(self, match_id: str, player: Registration) -> None:
        """Does nothing if the match was deleted meanwhile."""
        await self._commit([_save_seat(match_id, player)])

    async def delete_registration(self, match_id: str, name: str) -> None:
        sql = "DELETE FROM players WHERE match_id = ? AND name = ?"
        await self._commit([(sql, (match_id, name))])

    async def save_watch_token(self, match_id: str, token_hash: bytes) -> None:
        sql = "UPDATE matches SET watch_token_hash = ? WHERE id = ?"
        await self._commit([(sql, (token_hash, match_id))])

    async def save_pause(self, match_id: str, paused: bool) -> None:
        sql = "UPDATE matches SET paused = ? WHERE id = ?"
        await self._commit([(sql, (int(paused), match_id))])

    async def add_plans(self, match_id: str, batch: int, plans: Sequence[PackedSubmission]) -> None:
        sql = "INSERT INTO plans VALUES (?,?,?) ON CONFLICT DO NOTHING"
        await self._commit([(sql, (match_id, batch, _encode(plans)))])

    async def add_tick(self, match_id: str, record: TickRecord) -> None:
        sql = "INSERT INTO ticks VALUES (?,?,?) ON CONFLICT DO NOTHING"
        values = match_id, record.tick, _encode(record)
        await self._commit([(sql, values), _clear("plans", match_id)])

    async def add_checkpoint(self, match_id: str, point: Checkpoint, keep_from: int | None) -> None:
        """Also drops the history that is not needed to rebuild tick `keep_from` and later."""
        # A checkpoint that is written again may be replacing a damaged one.
        sql = """INSERT INTO checkpoints VALUES (?,?,?,?) ON CONFLICT (match_id, tick) DO UPDATE
            SET checksum = excluded.checksum, state = excluded.state"""
        statements: list[Statement] = [(sql, (match_id, point.tick, point.checksum, point.rows))]
        if keep_from is not None:
            base = "SELECT max(tick) FROM checkpoints WHERE match_id = ? AND tick <= ?"
            statements += [
                (
                    f"DELETE FROM {table} WHERE match_id = ? AND tick < ({base})",
                    (match_id, match_id, keep_from),
                )
                for table in ("ticks", "checkpoints")
            ]
        await self._commit(statements)

    async def save_result(self, match_id: str, result: End) -> End:
        """A ladder's match is rated in the same transaction. Returns the result that is stored."""

        def ending(end: End) -> list[Statement]:
            sql = "UPDATE matches SET result = ? WHERE id = ? AND result IS NULL"
            return [*self._guards, (sql, (_encode(end), match_id)), _clear("plans", match_id)]

        return await self._results.commit(ending, match_id, result)

    async def delete(self, match_id: str) -> None:
        parts = [_clear(table, match_id) for table in ("players", "plans", "ticks", "checkpoints")]
        # Deleting the match's row first waits for its owner's write, and makes later ones fail.
        await self._commit([("DELETE FROM matches WHERE id = ?", (match_id,)), *parts])

    async def prune(self, ladder: str, keep: int, before_ms: int = 2**63 - 1) -> int:
        """Delete and count a ladder's finished matches from before then, but the newest `keep`."""
        sql = f"""SELECT id FROM matches WHERE ladder = ? AND result IS NOT NULL AND created_ms < ?
            ORDER BY created_ms DESC, id DESC LIMIT {_PRUNED_PER_COMMIT} OFFSET ?"""
        pruned = 0
        # In small commits, because live ticks wait behind each.
        while rows := await self._db.query(sql, ladder, before_ms, keep):
            await asyncio.gather(*(self.delete(match_id) for (match_id,) in rows))
            pruned += len(rows)
        return pruned

    async def unfinished(self, ladder: str | None = None) -> list[str]:
        only, values = ("AND ladder = ?", [ladder]) if ladder else ("", [])
        sql = f"SELECT id FROM matches WHERE result IS NULL {only}"
        return [row[0] for row in await self._db.query(sql, *values)]

    async def match(self, match_id: str) -> StoredMatch | None:
        """Raises `UnreadableMatch`, as do the other reads of one match's values."""
        for row in await self._db.query(f"{_ENTRIES} WHERE id = ?", match_id):
            with self.unreadable.noting(match_id):
                return stored_match(row)
        return None

    async def match_with_scenario(self, match_id: str) -> StoredMatch | None:
        sql = f"SELECT {MATCH_COLUMNS}, {_NAMES}, scenario FROM matches WHERE id = ?"
        for *columns, packed in await self._db.query(sql, match_id):
            with self.unreadable.noting(match_id):
                return stored_match(columns, packed)
        return None

    async def entry(self, match_id: str) -> MatchEntry | None:
        rows = await self._db.query(f"{_ENTRIES} WHERE id = ?", match_id)
        return match_entry(rows[0], self.unreadable) if rows else None

    async def entries(
        self, before: tuple[int, str] | None, most: int, only: MatchFilter
    ) -> tuple[list[MatchEntry], int]:
        """Newest first, starting after the match whose time of creation and id are `before`.

        The number says how many pass the filter on all pages, up to `_MOST_COUNTED`.
        """
        condition, values = only.sql()
        after = "AND (created_ms, id) < (?, ?)" if before else ""
        order = "ORDER BY created_ms DESC, id DESC"
        counted = f"SELECT 1 FROM matches WHERE {condition} LIMIT {_MOST_COUNTED}"
        # The outer join gives the count a row to travel in when the page is empty.
        sql = f"""SELECT total, page.* FROM (SELECT count(*) AS total FROM ({counted}) AS c) AS t
            LEFT JOIN ({_ENTRIES} WHERE {condition} {after} {order} LIMIT ?) AS page ON TRUE
            {order}"""
        rows = await self._db.query(sql, *values, *values, *before or (), most)
        page = [match_entry(row[1:], self.unreadable) for row in rows if row[1] is not None]
        return page, rows[0][0]

    async def registrations(self, match_id: str) -> list[Registration]:
        sql = """SELECT number, name, token_hash, bot FROM players WHERE match_id = ?
            ORDER BY number, name"""
        rows = await self._db.query(sql, match_id)
        with self.unreadable.noting(match_id):
            checked = msgspec.convert(rows, list[_PlayerRow], builtin_types=[bytes])
        return [Registration(*row) for row in checked]

    async def token_holder(self, token: str) -> TokenHolder | None:
        sql = "SELECT match_id, name FROM players WHERE token_hash = ?"
        rows = await self._db.query(sql, hash_token(token))
        return TokenHolder(*rows[0]) if rows else None

    async def plan_batches(self, match_id: str) -> list[list[PackedSubmission]]:
        sql = "SELECT submissions FROM plans WHERE match_id = ? ORDER BY batch"
        rows = await self._db.query(sql, match_id)
        with self.unreadable.noting(match_id):
            return [_decode(packed, type=list[PackedSubmission]) for (packed,) in rows]

    async def checksums(self, match_id: str) -> dict[int, str]:
        """Of every checkpoint, by tick, oldest first."""
        sql = "SELECT tick, checksum FROM checkpoints WHERE match_id = ? ORDER BY tick"
        rows = await self._db.query(sql, match_id)
        return {tick: checksum for tick, checksum in rows if isinstance(tick, int)}

    async def checkpoint(self, match_id: str, at_or_before: int) -> Checkpoint | None:
        sql = """SELECT tick, checksum, state FROM checkpoints WHERE match_id = ? AND tick <= ?
            ORDER BY tick DESC LIMIT 1"""
        rows = await self._db.query(sql, match_id, at_or_before)
        return Checkpoint(*rows[0]) if rows else None

    async def ticks(self, match_id: str, first: int) -> AsyncGenerator[TickRecord]:
        """In small reads, so that other reads never wait long behind a large match."""
        sql = """SELECT tick, record FROM ticks WHERE match_id = ? AND tick >= ?
            ORDER BY tick LIMIT ?"""
        while rows := await self._db.query(sql, match_id, first, _TICKS_PER_READ):
            for tick, packed in rows:
                with self.unreadable.noting(match_id):
                    record = _decode(packed, type=TickRecord)
                    if record.tick != tick:
                        raise ValueError(f"the record of tick {record.tick} is stored as {tick!r}")
                first = record.tick + 1
                yield record

    async def _commit(self, statements: Sequence[Statement]) -> None:
        await self._db.commit([*self._guards, *statements])


def _save_seat(match_id: str, player: Registration) -> Statement:
    sql = """INSERT INTO players SELECT id, ?, ?, ?, ? FROM matches WHERE id = ?
        ON CONFLICT (match_id, name) DO UPDATE
        SET number = excluded.number, token_hash = excluded.token_hash, bot = excluded.bot"""
    return sql, (player.name, player.number, player.token_hash, player.bot, match_id)


def _clear(table: str, match_id: str) -> Statement:
    return f"DELETE FROM {table} WHERE match_id = ?", (match_id,)
