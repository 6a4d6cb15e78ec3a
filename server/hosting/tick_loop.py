"""The task that plays one match: its lobby, then tick after tick, then its result."""

import asyncio
import contextlib
from collections.abc import Awaitable, Container, Iterator
from itertools import chain
from time import perf_counter
from typing import Protocol

import structlog

from fogline.engine.game import game_on
from fogline.engine.model.plan_validation import PlanRejected
from fogline.engine.model.serialization import checksum_of, state_rows
from fogline.engine.model.world import World
from fogline.protocol.server_messages import End
from fogline.server.errors import conflict
from fogline.server.hosting.feeds import Feeds
from fogline.server.hosting.plan_acks import PlanAcknowledger
from fogline.server.hosting.record_writer import RecordWriter
from fogline.server.hosting.recovery import Recovered
from fogline.server.match.forfeits import CHECK_SECONDS
from fogline.server.match.state import Match
from fogline.server.services import Services
from fogline.server.timers import Sleeper

log = structlog.get_logger()


class MatchObserver(Protocol):
    """Is told how a match goes, and cannot change it."""

    def tick_opened(self) -> None: ...

    def plan_accepted(self, name: str) -> None: ...

    def plan_rejected(self, name: str, rejection: PlanRejected) -> None: ...

    def tick_resolved(self, world: World, forfeited: Container[str]) -> None: ...


class TickLoop:
    """A part of `MatchRunner`, which alone calls it."""

    def __init__(
        self,
        match_id: str,
        match: Match,
        services: Services,
        writer: RecordWriter,
        feeds: Feeds,
        plans: PlanAcknowledger,
    ) -> None:
        self.observer: MatchObserver | None = None
        self.status_changed = asyncio.Event()
        self._id, self._match, self._services = match_id, match, services
        self._writer, self._feeds, self._plans = writer, feeds, plans
        self._clock, self._stage_seconds = services.clock, services.metrics.stage_seconds
        self._sleeper = Sleeper(services.timers)
        self._start_requested = self._stop_requested = self._is_lobby_held = False
        self._checkpoint_tick = 0
        self._told_of_forfeit: set[str] = set()
        self._scenario_world: World | None = None

    async def place_scenario(self) -> None:
        """Build the scenario's world, and keep it for the start. Raises `ScenarioError`."""
        self._scenario_world = await self._build_world(names=[])

    def request_start(self) -> None:
        self._start_requested = True
        self.wake()

    def request_stop(self) -> None:
        self._stop_requested = True
        self.wake()

    @contextlib.contextmanager
    def holding_lobby(self) -> Iterator[None]:
        """Keep the match from starting. Raises `ApiError` if it is too late for that."""
        if self._start_requested or self._match.world:
            raise conflict("MATCH_STARTED", "the match has started, so its seats stay")
        self._is_lobby_held = True
        try:
            yield
        finally:
            self._is_lobby_held = False
            self.wake()

    def wake(self) -> None:
        """Something happened that may end the lobby or the window."""
        self._sleeper.wake()

    def announce_status(self) -> None:
        self.status_changed.set()
        self._feeds.send_status()

    async def run(self, recovered: Recovered | None) -> None:
        try:
            result = await self._play(recovered)
        except Exception:
            log.exception("the match failed and is stopped", match=self._id)
            self._match.end()  # The world may be half resolved, so nobody gets a view of it.
            result = self._match.make_result("ERROR", checksum=None)
        result = self._match.result = await self._writer.add_result(result)
        self.status_changed.set()
        log.info("match finished", match=self._id, reason=result.reason, ticks=result.ticks)
        await self._feeds.send_result(result)

    async def _play(self, recovered: Recovered | None) -> End:
        match = self._match
        if recovered:
            self._checkpoint_tick = recovered.checkpoint_tick
        elif reason := await self._wait_in_lobby():
            match.end()
            return match.make_result(reason, checksum=None)
        else:
            await self._create_world()
        while not (reason := match.end_reason):
            await self._send_frames(recovered)
            recovered = None
            await self._work_during_window()
            if reason := await self._wait_for_plans():
                break
            await self._store_and_resolve()
        match.end()
        self._feeds.start_tick(match.views)
        rows: list[bytes] = []
        await self._services.run_in_slices(map(rows.append, state_rows(match.running_world)))
        return match.make_result(reason, checksum_of(rows))

    async def _wait_in_lobby(self) -> str | None:
        """Returns None when the match should start, or else the reason why it ends unplayed."""
        lobby_seconds = self._services.limits.lobby_seconds
        expires_at = self._clock() + lobby_seconds
        while not self._stop_requested:
            self._check_forfeits(is_waiting=False)
            if self._match.forfeits.is_interrupted:
                return "INTERRUPTED"
            connected = self._feeds.players.connected_players
            if self._start_requested or (self._is_everyone_here() and not self._is_lobby_held):
                self._start_requested = True
                return None
            if not connected and self._clock() >= expires_at:
                return "ABANDONED"
            if await self._sleep(None if connected else expires_at - self._clock()):
                expires_at = self._clock() + lobby_seconds
        return "STOPPED"

    def _is_everyone_here(self) -> bool:
        match, players = self._match, self._feeds.players
        seats, forfeited = len(match.roster.registrations), len(match.forfeits.players)
        is_enough = match.settings.min_players <= seats <= players.connected_players + forfeited
        # The count alone is not enough: it includes a removed seat until its socket has closed.
        is_due = is_enough or match.forfeits.is_decided
        return is_due and all(map(players.connections_of, match.players_left()))

    async def _build_world(self, names: list[str]) -> World:
        world = self._match.setup.empty_world()
        await self._services.build_in_slices(self._match.setup.populate(world, names))
        return world

    async def _create_world(self) -> None:
        names = list(self._match.roster.registrations)
        world = self._scenario_world or await self._build_world(names)
        world.admit_missing(names)
        await self._writer.add_checkpoint(world, keep_from=None)
        self._checkpoint_tick = world.tick
        self._match.begin(game_on(world))
        log.info("match started", match=self._id, players=len(names))
        self.announce_status()

    async def _send_frames(self, recovered: Recovered | None) -> None:
        match, services, feeds, now = self._match, self._services, self._feeds, self._clock()
        began = perf_counter()
        feeds.start_tick(match.open(now))
        if self.observer:
            self.observer.tick_opened()
        if recovered:
            match.pacer.await_return(recovered.active_slots, now)
            for submission in match.resubmit(recovered.open_plans, now):
                feeds.players.share_stored_plan(submission, sender=None)
        await services.run_in_slices(chain(feeds.players.publish(), feeds.live.publish()))
        self._stage_seconds["send"].observe_since(began)
        services.metrics.player_ticks += feeds.players.connected_players
        if match.frames_sent(self._clock()):
            services.metrics.overruns.inc()

    async def _work_during_window(self) -> None:
        """What can be done while the players think."""
        world, settings = self._match.running_world, self._match.settings
        await self._services.run_in_slices(self._plans.handle_deferred())
        if self._feeds.delayed:
            self._feeds.delayed.show_due_tick()
        if world.tick - self._checkpoint_tick >= self._services.limits.checkpoint_ticks:
            keep, delay = settings.keep_ticks, settings.spectator_delay or 0
            keep_from = keep and world.tick - max(keep, delay)
            began = perf_counter()
            await self._writer.add_checkpoint(world, keep_from)
            self._stage_seconds["checkpoint"].observe_since(began)
            self._checkpoint_tick = world.tick

    async def _wait_for_plans(self) -> str | None:
        """Returns None when the window closes, or else the reason why the match ends early."""
        forfeits = self._match.forfeits
        while not self._stop_requested:
            forfeited = len(forfeits.players)
            seconds = self._match.seconds_until_lock(self._clock())
            is_waiting = seconds is None or seconds > 0
            self._check_forfeits(is_waiting)
            if forfeits.is_interrupted:
                return "INTERRUPTED"
            if not is_waiting:
                return None
            if len(forfeits.players) == forfeited:  # A new forfeit may close the window at once.
                await self._sleep(seconds)
        return "STOPPED"

    def _check_forfeits(self, is_waiting: bool) -> None:
        if self._match.settings.allows_forfeits:
            connected = self._feeds.players.connected_names
            self._match.check_forfeits(self._clock(), connected, is_waiting)

    def _announce_forfeits(self) -> None:
        if new := self._match.forfeits.players.keys() - self._told_of_forfeit:
            self._told_of_forfeit |= new
            self._feeds.players.send_status(new)

    async def _store_and_resolve(self) -> None:
        match, began = self._match, perf_counter()
        record = match.lock(self._feeds.players.connected_names)
        await self._writer.add_tick(record)
        self._stage_seconds["store"].observe_since(began)
        began = perf_counter()
        match.resolve(record)
        self._stage_seconds["resolve"].observe_since(began)
        if self.observer:
            self.observer.tick_resolved(match.running_world, match.forfeits.players)
        self._announce_forfeits()
        await asyncio.sleep(0)  # Resolving blocks the event loop longest, so let others run now.

    def _sleep(self, seconds: float | None) -> Awaitable[bool]:
        """Gives whether it was woken. It can end early, so callers check the clock."""
        if self._match.settings.allows_forfeits:
            check = CHECK_SECONDS - self._clock() % CHECK_SECONDS  # So that sleeps share a timer.
            seconds = check if seconds is None else min(seconds, check)
        return self._sleeper.sleep(seconds)
