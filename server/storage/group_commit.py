"""Database work off the event loop, with concurrent writes sharing one commit."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from time import perf_counter
from typing import Any

from fogline.server.storage.database import Database, StaleEpoch, Statement, StoreError

_Write = tuple[Sequence[Statement], asyncio.Future[None]]


class GroupCommitter:
    def __init__(
        self, database: Database, worker: Executor, observe_seconds: Callable[[float], None]
    ) -> None:
        """`worker` runs one job at a time. `observe_seconds` is told the length of each commit."""
        self.failure: str | None = None
        """Why the last commit failed, if it did."""
        self._database, self._worker, self._observe_seconds = database, worker, observe_seconds
        # Bounded by its callers, each of which waits for its write before it makes another.
        self._waiting: list[_Write] = []
        self._draining: asyncio.Task[None] | None = None

    async def query(self, sql: str, *values: object) -> list[Any]:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._worker, self._database.query, sql, values)

    async def commit(self, statements: Sequence[Statement]) -> None:
        """Returns once all of them are durable. After a `StoreError`, all or none of them are."""
        done = asyncio.get_running_loop().create_future()
        self._waiting.append((statements, done))
        self._draining = self._draining or asyncio.create_task(self._drain())
        await done

    async def close(self) -> None:
        if self._draining:
            await self._draining
        await asyncio.get_running_loop().run_in_executor(self._worker, self._database.close)
        self._worker.shutdown()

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
                self.failure = str(error)
                _report(group, StoreError(self.failure))
            else:
                self.failure = None
                _report(group, None)
        self._draining = None

    async def _commit_group(self, group: list[_Write]) -> None:
        statements = [statement for some, _ in group for statement in some]
        started, loop = perf_counter(), asyncio.get_running_loop()
        await loop.run_in_executor(self._worker, self._database.commit, statements)
        self._observe_seconds(perf_counter() - started)


def _report(writes: list[_Write], error: StoreError | None) -> None:
    for _, done in writes:
        if done.cancelled():
            continue
        if error:
            done.set_exception(error)
        else:
            done.set_result(None)
