"""A PostgreSQL database that several servers share."""

import re
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, TypeVar

import psycopg
from psycopg.adapt import Transformer

from fogline.server.storage.database import Guard, StaleEpoch, Statement, StoreError
from fogline.server.storage.schema import MIGRATIONS, migration_to, require_known

_MIGRATION_LOCK = int.from_bytes(b"Fogline")
_NOW_MS = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
_SILENCE_SECONDS = 10
_BACKEND = "pid || ' ' || extract(epoch FROM backend_start)"
"""Names a server process for good: a process id alone can be used again."""
_SCHEME = re.compile(r"^postgres(ql)?(\+\w+)?://", re.IGNORECASE)
"""libpq knows only lower case, and no driver's name after a plus sign."""
_UNREADABLE = (
    "the PostgreSQL address cannot be read: give postgresql://USER:PASSWORD@HOST/NAME, "
    "key=value pairs with spaces between them, or a SQLite file such as ./fogline.db"
)

Connection = psycopg.Connection[tuple[Any, ...]]
Result = TypeVar("Result")


class Postgres:
    def __init__(self, url: str, lease_seconds: float, writer: "Postgres | None" = None) -> None:
        """With `writer`, this is its reader, and connects when it is first used."""
        self._url, self._lease_seconds = url, lease_seconds
        # Longer than a lease, so that no commit which a node can afford is cut short.
        self._deadline_seconds = max(_SILENCE_SECONDS, 2 * lease_seconds)
        self._connection: Connection | None = None
        self._socket: socket.socket | None = None
        """A copy of the connection's, by which another thread can end a wait."""
        self._backend = ""
        self._hung_backends: set[str] = writer._hung_backends if writer else set()
        self._is_overdue = self._is_aborted = False
        if writer:
            return
        try:
            self._migrate()
        except StoreError:
            self.close()
            raise

    def commit(self, statements: Sequence[Statement]) -> None:
        unmet = self._with_reconnect(lambda db: _begin(db, statements))
        with self._connected() as db:
            db.execute("ROLLBACK" if unmet else "COMMIT")
        if unmet:
            raise StaleEpoch(unmet)

    def query(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        sql = _translated(sql)
        return self._with_reconnect(lambda db: db.execute(sql, values).fetchall())

    def reader(self) -> "Postgres":
        return Postgres(self._url, self._lease_seconds, writer=self)

    def abort(self) -> None:
        self._is_aborted = True
        self._cut_off()

    def warning(self) -> str | None:
        if self._hung_backends:
            with self._connected() as db:
                self._end_hung_backends(db)
        if self._hung_backends:
            return "a PostgreSQL process hangs, ignores the request to end, and may hold locks"
        return None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        if self._socket:
            self._socket.close()

    def _migrate(self) -> None:
        with self._connected() as db, db.transaction():
            # Nodes that start together take turns, and the later ones find the work done.
            db.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
            db.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)")
            [(version,)] = db.execute("SELECT coalesce(max(version), 0) FROM migrations")
            require_known(version, f"the database {db.info.dbname}")
            for number in range(version + 1, len(MIGRATIONS) + 1):
                for sql, values in migration_to(number, lambda sql: db.execute(sql).fetchall()):
                    db.execute(_translated(sql), values)
                db.execute("INSERT INTO migrations VALUES (%s)", [number])

    def _with_reconnect(self, work: Callable[[Connection], Result]) -> Result:
        """Run `work`, and once more if the idle connection had died. `work` must not commit."""
        with self._connected() as db:
            try:
                return work(db)
            except psycopg.Error:
                if self._is_overdue or not db.broken:
                    raise
        with self._connected() as db:
            return work(db)

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        """The deadline is kept here, because a process that hangs applies no timeout itself."""
        if self._is_aborted:
            raise StoreError("the server is stopping")
        self._is_overdue = False
        deadline = threading.Timer(self._deadline_seconds, self._cut_off)
        deadline.start()
        try:
            if self._connection is None or self._connection.closed:
                self.close()
                self._connection = db = self._connect()
                self._socket = _copy_of_socket(db)
                self._start_session(db)
            yield self._connection
        except psycopg.Error as error:
            self.close()
            raise self._explained(error) from None
        finally:
            deadline.cancel()

    def _cut_off(self) -> None:
        self._is_overdue = True
        if self._socket:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _explained(self, error: psycopg.Error) -> StoreError:
        if self._is_overdue:
            self._hung_backends.add(self._backend)
            return StoreError(f"PostgreSQL gave no answer in {self._deadline_seconds:g} s")
        cause = type(error).__name__ if error.sqlstate else "the connection failed"
        return StoreError("PostgreSQL: " + str(error).partition("\n")[0], f"PostgreSQL: {cause}")

    def _start_session(self, db: Connection) -> None:
        # Migrations and guards must see what was committed while they waited for a lock.
        db.execute("SET default_transaction_isolation = 'read committed'")
        # A node that freezes inside a transaction must lose its row locks before its lease.
        timeout_ms = max(1, int(self._lease_seconds * 1000 / 2))
        db.execute(f"SET idle_in_transaction_session_timeout = {timeout_ms}")
        db.execute(
            "SELECT set_config('synchronous_commit', 'on', false)"
            " WHERE current_setting('synchronous_commit') = 'off'"
        )
        own = f"SELECT {_BACKEND} FROM pg_stat_activity WHERE pid = pg_backend_pid()"
        [(self._backend,)] = db.execute(own)
        self._end_hung_backends(db)

    def _end_hung_backends(self, db: Connection) -> None:
        """Ask them to end, which frees their locks, and forget those that have."""
        sql = f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {_BACKEND} = %s"
        for backend in list(self._hung_backends):
            if not db.execute(sql, [backend]).fetchall():
                self._hung_backends.discard(backend)

    def _connect(self) -> Connection:
        timeouts = {
            # Without probes, the wait for a machine that has vanished would last for hours.
            "keepalives_idle": _SILENCE_SECONDS // 2,
            "keepalives_interval": 1,
            "connect_timeout": _SILENCE_SECONDS // 2,
            "tcp_user_timeout": 1000 * _SILENCE_SECONDS,
        }
        parameters: dict[str, Any] = timeouts | _parameters_of(self._url)
        # With the encoding of a SQL_ASCII database, text would come back as bytes.
        parameters["client_encoding"] = "UTF8"
        return psycopg.connect(autocommit=True, **parameters)


def _parameters_of(address: str) -> dict[str, Any]:
    """Refuses an address whose password would be read as another part, which errors show."""
    address = _SCHEME.sub("postgresql://", address.strip())
    try:
        given = psycopg.conninfo.conninfo_to_dict(address)
    except (psycopg.Error, UnicodeError):
        # The driver's message would repeat the address, password and all.
        raise StoreError(_UNREADABLE) from None
    shown = [str(value) for key, value in given.items() if not key.endswith("password")]
    if any(re.search(r"://|(password|pwd)\s*=", value, re.IGNORECASE) for value in shown):
        raise StoreError(_UNREADABLE)
    host, port = str(given.get("host", "")), str(given.get("port", ""))
    has_at_in_path = re.match(r"postgresql://[^/]*/[^?]*@", address)
    if "@" in host[1:] or port.strip("0123456789,") or has_at_in_path:
        raise StoreError("percent-encode any @ or / in the PostgreSQL password")
    return given


def _copy_of_socket(db: Connection) -> socket.socket:
    return socket.socket(fileno=socket.dup(db.fileno()))


def _begin(db: Connection, statements: Sequence[Statement]) -> Guard | None:
    """Run the statements in a transaction that stays open. Returns a guard that found no row.

    They are sent as one script, not as a pipeline. Halfway through a pipeline, PostgreSQL's idle
    timeout does not apply, so a node that froze there would keep its locks for ever.
    """
    # One transformer quotes all the values. `mogrify` would set up a new one for each statement.
    quote = Transformer(db).as_literal
    script = [_template(s[0], isinstance(s, Guard)) % tuple(map(quote, s[1])) for s in statements]
    cursor = psycopg.ClientCursor(db).execute(b";".join([b"BEGIN", *script]))
    for statement in statements:
        cursor.nextset()
        if isinstance(statement, Guard) and cursor.fetchone() is None:
            return statement
    return None


@lru_cache
def _template(sql: str, is_guard: bool) -> bytes:
    """A guard locks its row, so that what it found still holds at the commit."""
    return (_translated(sql) + " FOR UPDATE" * is_guard).encode()


def _translated(sql: str) -> str:
    return sql.replace("?", "%s").replace("now_ms()", _NOW_MS).replace("group_concat", "string_agg")
