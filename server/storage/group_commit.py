"""Database work off the event loop, with concurrent writes sharing one commit."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from time import perf_counter
from typing import Any

from fogline.server.storage.database import Database, StaleEpoch, Statement, StoreError

_SLOWEST_COMMIT_SECONDS, _CLOSING_SECONDS = 5, 1

_Write = tuple[Sequence[Statement], asyncio.Future[None]]


class GroupCommitter:
    def __init__(
        self, database: Database, worker: Executor, observe_seconds: Callable[[float], None]
    ) -> None:
        """`worker` runs one job at a time. `observe_seconds` is told the length of each commit."""
        self._failure: str | None = None
        self._committing_since: float | None = None
        self._database, self._worker, self._observe_seconds = database, worker, observe_seconds
        # Bounded by its callers, each of which waits for its write before it makes another.
        self._waiting: list[_Write] = []
        self._draining: asyncio.Task[None] | None = None
        reader = database.reader()
        self._reader = reader or database
        self._read_worker = ThreadPoolExecutor(1, "store-reads") if reader else worker

    @property
    def failure(self) -> str | None:
        """Why the last commit failed or hangs, if it does, as a message that anyone may see."""
        since = self._committing_since
        if since and perf_counter() - since > _SLOWEST_COMMIT_SECONDS:
            return f"the database has not finished a write in {_SLOWEST_COMMIT_SECONDS} s"
        return self._failure

    async def query(self, sql: str, *values: object) -> list[Any]:
        """On a connection and a thread of its own, so that it delays no commit."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._read_worker, self._reader.query, sql, values)

    async def urgent_query(self, sql: str, *values: object) -> list[Any]:
        """Between two commits, ahead of other reads. Not for what a stranger can ask for."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._worker, self._database.query, sql, values)

    async def warning(self) -> str | None:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._read_worker, self._reader.warning)

    async def commit(self, statements: Sequence[Statement]) -> None:
        """Returns once all of them are durable. After a `StoreError`, all or none of them are."""
        done = asyncio.get_running_loop().create_future()
        self._waiting.append((statements, done))
        self._draining = self._draining or asyncio.create_task(self._drain())
        await done

    async def close(self) -> None:
        """Work that has not ended within a moment fails."""
        if self._draining:
            await asyncio.wait([self._draining], timeout=_CLOSING_SECONDS)
        # The writer last: SQLite's last connection folds the `-wal` file into the database.
        workers = {self._reader: self._read_worker, self._database: self._worker}
        for database in workers:
            database.abort()
        if self._draining:
            await self._draining
        for database, worker in workers.items():
            await asyncio.get_running_loop().run_in_executor(worker, database.close)
            worker.shutdown()

    async def _drain(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting, []
            try:
                await self._commit_group(group)
            except StaleEpoch as stale:
                # Only the writes with that guard fail. The others are retried, in their order.
                fenced = [write for write in group if stale.guard in write[0]]
                self._waiting[:0] = [write for write in group if stale.guard not in write[0]]
                _report(fenced, stale)
            except Exception as error:  # Whatever went wrong, the waiting writers must be told.
                public = error.public if isinstance(error, StoreError) else "a write has failed"
                self._failure = public
                _report(group, StoreError(str(error), public))
            else:
                self._failure = None
                _report(group, None)
        self._draining = None

    async def _commit_group(self, group: list[_Write]) -> None:
        statements = [statement for some, _ in group for statement in some]
        started, loop = perf_counter(), asyncio.get_running_loop()
        self._committing_since = started
        try:
            await loop.run_in_executor(self._worker, self._database.commit, statements)
        finally:
            self._committing_since = None
        self._observe_seconds(perf_counter() - started)


class InlineCommitter(GroupCommitter):
    """For a database in memory, whose work costs less than handing it to a thread would."""

    def __init__(self, database: Database) -> None:
        super().__init__(database, Executor(), lambda _seconds: None)

    async def query(self, sql: str, *values: object) -> list[Any]:
        return self._database.query(sql, values)

    urgent_query = query

    async def commit(self, statements: Sequence[Statement]) -> None:
        self._database.commit(statements)

    async def close(self) -> None:
        self._database.close()


def _report(writes: list[_Write], error: StoreError | None) -> None:
    for _, done in writes:
        if done.cancelled():
            continue
        if error:
            done.set_exception(error)
        else:
            done.set_result(None)
