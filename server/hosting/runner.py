"""The asyncio shell around one `Match`: it keeps the time, writes the log, and sends frames."""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

import structlog

from fogline.engine.model.plan_validation import PlanRejected
from fogline.engine.model.serialization import checksum_of, state_rows
from fogline.engine.views.fog import ViewBuilder
from fogline.protocol.codec import Close
from fogline.protocol.messages import End
from fogline.server.hosting.broadcast import Audience
from fogline.server.hosting.deferred_input import Backlog
from fogline.server.hosting.delayed_feed import DelayedView
from fogline.server.hosting.player_feed import Follower, Table, trim_standings
from fogline.server.hosting.record_writer import Journal
from fogline.server.hosting.recovery import rebuild, slots_in_use
from fogline.server.hosting.spectator_feed import Gallery
from fogline.server.match.pacing import Slot
from fogline.server.match.state import Match, PackedSubmission, Submission
from fogline.server.services import Services
from fogline.server.storage.store import StoredMatch

log = structlog.get_logger()

_TIMER_RESOLUTION_SECONDS = 0.001
_LAST_WRITES_SECONDS = 5
_GATHER_SECONDS = 0.02


class MatchRunner:
    def __init__(self, stored: StoredMatch, services: Services) -> None:
        self.id, self.stored, self.services = stored.id, stored, services
        self.match = Match(stored.settings, stored.revision, services.limits.plans_per_tick)
        self.table = Table(self.match, services)
        self.backlog = Backlog()
        self.gallery = Gallery(lambda: self.match.left_ms(services.clock()))
        delay = stored.settings.spectator_delay
        self.delayed = DelayedView(self.id, self.match, delay, services) if delay else None
        self.start_wanted = self.stop_wanted = False
        self.changing = asyncio.Lock()
        """Held by whoever stores a change of seats or of the pause, and then applies it."""
        self.recovered_tick: int | None = None
        """The tick at which this server took the match up, if it had begun."""
        self._clock = services.clock
        self._audience = Audience(self.table, self.gallery, self.delayed)
        # Lockstep runs as fast as its acks. Under a deadline they have time.
        gather_seconds = min(_GATHER_SECONDS, stored.settings.tick_seconds / 5)
        gather_seconds = 0 if self.match.pacer.is_lockstep else gather_seconds
        self._journal = Journal(self.id, services, partial(self.pause, "STORAGE"), gather_seconds)
        self._woken, self._announced = asyncio.Event(), asyncio.Event()
        self._checkpoint_tick = 0
        self._recovered: tuple[set[Slot], list[PackedSubmission]] | None = None
        self._task: asyncio.Task[None] | None = None
        self._is_leaving = False

    async def recover(self) -> None:
        """Take up where the store left off."""
        store = self.services.store
        for seat in await store.seats(self.id):
            self.match.seat(seat)
        if rebuilt := await rebuild(self.services, self.id, self.match.setup):
            self.match.begin(rebuilt.world)
            self.recovered_tick = rebuilt.world.tick
            self._checkpoint_tick = rebuilt.checkpoint_tick
            batches = await store.plan_batches(self.id)
            self._journal.batches_stored = len(batches)
            plans = [plan for batch in batches for plan in batch]
            self._recovered = slots_in_use(rebuilt, plans, self.match.roster.seats), plans
            self.match.pause("ADMIN", self.stored.paused, self._clock())
            if self.delayed:
                await self.delayed.recover()

    def launch(self) -> asyncio.Task[None]:
        self._task = asyncio.create_task(self._run())
        return self._task

    async def leave(self, farewell: End | None = None) -> None:
        """Finish pending writes and close every socket. The match stays as it is stored."""
        self._is_leaving = True
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        if "STORAGE" not in self.match.pauses:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._journal.settle(), _LAST_WRITES_SECONDS)
        self._journal.abandon()
        if farewell:
            self._audience.tell(trim_standings(farewell))
        self._audience.close(Close.SHUTDOWN)
        self._announced.set()

    def submit(
        self,
        slot: Slot,
        message: dict[str, Any],
        sender: Follower | None,
        on_stored: Callable[[Submission], None],
        arrived_at: float,
    ) -> None:
        """Raises `PlanRejected`. Otherwise calls `on_stored` once the plan is durable."""
        if self._is_leaving:
            return  # The client sends it again when it has reconnected.
        submission = self.match.submit(slot, message, arrived_at)

        if monitor := self.services.monitor:
            monitor.planned(submission.name, arrived_at)

        def acknowledge() -> None:
            on_stored(submission)
            self.table.note_stored(submission, sender)

        self._journal.add_plan(submission, acknowledge)
        if self.match.pacer.is_lockstep:
            self.wake()

    def note_rejection(self, name: str, rejection: PlanRejected) -> None:
        self.services.metrics.plans.labels(rejection.error).inc()
        if monitor := self.services.monitor:
            monitor.rejected(name, rejection)

    def pause(self, reason: str, paused: bool) -> None:
        if paused != (reason in self.match.pauses):
            self.match.pause(reason, paused, self._clock())
            self._announce()
            self.wake()

    def wake(self) -> None:
        """Something happened that may end the lobby or the window."""
        self._woken.set()

    async def status_changed(self) -> bool:
        """Wait for the next change. False if none will come."""
        self._announced.clear()
        if not self._is_leaving:
            await self._announced.wait()
        return not self._is_leaving

    async def _run(self) -> None:
        try:
            await self._finish(await self._play_or_fail())
        except Exception:
            log.exception("the match could not be wound up", match=self.id)
            self._is_leaving = True
            self._journal.abandon()
            self._audience.close(Close.SERVER_ERROR)
            self._announced.set()

    async def _play_or_fail(self) -> End:
        try:
            return await self._play()
        except Exception:
            log.exception("the match failed and is stopped", match=self.id)
            self.match.is_open = False
            self.table.close()  # The world may be half resolved, so nobody gets a view of it.
            return self.match.ending("ERROR", checksum=None)

    async def _finish(self, result: End) -> None:
        await self._journal.add_result(result)
        self.match.result = result
        self._announced.set()
        log.info("match finished", match=self.id, reason=result.reason, ticks=result.ticks)
        await self.services.run_in_slices(self.table.tell_end(result))
        result = trim_standings(result)
        if result.reason != "ERROR":
            await self.services.run_in_slices(self.gallery.publish())
            self.gallery.tell(result)
            if self.delayed:
                await self.delayed.play_out()
        self._audience.tell(result)

    async def _play(self) -> End:
        match = self.match
        if match.world is None:
            if reason := await self._wait_in_lobby():
                return match.ending(reason, checksum=None)
            await self._found_world()
        while not match.is_complete:
            await self._open_window()
            while not self.stop_wanted:
                seconds = match.seconds_until_lock(self._clock())
                if seconds is not None and seconds <= 0:
                    break
                await self._sleep(seconds)
            if self.stop_wanted:
                break
            await self._close_window()
        match.is_open = False
        self.table.close()
        self.gallery.open(ViewBuilder(match.running_world))
        rows: list[bytes] = []
        await self.services.run_in_slices(map(rows.append, state_rows(match.running_world)))
        return match.ending("COMPLETED" if match.is_complete else "STOPPED", checksum_of(rows))

    async def _wait_in_lobby(self) -> str | None:
        """Returns why the match ends without having begun, if it does."""
        patience = self.services.limits.lobby_seconds
        expires_at = self._clock() + patience
        while not self.stop_wanted:
            registered, connected = len(self.match.roster.seats), len(self.table.followers)
            if self.start_wanted or self.match.settings.min_players <= registered == connected:
                return None
            if not connected and self._clock() >= expires_at:
                return "ABANDONED"
            if await self._sleep(None if connected else expires_at - self._clock()):
                expires_at = self._clock() + patience
        return "STOPPED"

    async def _found_world(self) -> None:
        setup, founders = self.match.setup, list(self.match.roster.seats)
        world = setup.empty_world()
        await self.services.run_in_slices(setup.populate(world, founders))
        checkpoint = await self._journal.add_checkpoint(world, keep_from=None)
        if self.delayed:
            await self.delayed.begin(checkpoint)
        self._checkpoint_tick = world.tick
        self.match.begin(world)
        log.info("match started", match=self.id, players=len(founders))
        self._announce()

    async def _open_window(self) -> None:
        match, services, now = self.match, self.services, self._clock()
        world = match.running_world
        with self._timed("send"):
            fog = ViewBuilder(world)
            match.open(now)
            if services.monitor:
                services.monitor.opened(now)
            self.table.open(fog)
            self.gallery.open(fog)
            self._restore_window(now)
            self.backlog.hold()
            await services.run_in_slices(self.table.publish())
            await services.run_in_slices(self.gallery.publish())
        services.metrics.player_ticks.inc(len(self.table.followers))
        if match.pacer.sent(self._clock()):
            services.metrics.overruns.inc()
        await services.run_in_slices(self.backlog.release())
        if self.delayed:
            with self._timed("delay"):
                await self.delayed.keep_up()
        if world.tick - self._checkpoint_tick >= services.limits.checkpoint_ticks:
            keep, delay = match.settings.keep_ticks, match.settings.spectator_delay or 0
            with self._timed("checkpoint"):
                keep_from = keep and world.tick - max(keep, delay)
                await self._journal.add_checkpoint(world, keep_from)
            self._checkpoint_tick = world.tick

    def _restore_window(self, now: float) -> None:
        if self._recovered:
            (slots, plans), self._recovered = self._recovered, None
            self.match.pacer.await_return(slots, now)
            for submission in self.match.resubmit(plans, now):
                self.table.note_stored(submission, sender=None)

    async def _close_window(self) -> None:
        timed_out = self.match.pacer.has_passed(self._clock())
        with self._timed("store"):
            record = self.match.lock()
            await self._journal.add_tick(record)
        self.table.close()
        with self._timed("resolve"):
            self.match.resolve(record)
        if self.delayed:
            self.delayed.note(record)
        if monitor := self.services.monitor:
            monitor.resolved(self.match.running_world, self.match.roster.seats, timed_out)
        await asyncio.sleep(0)  # That was the longest turn of all, so others go next.

    async def _sleep(self, seconds: float | None) -> bool:
        """Returns whether it was woken. Timers can fire early, so callers check the clock."""
        self._woken.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds and max(seconds, _TIMER_RESOLUTION_SECONDS)):
                await self._woken.wait()
        return self._woken.is_set()

    def _announce(self) -> None:
        self._announced.set()
        self._audience.tell(self.match.status(self._clock()))

    def _timed(self, stage: str) -> contextlib.AbstractContextManager[object]:
        return self.services.metrics.stage_seconds.labels(stage).time()
