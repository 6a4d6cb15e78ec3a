"""Writes one match's records to the store, in order, and retries each write until it succeeds."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

import structlog

from fogline.engine.model.world import World
from fogline.protocol.server_messages import End
from fogline.server.match.records import CheckpointWriter, TickRecord
from fogline.server.match.state import Submission
from fogline.server.services import Services
from fogline.server.storage.database import StoreError
from fogline.server.storage.store import StoredMatch
from fogline.server.timers import Sleeper

log = structlog.get_logger()

Written = TypeVar("Written")
_RETRY_SECONDS = 0.25
_LONGEST_BATCH_SECONDS = 0.02


class RecordWriter:
    def __init__(
        self, match: StoredMatch, services: Services, on_failing: Callable[[bool], None]
    ) -> None:
        """`on_failing` is told when writes begin to fail, and when they work again."""
        self._id, self._services, self._on_failing = match.id, services, on_failing
        self._store = services.store
        self._batches_stored = 0
        """Of the open tick."""
        # Bounded by the limit on plans per tick: no tick ends while a write is failing.
        self._unstored: list[tuple[Submission, Callable[[], None]]] = []
        self._storing: asyncio.Task[None] | None = None
        self._failing_writes = 0
        self._is_flushing = False
        self._sleeper = Sleeper(services.timers)
        # Plans wait a moment to share a commit, except in lockstep, which that would slow down.
        self._batch_seconds = min(_LONGEST_BATCH_SECONDS, match.settings.tick_seconds / 5)
        if match.settings.pacing == "lockstep":
            self._batch_seconds = 0

    def continue_tick(self, batches_stored: int) -> None:
        """After a recovery, number the open tick's batches on from those in the store."""
        self._batches_stored = batches_stored

    def add_plan(self, submission: Submission, on_stored: Callable[[], None]) -> None:
        self._unstored.append((submission, on_stored))
        self._storing = self._storing or asyncio.create_task(self._store_plans())

    async def add_tick(self, record: TickRecord) -> None:
        await self.flush_plans()
        await self._write(partial(self._store.add_tick, self._id, record))
        self._batches_stored = 0

    async def add_checkpoint(self, world: World, keep_from: int | None) -> None:
        writer = CheckpointWriter(world)
        await self._services.run_in_slices(writer.steps())
        checkpoint = writer.checkpoint()
        await self._write(partial(self._store.add_checkpoint, self._id, checkpoint, keep_from))

    async def add_result(self, result: End) -> End:
        """Returns the result as it was stored: a ladder may have made it void."""
        await self.flush_plans()
        return await self._write(partial(self._store.save_result, self._id, result))

    async def flush_plans(self) -> None:
        """Wait until every plan is stored and acknowledged."""
        if self._storing:
            self._is_flushing = True
            self._sleeper.wake()
            await asyncio.shield(self._storing)

    def cancel_pending(self) -> None:
        if self._storing:
            self._storing.cancel()

    async def _store_plans(self) -> None:
        while self._unstored:
            await self._wait_for_more_plans()
            batch, self._unstored = self._unstored, []
            plans = [submission.for_storage() for submission, _ in batch]
            await self._write(partial(self._store.add_plans, self._id, self._batches_stored, plans))
            self._batches_stored += 1
            self._services.metrics.stored_plans.inc(len(batch))
            for _, on_stored in batch:
                try:
                    on_stored()
                except Exception:  # A fault in one socket must not cost the others their acks.
                    log.exception("a stored plan could not be acknowledged", match=self._id)
        self._storing = None
        self._is_flushing = False

    async def _wait_for_more_plans(self) -> None:
        if (period := self._batch_seconds) and not self._is_flushing:
            # Aligned to the clock, so that different matches share a commit too.
            await self._sleeper.sleep(period - self._services.clock() % period)

    async def _write(self, write: Callable[[], Awaitable[Written]]) -> Written:
        has_failed = False
        while True:
            try:
                written = await write()
                break
            except StoreError as error:
                self._services.metrics.failed_writes.inc()
                if not has_failed:
                    has_failed = True
                    log.error("cannot write; the match waits", match=self._id, cause=str(error))
                    self._count_failing(+1)
            await asyncio.sleep(_RETRY_SECONDS)
        if has_failed:
            log.info("writing works again", match=self._id)
            self._count_failing(-1)
        return written

    def _count_failing(self, change: int) -> None:
        self._failing_writes += change
        self._on_failing(self._failing_writes > 0)
