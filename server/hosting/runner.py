"""The one owner of a live match. Everything outside reaches the match through these methods."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable
from functools import partial

import structlog
from msgspec.structs import replace

from fogline.engine.model.plan_validation import PlanRejected
from fogline.engine.model.standings import Standing
from fogline.engine.scenarios.schema import ScenarioError
from fogline.protocol.client_messages import Look
from fogline.protocol.codec import Close
from fogline.server.connection import ClientConnection
from fogline.server.errors import conflict, invalid
from fogline.server.hosting.access import Access
from fogline.server.hosting.feeds import Feeds
from fogline.server.hosting.plan_acks import IncomingPlan, PlanAcknowledger
from fogline.server.hosting.player_feed import PlayerConnection, trim_standings
from fogline.server.hosting.record_writer import RecordWriter
from fogline.server.hosting.recovery import Recovered, recover_match
from fogline.server.hosting.spectator_feed import Subscription
from fogline.server.hosting.tick_loop import MatchObserver as MatchObserver
from fogline.server.hosting.tick_loop import TickLoop
from fogline.server.match.pacing import Slot
from fogline.server.match.roster import Registration
from fogline.server.match.state import Match, PauseReason, Progress
from fogline.server.services import Services
from fogline.server.storage.database import StoreError
from fogline.server.storage.store import StoredMatch
from fogline.server.tokens import token_matches

log = structlog.get_logger()

_LAST_WRITES_SECONDS = 5


class MatchRunner:
    def __init__(self, stored: StoredMatch, services: Services) -> None:
        self._services, self._clock = services, services.clock
        match = self._match = Match(
            stored.settings, stored.revision, services.limits.plans_per_tick
        )
        self._feeds = Feeds(stored.id, match, services)
        self._writer = RecordWriter(stored, services, partial(self._set_paused, "STORAGE"))
        self._plans = PlanAcknowledger(match, self._writer, self._feeds.players, self._on_accepted)
        self._loop = TickLoop(stored.id, match, services, self._writer, self._feeds, self._plans)
        self.access = Access(stored, services.store, match, self._feeds.players, self._loop)
        self._recovered: Recovered | None = None
        self._task: asyncio.Task[None] | None = None
        self._is_closed = False

    # Reading the match's state.

    @property
    def id(self) -> str:
        return self.stored.id

    @property
    def stored(self) -> StoredMatch:
        """The match's row as it was loaded, with the current watch token's hash."""
        return self.access.stored

    def progress(self) -> Progress:
        return self._match.progress(self._clock())

    def is_finished(self) -> bool:
        return self._match.result is not None

    def is_closed(self) -> bool:
        return self._is_closed

    def is_waiting_for_storage(self) -> bool:
        return "STORAGE" in self._match.pauses

    def recovered_tick(self) -> int | None:
        """The tick that was open when this server took over the running match, if it did."""
        return self._recovered.tick if self._recovered else None

    def registrations(self) -> list[Registration]:
        return list(self._match.roster.registrations.values())

    def unclaimed_players(self) -> list[str]:
        """The scenario's players that nobody has registered as."""
        return list(self._match.roster.unclaimed)

    def player_with_token(self, token: str | None) -> str | None:
        return self._match.roster.holder_of(token)

    def standings(self, token: str | None, most: int | None = None) -> list[Standing]:
        """What the holder of `token`, or the public, may know of them."""
        return self._feeds.standings(self._services.may_watch_live(self.stored, token), most)

    # Starting and closing the runner.

    async def place_scenario(self) -> None:
        """Call this for a new match, before storing it. Raises `ApiError` for a bad position."""
        if self.stored.settings.scenario:
            try:
                await self._loop.place_scenario()
            except ScenarioError as error:
                raise invalid("INVALID_SCENARIO", str(error)) from None

    def place_seats(self, seats: Iterable[Registration]) -> None:
        """Call this for a new match that is stored together with its seats."""
        for seat in seats:
            self._match.register(seat)

    async def recover(self) -> None:
        """Load the match from the store. Call this before `launch`."""
        self._recovered = await recover_match(self._services, self.stored, self._match)
        if self._recovered:
            self._writer.continue_tick(self._recovered.plan_batches)
            if self._feeds.delayed:
                await self._feeds.delayed.recover()

    def launch(self) -> asyncio.Task[None]:
        self._task = asyncio.create_task(self._run())
        return self._task

    async def close(self) -> None:
        """Finish pending writes and close every socket. The stored match can be recovered."""
        await self._stop_running(finish_writes=not self.is_waiting_for_storage())
        self._close_sockets(Close.SHUTDOWN)

    async def hand_over(self) -> None:
        """Close without writing, because another node owns the match now."""
        await self._stop_running(finish_writes=False)
        self._close_sockets(Close.SHUTDOWN)

    async def stop_for_deletion(self) -> None:
        """Like `stop`, but the clients are told that there will be no replay."""
        self._feeds.is_being_deleted = True
        try:
            await self.stop()
        except StoreError:
            self._feeds.is_being_deleted = False
            raise

    async def close_for_deletion(self) -> None:
        """Like `close`, but tell the clients that the match is over, so that none reconnects."""
        result = self._match.result or self._match.make_result("STOPPED", checksum=None)
        await self._stop_running(finish_writes=not self.is_waiting_for_storage())
        self._feeds.broadcast(trim_standings(replace(result, deleted=True)))
        self._close_sockets(Close.SHUTDOWN)

    def observe(self, observer: MatchObserver) -> None:
        self._loop.observer = observer

    # The admin's commands. Each change is stored before it takes effect.

    async def start(self) -> None:
        match = self._match
        async with self.access.lock:
            if not (match.roster.registrations or match.settings.scenario):
                raise conflict("NO_PLAYERS", "register at least one player first")
            self._loop.request_start()
        await self._wait_until(lambda: bool(match.world or match.result))

    async def stop(self) -> None:
        self._loop.request_stop()
        await self._wait_until(self.is_finished)

    async def pause(self) -> None:
        await self._save_admin_pause(True)

    async def resume(self) -> None:
        await self._save_admin_pause(False)

    # Players.

    def has_room_for(self, name: str) -> bool:
        """Whether the player may open another socket. A refusal is counted in the metrics."""
        if len(self._feeds.players.connections_of(name)) < self._services.limits.player_connections:
            return True
        self._services.metrics.evictions.labels("TOO_MANY_CONNECTIONS").inc()
        return False

    def connect_player(self, connection: PlayerConnection) -> None:
        self._feeds.send_status_unless_running(connection, connection.slot[0])
        self._feeds.players.add(connection)
        self._loop.wake()

    def disconnect_player(self, connection: PlayerConnection) -> None:
        self._feeds.players.remove(connection)
        self._loop.wake()

    def excuse_players(self) -> None:
        """A node has gone, and any player's socket may have led through it."""
        self._match.excuse_players()

    def resync_player(self, connection: PlayerConnection) -> None:
        self._feeds.players.resend(connection)

    def submit_plan(self, plan: IncomingPlan) -> None:
        """A closing runner gives no answer. The client sends the plan again on reconnecting."""
        if not self._is_closed:
            self._plans.receive(plan)

    def plans_left(self, slot: Slot) -> int:
        return self._match.plans_left(slot)

    def count_rejection(self, name: str, rejection: PlanRejected) -> None:
        self._services.metrics.plans[rejection.error] += 1
        self._match.note_rejection(name, rejection)
        if observer := self._loop.observer:
            observer.plan_rejected(name, rejection)

    def report_crash(self, name: str, detail: str = "") -> None:
        """The player's bot has ended. Whoever can read the replay can read `detail`."""
        self._match.note_crash(name, detail)
        self._loop.wake()

    # Spectators.

    def connect_spectator(self, connection: ClientConnection, token: str | None) -> Subscription:
        is_public = not self._services.may_watch_live(self.stored, token)
        if token_matches(token, self.stored.watch_token_hash):
            self.access.watch_token_users.add(connection)
        self._feeds.send_status_unless_running(connection)
        has_standings = self._match.settings.public_standings or not is_public
        subscription = Subscription(connection, is_delayed=is_public, has_standings=has_standings)
        self._feeds.add_spectator(subscription)
        return subscription

    def disconnect_spectator(self, subscription: Subscription) -> None:
        self.access.watch_token_users.discard(subscription.connection)
        self._feeds.feed_of(subscription).remove(subscription)

    def resync_spectator(self, subscription: Subscription) -> None:
        self._feeds.feed_of(subscription).resend(subscription)

    def look(self, subscription: Subscription, look: Look) -> None:
        """Change what a spectator sees, or raise `PlanRejected`."""
        subscription.apply_look(look, self._services.limits, self._match.roster.has_player)
        self.resync_spectator(subscription)

    async def _run(self) -> None:
        try:
            await self._loop.run(self._recovered)
        except Exception:
            log.exception("the match could not be ended", match=self.id)
            self._is_closed = True
            self._writer.cancel_pending()
            self._close_sockets(Close.SERVER_ERROR)

    async def _stop_running(self, finish_writes: bool) -> None:
        self._is_closed = True
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        if finish_writes:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._writer.flush_plans(), _LAST_WRITES_SECONDS)
        self._writer.cancel_pending()

    def _close_sockets(self, code: Close) -> None:
        self._feeds.close_all(code)
        self._loop.status_changed.set()

    def _on_accepted(self, plan: IncomingPlan) -> None:
        if observer := self._loop.observer:
            observer.plan_accepted(plan.slot[0])
        if self._match.pacer.is_lockstep or self._match.forfeits.is_decided:
            self._loop.wake()

    def _set_paused(self, reason: PauseReason, paused: bool) -> None:
        if paused != (reason in self._match.pauses):
            self._match.set_paused(reason, paused, self._clock())
            self._loop.announce_status()
            self._loop.wake()

    async def _save_admin_pause(self, paused: bool) -> None:
        if self._match.world is None:
            raise conflict("MATCH_NOT_STARTED", "the match is still in its lobby")
        async with self.access.lock:
            await self._services.store.save_pause(self.id, paused)
            self._set_paused("ADMIN", paused)

    async def _wait_until(self, is_done: Callable[[], bool]) -> None:
        while not is_done():
            if self.is_waiting_for_storage():
                raise StoreError("the match will do as asked once writing works again")
            if self._is_closed:
                raise StoreError("the match has left this server")
            self._loop.status_changed.clear()
            await self._loop.status_changed.wait()
