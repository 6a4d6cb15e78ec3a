"""The tables. A database at version N has had the first N migrations; the list only grows."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from fogline.server.storage.database import Statement, StoreError

Query = Callable[[str], list[Any]]

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE matches (
            id TEXT PRIMARY KEY,
            created_ms BIGINT NOT NULL,
            revision INTEGER NOT NULL,
            watch_token_hash BYTEA NOT NULL,
            paused INTEGER NOT NULL DEFAULT 0,
            first_tick BIGINT NOT NULL,
            settings BYTEA NOT NULL,
            result BYTEA,
            scenario BYTEA NOT NULL
        )""",
        "CREATE INDEX matches_by_age ON matches (created_ms, id)",
        "CREATE INDEX unfinished_matches ON matches (id) WHERE result IS NULL",
        """CREATE TABLE players (
            match_id TEXT NOT NULL,
            name TEXT NOT NULL,
            number INTEGER NOT NULL,
            token_hash BYTEA NOT NULL,
            bot TEXT,
            PRIMARY KEY (match_id, name)
        )""",
        # Plans of the open tick only, in the groups in which they were committed.
        """CREATE TABLE plans (
            match_id TEXT NOT NULL,
            batch INTEGER NOT NULL,
            submissions BYTEA NOT NULL,
            PRIMARY KEY (match_id, batch)
        )""",
        """CREATE TABLE ticks (
            match_id TEXT NOT NULL,
            tick BIGINT NOT NULL,
            record BYTEA NOT NULL,
            PRIMARY KEY (match_id, tick)
        )""",
        """CREATE TABLE checkpoints (
            match_id TEXT NOT NULL,
            tick BIGINT NOT NULL,
            checksum TEXT NOT NULL,
            state BYTEA NOT NULL,
            PRIMARY KEY (match_id, tick)
        )""",
    ),
    ("CREATE INDEX players_by_token ON players (token_hash)",),
    (
        """CREATE TABLE nodes (
            id TEXT PRIMARY KEY,
            url TEXT NOT NULL,
            admin_token_hash BYTEA NOT NULL,
            expires_ms BIGINT NOT NULL
        )""",
        "ALTER TABLE matches ADD COLUMN owner TEXT",
        "ALTER TABLE matches ADD COLUMN epoch BIGINT NOT NULL DEFAULT 0",
    ),
    (
        # `changes` goes up with whatever a result's rating depends on. See `ladder_results`.
        """CREATE TABLE ladders (
            name TEXT PRIMARY KEY,
            created_ms BIGINT NOT NULL,
            status TEXT NOT NULL,
            config BYTEA NOT NULL,
            rated BIGINT NOT NULL DEFAULT 0,
            changes BIGINT NOT NULL DEFAULT 0,
            owner TEXT,
            epoch BIGINT NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE entrants (
            ladder TEXT NOT NULL,
            name TEXT NOT NULL,
            token_hash BYTEA NOT NULL,
            bot TEXT,
            removed INTEGER NOT NULL DEFAULT 0,
            version INTEGER NOT NULL DEFAULT 1,
            version_ms BIGINT NOT NULL DEFAULT 0,
            rated_version INTEGER NOT NULL DEFAULT 1,
            rating DOUBLE PRECISION NOT NULL,
            uncertainty DOUBLE PRECISION NOT NULL,
            wins INTEGER NOT NULL DEFAULT 0,
            losses INTEGER NOT NULL DEFAULT 0,
            draws INTEGER NOT NULL DEFAULT 0,
            forfeits INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (ladder, name)
        )""",
        "CREATE INDEX entrants_by_token ON entrants (token_hash)",
        # One row for each seat of a finished match. It stays when the match is pruned.
        """CREATE TABLE results (
            ladder TEXT NOT NULL,
            number BIGINT NOT NULL,
            seat INTEGER NOT NULL,
            played INTEGER,
            match_id TEXT NOT NULL,
            finished_ms BIGINT NOT NULL,
            reason TEXT NOT NULL,
            name TEXT NOT NULL,
            place INTEGER,
            outcome TEXT NOT NULL,
            forfeit TEXT,
            version INTEGER NOT NULL,
            rating DOUBLE PRECISION NOT NULL,
            uncertainty DOUBLE PRECISION NOT NULL,
            change DOUBLE PRECISION NOT NULL,
            PRIMARY KEY (ladder, number, seat)
        )""",
        "CREATE INDEX results_by_match ON results (match_id)",
        "CREATE INDEX results_by_entrant ON results (ladder, name, number)",
        "CREATE INDEX rating_history ON results (ladder, name, played)",
        """CREATE TABLE head_to_head (
            ladder TEXT NOT NULL,
            name TEXT NOT NULL,
            rival TEXT NOT NULL,
            wins INTEGER NOT NULL,
            losses INTEGER NOT NULL,
            draws INTEGER NOT NULL,
            PRIMARY KEY (ladder, name, rival)
        )""",
        "ALTER TABLE matches ADD COLUMN ladder TEXT",
        "CREATE INDEX ladder_matches ON matches (ladder, created_ms, id)",
        """CREATE INDEX unfinished_ladder_matches ON matches (ladder, created_ms, id)
            WHERE result IS NULL""",
    ),
    (
        "ALTER TABLE ladders ADD COLUMN ranked_by TEXT NOT NULL DEFAULT 'cautious_rating'",
        "UPDATE ladders SET ranked_by = 'rating' WHERE status = 'closed'",
        "ALTER TABLE entrants ADD COLUMN hand_in INTEGER",
        "ALTER TABLE entrants ADD COLUMN earlier_matches INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE entrants ADD COLUMN roster BYTEA",
        "ALTER TABLE entrants ADD COLUMN seen_ms BIGINT",
        "ALTER TABLE matches ADD COLUMN void_cause TEXT",
        "ALTER TABLE results ADD COLUMN void_cause TEXT",
        # The two zips come last, so that SQLite reads the other columns without passing them.
        """CREATE TABLE hand_ins (
            ladder TEXT NOT NULL,
            name TEXT NOT NULL,
            number INTEGER NOT NULL,
            created_ms BIGINT NOT NULL,
            file_name TEXT NOT NULL,
            status TEXT NOT NULL,
            version INTEGER,
            sha256 TEXT,
            error TEXT,
            output TEXT NOT NULL DEFAULT '',
            source BYTEA NOT NULL,
            built BYTEA,
            PRIMARY KEY (ladder, name, number)
        )""",
        "CREATE INDEX unchecked_hand_ins ON hand_ins (ladder) WHERE status = 'checking'",
        """CREATE TABLE forfeit_logs (
            ladder TEXT NOT NULL,
            name TEXT NOT NULL,
            match_id TEXT NOT NULL,
            created_ms BIGINT NOT NULL,
            what TEXT,
            log TEXT NOT NULL,
            PRIMARY KEY (ladder, name, match_id)
        )""",
    ),
)


def _remove_default_delay(query: Query) -> Iterator[Statement]:
    """By default, anyone could watch a ladder's matches 20 ticks late. Make those private."""
    for table, key, column, condition in (
        ("ladders", "name", "config", "status <> 'closed'"),
        ("matches", "id", "settings", "ladder IS NOT NULL AND result IS NULL"),
    ):
        for name, packed in query(f"SELECT {key}, {column} FROM {table} WHERE {condition}"):
            # A damaged row stays as it is, and is reported when it is read.
            with suppress(msgspec.DecodeError, ValueError, TypeError, KeyError):
                stored = msgspec.msgpack.decode(packed)
                settings = stored["settings"] if table == "ladders" else stored
                if settings["spectator_delay"] == 20:
                    settings["spectator_delay"] = None
                    sql = f"UPDATE {table} SET {column} = ? WHERE {key} = ?"
                    yield sql, (msgspec.msgpack.encode(stored), name)


_REWRITES = {5: _remove_default_delay}
"""By version: the part of its migration that changes msgpack, which SQL cannot read."""


def migration_to(version: int, query: Query) -> list[Statement]:
    """One transaction's statements, for a database at the version before, which `query` reads."""
    statements: list[Statement] = [(sql, ()) for sql in MIGRATIONS[version - 1]]
    if rewrite := _REWRITES.get(version):
        statements += rewrite(query)
    return statements


def require_known(version: int, database: str) -> None:
    if version > len(MIGRATIONS):
        known = f"this Fogline knows up to {len(MIGRATIONS)}"
        raise StoreError(f"{database} is a newer database, of version {version}; {known}")
