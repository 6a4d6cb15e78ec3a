"""Database work off the event loop, with concurrent writes sharing one commit."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from time import perf_counter
from typing import Any

from fogline.server.storage.database import Database, Statement, StoreError


class Committer:
    def __init__(
        self, database: Database, worker: Executor, note_seconds: Callable[[float], None]
    ) -> None:
        """`worker` runs one job at a time. `note_seconds` is told the length of each commit."""
        self.trouble: str | None = None
        """Why the last commit failed, if it did."""
        self._database, self._worker, self._note_seconds = database, worker, note_seconds
        # Bounded by its callers, each of which waits for its write before it makes another.
        self._waiting: list[tuple[Sequence[Statement], asyncio.Future[None]]] = []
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
        loop = asyncio.get_running_loop()
        while self._waiting:
            group, self._waiting = self._waiting, []
            statements = [statement for some, _ in group for statement in some]
            started = perf_counter()
            try:
                await loop.run_in_executor(self._worker, self._database.commit, statements)
            except Exception as error:  # Whatever went wrong, the writers must hear of it.
                self.trouble = str(error)
            else:
                self.trouble = None
                self._note_seconds(perf_counter() - started)
            for _, done in group:
                if done.cancelled():
                    continue
                if self.trouble is None:
                    done.set_result(None)
                else:
                    done.set_exception(StoreError(self.trouble))
        self._draining = None
