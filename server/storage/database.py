"""The interface between the store and a database."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

Statement = tuple[str, Sequence[object]]
"""SQL with `?` placeholders, and the values for them. `now_ms()` is the database's clock."""

_ADDRESS = re.compile(
    r"""
    :// | ^\W*postgres(ql)?:          # A URI of any scheme, or one with a slash missing.
    | ^[^/\\]{2,}:.*@                 # user:password@host, with no scheme.
    | ^[\s'"]*\w[\w ]*= | password=   # Pairs of key=value.
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_database_address(text: str) -> bool:
    """Rather than a file's name. A mistyped address counts too, since it may hold a password."""
    return _ADDRESS.search(text) is not None


class Guard(NamedTuple):
    """A SELECT among a commit's statements. The commit happens only if it finds a row."""

    sql: str
    values: Sequence[object]


class StoreError(Exception):
    """The database cannot be opened, read or written. The message says why."""

    def __init__(self, message: str, public: str | None = None) -> None:
        super().__init__(message)
        self.public = public or message
        """The cause, for anyone: without the database's host, user or path."""


class StaleEpoch(StoreError):
    """A write was refused, because a guard found no row: as a rule, the match has a new owner."""

    def __init__(self, guard: Guard) -> None:
        super().__init__("the match has passed to another node")
        self.guard = guard


class Database(Protocol):
    """Blocking, and used from one thread at a time. Every failure is a `StoreError`."""

    def commit(self, statements: Sequence[Statement]) -> None:
        """Run the statements as one transaction, and return once it is durable."""

    def query(self, sql: str, values: Sequence[object] = ()) -> list[Any]: ...

    def reader(self) -> "Database | None":
        """A second connection, for queries. None if the database allows only one."""

    def abort(self) -> None:
        """Before `close`, from any thread: make the work in progress fail instead of waiting."""

    def warning(self) -> str | None:
        """A problem that does not stop the database, as a message that anyone may be shown."""

    def close(self) -> None: ...
