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

log = structlog.get_logger()

Written = TypeVar("Written")
_RETRY_SECONDS = 0.25
_LONGEST_BATCH_SECONDS = 0.02
_Batch = list[tuple[Submission, Callable[[], None]]]
"""Plans, each with the call that acknowledges it."""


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
        self._unstored: _Batch = []
        self._storing: asyncio.Task[None] | None = None
        self._failing_writes = 0
        # Plans wait a moment to share a commit, except in lockstep, which that would slow down.
        self._batch_seconds = min(_LONGEST_BATCH_SECONDS, match.settings.tick_seconds / 5)
        if match.settings.pacing == "lockstep":
            self._batch_seconds = 0

    def continue_tick(self, batches_stored: int) -> None:
        """After a recovery, number the open tick's batches on from those in the store."""
        self._batches_stored = batches_stored

    def add_plan(self, submission: Submission, on_stored: Callable[[], None]) -> None:
        if not (self._unstored or self._storing):
            self._schedule_batch()
        self._unstored.append((submission, on_stored))

    async def add_tick(self, record: TickRecord) -> None:
        """The record holds the tick's plans, so those that wait need no write of their own."""
        batch, self._unstored = self._unstored, []
        await self.flush_plans()
        await self._write(partial(self._store.add_tick, self._id, record))
        self._batches_stored = 0
        self._acknowledge(batch)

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
        while storing := self._start_batch():
            await asyncio.shield(storing)

    def cancel_pending(self) -> None:
        self._unstored = []
        if self._storing:
            self._storing.cancel()

    def _schedule_batch(self) -> None:
        if period := self._batch_seconds:
            # Aligned to the clock, so that different matches share a commit too.
            seconds = period - self._services.clock() % period
            self._services.timers.call_later(seconds, self._start_batch)
        else:
            asyncio.get_running_loop().call_soon(self._start_batch)

    def _start_batch(self) -> asyncio.Task[None] | None:
        """Returns the task that is storing plans, if there are any to store."""
        if self._unstored and not self._storing:
            batch, self._unstored = self._unstored, []
            self._storing = asyncio.create_task(self._store_batch(batch))
        return self._storing

    async def _store_batch(self, batch: _Batch) -> None:
        plans = [submission.for_storage() for submission, _ in batch]
        await self._write(partial(self._store.add_plans, self._id, self._batches_stored, plans))
        self._batches_stored += 1
        self._storing = None
        if self._unstored:
            self._schedule_batch()
        self._acknowledge(batch)

    def _acknowledge(self, batch: _Batch) -> None:
        self._services.metrics.plans["STORED"] += len(batch)
        for _, on_stored in batch:
            try:
                on_stored()
            except Exception:  # A fault in one socket must not cost the others their acks.
                log.exception("a stored plan could not be acknowledged", match=self._id)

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
