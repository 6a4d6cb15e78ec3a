"""The little that the store needs from a database."""

from collections.abc import Sequence
from typing import Any, Protocol

Statement = tuple[str, Sequence[object]]
"""SQL with `?` placeholders, and the values for them."""


class StoreError(Exception):
    """The database cannot be opened, read or written. The message says why."""


class Database(Protocol):
    """Blocking, and used from one thread at a time. Every failure is a `StoreError`."""

    def commit(self, statements: Sequence[Statement]) -> None:
        """Run the statements as one transaction, and return once it is durable."""

    def query(self, sql: str, values: Sequence[object] = ()) -> list[Any]: ...

    def close(self) -> None: ...
