"""A socket at `/matches/ID/replay`."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from functools import partial

import structlog

from fogline.engine.model.plan_validation import PlanRejected
from fogline.protocol.client_messages import ClientMessage, Hello, Look, Resync, Seek
from fogline.protocol.codec import Close
from fogline.protocol.server_messages import End
from fogline.server.connection import ClientConnection
from fogline.server.errors import ApiError
from fogline.server.hosting.game_cursor import MissingRecords
from fogline.server.hosting.player_feed import trim_standings
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.spectator_feed import Subscription
from fogline.server.replays.frames import ReplayFrames
from fogline.server.replays.history import seen_ground, send_history
from fogline.server.replays.messages import Timeline
from fogline.server.replays.recording import Recording
from fogline.server.services import Services
from fogline.server.sockets.hello import HelloHandler
from fogline.server.sockets.replay_places import ReplayPlaces
from fogline.server.sockets.sessions import Session
from fogline.server.storage.database import StoreError

log = structlog.get_logger()


class ReplayHello(HelloHandler):
    """One task does all the socket's work and holds all its worlds, and ends when it closes."""

    def __init__(
        self,
        places: ReplayPlaces,
        registry: MatchRegistry,
        match_id: str,
        connection: ClientConnection,
    ) -> None:
        super().__init__(registry, match_id, connection)
        self._places = places

    def closed(self) -> None:
        self._places.release(self._connection)
        super().closed()

    def _admit(self, hello: Hello) -> None:
        if self._places.take(self._connection, self._services.clock()):
            self._connection.mark_authenticated()  # The welcome may have to wait for its turn.
            self._task = asyncio.create_task(self._connection.account.run(self._serve))
        else:
            self._services.metrics.evictions.labels("TOO_MANY_REPLAYS").inc()
            self._connection.close(Close.TRY_AGAIN, "TOO_MANY_REPLAYS")

    async def _serve(self) -> None:
        try:
            await self._play_back()
        except* (ApiError, MissingRecords):
            self._refuse("UNKNOWN_MATCH")
        except* StoreError:
            self._connection.close(Close.TRY_AGAIN, "STORAGE_UNAVAILABLE")
        except* Exception:
            log.exception("a replay failed", match=self._match_id)
            self._connection.close(Close.SERVER_ERROR)

    async def _play_back(self) -> None:
        services = self._services
        result = (await self._registry.stored(self._match_id)).result
        if result is None:
            return self._refuse("MATCH_NOT_FINISHED")
        stored = await services.store.match_with_scenario(self._match_id)
        checkpoint_ticks = list(await services.store.checksums(self._match_id))
        if stored is None or not checkpoint_ticks:
            return self._refuse("MATCH_NOT_STARTED" if stored else "UNKNOWN_MATCH")
        setup, last_tick = stored.settings.setup(stored.revision), stored.first_tick + result.ticks
        notes = self._registry.notes.get(stored.id, {})
        recording = Recording(services, stored.id, setup, checkpoint_ticks[0], last_tick, notes)
        self._welcome(stored)
        session = self._session = ReplaySession(services, self._connection, recording, result)
        session.on_request = partial(self._places.note_request, self._connection)
        history = partial(send_history, recording, self._connection)
        async with asyncio.TaskGroup() as work:
            for job in session.answer_requests, history, session.tell_seen_ground:
                work.create_task(self._connection.account.run(job))
        return None


class ReplaySession(Session):
    """Requests are not queued: each one replaces any that has not been answered yet."""

    ALLOWED_MESSAGES = (Seek, Look, Resync)

    def __init__(
        self, services: Services, connection: ClientConnection, recording: Recording, result: End
    ) -> None:
        super().__init__(services, connection)
        self._recording, self._players = recording, {row.name for row in result.standings}
        self._tick, self._subscription = recording.first_tick, Subscription(connection)
        self._has_request = asyncio.Event()
        self.on_request: Callable[[float], None] = lambda now: None
        """Not called for a ping, so that an idle viewer still counts as idle."""
        self._has_new_player = asyncio.Event()
        ticks = recording.first_tick, recording.last_tick
        end = trim_standings(result)
        about = *ticks, end.reason, end.checksum, end.standings, end.forfeits
        connection.send_message(Timeline(*about, end.void, end.void_cause))

    async def answer_requests(self) -> None:
        frames = ReplayFrames(self._recording)
        while await self._has_request.wait():
            self._has_request.clear()
            await frames.send(self._subscription, self._tick)

    async def tell_seen_ground(self) -> None:
        """Of the player looked at, where its frames hold only the ground that is in sight."""
        while await self._has_new_player.wait():
            self._has_new_player.clear()
            player = self._subscription.player
            if player is None or self._recording.setup.rules.has_standing_orders:
                continue
            async with aclosing(seen_ground(self._recording, player)) as ticks:
                async for seen in ticks:
                    if self._has_new_player.is_set():
                        break
                    if seen.passable or seen.obstacles:
                        self._connection.send_message(seen)

    def closed(self) -> None:
        """`ReplayHello` cancels the tasks that do this session's work."""

    def _handle(self, message: ClientMessage) -> None:
        self.on_request(self._clock())
        if isinstance(message, Seek):
            self._seek(message.tick)
        else:
            self._check_message_rate()
            # A new subscription, because a frame for the old one may be under way.
            old = self._subscription
            new = Subscription(self._connection, old.chunks, old.player, old.followed)
            if isinstance(message, Look):
                new.apply_look(message, self._services.limits, self._players.__contains__)
            self._subscription = new
            if new.player != old.player:
                self._has_new_player.set()
        self._has_request.set()

    def _seek(self, tick: int) -> None:
        first, last = self._recording.first_tick, self._recording.last_tick
        if not first <= tick <= last:
            raise PlanRejected("INVALID_TICK", f"this replay has the ticks {first} to {last}")
        if self._has_request.is_set():
            self._connection.count_bad_message()
        self._tick = tick
