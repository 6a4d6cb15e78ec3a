"""Writes one match's log, in order, and keeps trying until each write lands."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

import structlog

from fogline.engine.model.world import World
from fogline.protocol.messages import End
from fogline.server.match.records import Checkpoint, CheckpointWriter, TickRecord
from fogline.server.match.state import Submission
from fogline.server.services import Services
from fogline.server.storage.database import StoreError

log = structlog.get_logger()

_RETRY_SECONDS = 0.25


class Journal:
    def __init__(
        self,
        match_id: str,
        services: Services,
        on_trouble: Callable[[bool], None],
        gather_seconds: float,
    ) -> None:
        """Plans wait up to `gather_seconds` for others to share their commit."""
        self.batches_stored = 0
        """Of the open tick."""
        self._id, self._services, self._on_trouble = match_id, services, on_trouble
        self._store = services.store
        # Bounded by the limit on plans per tick: no tick ends while a write is failing.
        self._unstored: list[tuple[Submission, Callable[[], None]]] = []
        self._flushing: asyncio.Task[None] | None = None
        self._failing_writes = 0
        self._gather_seconds = gather_seconds
        self._hurry = asyncio.Event()

    def add_plan(self, submission: Submission, on_stored: Callable[[], None]) -> None:
        self._unstored.append((submission, on_stored))
        self._flushing = self._flushing or asyncio.create_task(self._flush())

    async def add_tick(self, record: TickRecord) -> None:
        await self.settle()
        await self._write(partial(self._store.add_tick, self._id, record))
        self.batches_stored = 0

    async def add_checkpoint(self, world: World, keep_from: int | None) -> Checkpoint:
        writer = CheckpointWriter(world)
        await self._services.run_in_slices(writer.steps())
        point = writer.checkpoint()
        await self._write(partial(self._store.add_checkpoint, self._id, point, keep_from))
        return point

    async def add_result(self, result: End) -> None:
        await self.settle()
        await self._write(partial(self._store.save_result, self._id, result))

    async def settle(self) -> None:
        """Wait until every plan is stored and acknowledged."""
        if self._flushing:
            self._hurry.set()
            await asyncio.shield(self._flushing)

    def abandon(self) -> None:
        if self._flushing:
            self._flushing.cancel()

    async def _flush(self) -> None:
        while self._unstored:
            await self._gather()
            batch, self._unstored = self._unstored, []
            plans = [submission.for_storage() for submission, _ in batch]
            await self._write(partial(self._store.add_plans, self._id, self.batches_stored, plans))
            self.batches_stored += 1
            self._services.metrics.plans.labels("STORED").inc(len(batch))
            for _, on_stored in batch:
                try:
                    on_stored()
                except Exception:  # One socket's trouble may not cost the others their acks.
                    log.exception("a stored plan could not be acknowledged", match=self._id)
        self._flushing = None
        self._hurry.clear()

    async def _gather(self) -> None:
        if period := self._gather_seconds:
            # Counted on the shared clock, so that different matches end up in one commit too.
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(period - self._services.clock() % period):
                    await self._hurry.wait()

    async def _write(self, write: Callable[[], Awaitable[None]]) -> None:
        has_failed = False
        while True:
            try:
                await write()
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

    def _count_failing(self, change: int) -> None:
        self._failing_writes += change
        self._on_trouble(self._failing_writes > 0)
