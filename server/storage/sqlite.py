"""A SQLite file, which only one server may use at a time."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from fogline.server.storage.database import Guard, StaleEpoch, Statement, StoreError
from fogline.server.storage.schema import MIGRATIONS, migration_to, require_known

IN_MEMORY = ":memory:"
_APPLICATION_ID = int.from_bytes(b"Fogl")
_BUSY_SECONDS = 0.2


class Sqlite:
    def __init__(self, path: str, is_reader: bool = False) -> None:
        self._path = path
        with ExitStack() as opened, self._as_store_errors():
            if path != IN_MEMORY and not is_reader:
                self._lock_file(opened)
            self._db = _connect(path, opened, _BUSY_SECONDS)
            self._db.create_function("now_ms", 0, lambda: time.time_ns() // 10**6)
            # Damaged text in one row must not fail a query for many.
            self._db.text_factory = lambda data: data.decode(errors="replace")
            if is_reader:
                self._db.execute("PRAGMA query_only = ON")
            else:
                self._check_application_id()
                # On macOS, a plain fsync leaves the data in the drive's cache.
                self._db.execute("PRAGMA fullfsync = ON")
                self._db.execute("PRAGMA journal_mode = WAL")
                self._db.execute("PRAGMA synchronous = FULL")
                self._migrate()
            self._opened = opened.pop_all()

    def commit(self, statements: Sequence[Statement]) -> None:
        with self._as_store_errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for statement in statements:
                cursor = self._db.execute(*statement)
                if isinstance(statement, Guard) and cursor.fetchone() is None:
                    raise StaleEpoch(statement)

    def query(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        with self._as_store_errors():
            return self._db.execute(sql, values).fetchall()

    def reader(self) -> "Sqlite | None":
        return None if self._path == IN_MEMORY else Sqlite(self._path, is_reader=True)

    def abort(self) -> None:
        self._db.interrupt()

    def warning(self) -> None:
        return None

    def close(self) -> None:
        # Until the next statement, an `abort` would also stop the folding in of the `-wal` file.
        with suppress(sqlite3.Error):
            self._db.execute("SELECT 1")
        self._opened.close()

    def _lock_file(self, opened: ExitStack) -> None:
        """Lock a file beside the database, which itself stays readable for backups.

        SQLite's own lock works on every platform, and ends with the process.
        """
        path = Path(self._path).resolve()
        if not path.exists():
            # Readable by its owner alone, because it holds the seeds of running matches.
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        lock = _connect(f"{path}-lock", opened, busy_seconds=0)
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise StoreError(f"{self._path} is in use by another Fogline server") from None
            raise

    def _check_application_id(self) -> None:
        [(application,)] = self.query("PRAGMA application_id")
        if application != _APPLICATION_ID and self.query("SELECT 1 FROM sqlite_master"):
            raise StoreError(f"{self._path} is another program's database")

    def _migrate(self) -> None:
        [(version,)] = self.query("PRAGMA user_version")
        require_known(version, self._path)
        for number in range(version + 1, len(MIGRATIONS) + 1):
            marks = f"PRAGMA user_version = {number}", f"PRAGMA application_id = {_APPLICATION_ID}"
            self.commit([*migration_to(number, self.query), *((sql, ()) for sql in marks)])

    @contextmanager
    def _as_store_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"{Path(self._path).name}: {error}", f"SQLite: {error}") from error
        except OSError as error:
            raise StoreError(
                f"{self._path}: {error.strerror}", f"SQLite: {error.strerror}"
            ) from error


def _connect(path: str, opened: ExitStack, busy_seconds: float) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=busy_seconds, isolation_level=None, check_same_thread=False)
    opened.callback(db.close)
    return db
