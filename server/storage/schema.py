"""The tables. A database at version N has had the first N migrations; the list only grows."""

from fogline.server.storage.database import StoreError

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
)


def require_known(version: int, database: str) -> None:
    if version > len(MIGRATIONS):
        known = f"this Fogline knows up to {len(MIGRATIONS)}"
        raise StoreError(f"{database} is a newer database, of version {version}; {known}")
