"""Which node owns which match, and which ladder.

A node holds one lease, on the database's clock, for all its matches. Each change of a match's
owner raises its *epoch*, and `Store.fenced` refuses writes that come with an older one.
"""

from msgspec import Struct

from fogline.server.storage.group_commit import GroupCommitter

_FORGOTTEN_AFTER_MS = 3_600_000


class Peer(Struct, frozen=True):
    """A node whose lease has not run out."""

    id: str
    url: str
    admin_token_hash: bytes
    load: int
    """Its unfinished matches, plus their players."""


class Ownership(Struct, frozen=True):
    """Who owns an unfinished match, or a ladder."""

    id: str
    """The match's id, or the ladder's name."""
    owner: str | None
    epoch: int
    owner_url: str | None
    """None if the owner has resigned, or the match was released."""
    is_leased: bool


_LOAD = """(SELECT count(*) FROM matches m WHERE m.result IS NULL AND m.owner = n.id)
    + (SELECT count(*) FROM matches m JOIN players p ON p.match_id = m.id
       WHERE m.result IS NULL AND m.owner = n.id)"""


class Owners:
    """The owners of one table's rows."""

    def __init__(self, committer: GroupCommitter, table: str, key: str, condition: str) -> None:
        """Only rows that meet `condition` have owners."""
        self._db, self._table, self._key = committer, table, key
        self._all = f"""SELECT t.{key}, t.owner, t.epoch, n.url, n.expires_ms > now_ms()
            FROM {table} t LEFT JOIN nodes n ON n.id = t.owner WHERE {condition}"""
        self._one = f"{self._all} AND t.{key} = ?"

    async def all(self) -> list[Ownership]:
        return list(map(_ownership, await self._db.urgent_query(f"{self._all} ORDER BY 1")))

    async def of(self, key: str) -> Ownership | None:
        return next(map(_ownership, await self._db.query(self._one, key)), None)

    async def claim(self, seen: Ownership, node_id: str) -> Ownership | None:
        """Try to take a row that no other node has a lease on. Returns who owns it now.

        Of several nodes that saw the same epoch, one succeeds.
        """
        sql = f"""UPDATE {self._table} SET owner = ?, epoch = epoch + 1
            WHERE {self._key} = ? AND epoch = ? AND NOT EXISTS (SELECT 1 FROM nodes n
                WHERE n.id = {self._table}.owner AND n.id <> ? AND n.expires_ms > now_ms())"""
        await self._db.commit([(sql, (node_id, seen.id, seen.epoch, node_id))])
        return next(map(_ownership, await self._db.urgent_query(self._one, seen.id)), None)

    async def release(self, held: Ownership) -> None:
        """Leave a row to the other nodes."""
        sql = f"UPDATE {self._table} SET owner = NULL WHERE {self._key} = ? AND epoch = ?"
        await self._db.commit([(sql, (held.id, held.epoch))])


class Leases:
    def __init__(self, committer: GroupCommitter) -> None:
        self._db = committer
        self.matches = Owners(committer, "matches", "id", "t.result IS NULL")
        self.ladders = Owners(committer, "ladders", "name", "TRUE")

    async def renew(self, node_id: str, url: str, admin_token_hash: bytes, seconds: float) -> None:
        sql = """INSERT INTO nodes VALUES (?, ?, ?, now_ms() + ?)
            ON CONFLICT (id) DO UPDATE SET expires_ms = excluded.expires_ms"""
        await self._db.commit([(sql, (node_id, url, admin_token_hash, int(1000 * seconds)))])

    async def resign(self, node_id: str) -> None:
        sql = "DELETE FROM nodes WHERE id = ? OR expires_ms < now_ms() - ?"
        await self._db.commit([(sql, (node_id, _FORGOTTEN_AFTER_MS))])

    async def peers(self) -> list[Peer]:
        sql = f"SELECT id, url, admin_token_hash, {_LOAD} FROM nodes n WHERE expires_ms > now_ms()"
        return [Peer(*row) for row in await self._db.urgent_query(sql)]


def _ownership(row: tuple[str, str | None, int, str | None, bool | None]) -> Ownership:
    return Ownership(*row[:4], is_leased=bool(row[4]))
