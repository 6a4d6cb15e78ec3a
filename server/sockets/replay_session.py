"""A socket at `/matches/ID/replay`."""

import asyncio
from typing import Any

import structlog

from fogline.engine.model.plan_validation import PlanRejected
from fogline.protocol.codec import Close
from fogline.protocol.messages import End, Hello, Look, Resync, read_message
from fogline.server.connection import ClientConnection
from fogline.server.errors import ApiError
from fogline.server.hosting.spectator_feed import Watcher
from fogline.server.replays.cursor import MatchDeleted, Recording
from fogline.server.replays.frames import Projector
from fogline.server.replays.messages import Seek, Timeline
from fogline.server.replays.score_history import survey
from fogline.server.services import Services
from fogline.server.sockets.hello import Visitor
from fogline.server.sockets.sessions import Session, aim
from fogline.server.storage.database import StoreError

log = structlog.get_logger()


class ReplayVisitor(Visitor):
    """One task does all the socket's work and holds all its worlds, and ends when it closes."""

    def closed(self) -> None:
        if self._looking_up:
            self._looking_up.cancel()
            # The cancelled task's traceback would keep its worlds.
            self._looking_up = None

    def _admit(self, hello: Hello) -> None:
        services = self._hall.services
        tasks = services.replay_turns.tasks
        if len(tasks) >= services.limits.replay_connections:
            services.metrics.evictions.labels("TOO_MANY_REPLAYS").inc()
            self._link.close(Close.TRY_AGAIN, "TOO_MANY_REPLAYS")
        else:
            self._looking_up = asyncio.create_task(self._serve())
            tasks.add(self._looking_up)
            self._looking_up.add_done_callback(tasks.discard)

    async def _serve(self) -> None:
        try:
            await self._play_back()
        except* (ApiError, MatchDeleted):
            self._refuse("UNKNOWN_MATCH")
        except* StoreError:
            self._link.close(Close.TRY_AGAIN, "STORAGE_UNAVAILABLE")
        except* Exception:
            log.exception("a replay failed", match=self._match_id)
            self._link.close(Close.SERVER_ERROR)

    async def _play_back(self) -> None:
        services = self._hall.services
        result = (await self._hall.stored(self._match_id)).result
        if result is None:
            return self._refuse("MATCH_NOT_FINISHED")
        stored = await services.store.match_with_scenario(self._match_id)
        checkpoint_ticks = list(await services.store.checksums(self._match_id))
        if stored is None or not checkpoint_ticks:
            return self._refuse("MATCH_NOT_STARTED" if stored else "UNKNOWN_MATCH")
        setup, last_tick = stored.settings.setup(stored.revision), stored.first_tick + result.ticks
        recording = Recording(stored.id, setup, checkpoint_ticks, last_tick)
        self._welcome(stored)
        session = self._session = ReplaySession(services, self._link, recording, result)
        async with asyncio.TaskGroup() as work:
            work.create_task(session.answer_requests())
            work.create_task(survey(services, recording, self._link))
        return None


class ReplaySession(Session):
    """A request only changes what is wanted, so a newer one replaces one that still waits."""

    def __init__(
        self, services: Services, link: ClientConnection, recording: Recording, result: End
    ) -> None:
        super().__init__(services, link)
        self._recording, self._players = recording, {row.name for row in result.standings}
        self._tick, self._watcher = recording.first_tick, Watcher(link)
        self._is_asked = asyncio.Event()
        link.tell(Timeline(recording.first_tick, recording.last_tick, result.reason))

    async def answer_requests(self) -> None:
        projector = Projector(self._services, self._recording)
        while await self._is_asked.wait():
            self._is_asked.clear()
            await projector.show(self._watcher, self._tick)

    def _handle(self, message: dict[str, Any]) -> bool:
        match message.get("type"):
            case "seek":
                self._seek(read_message(message, Seek).tick)
            case "look":
                self._count_message()
                look, watcher = read_message(message, Look), self._fresh_watcher()
                aim(watcher, look, self._services.limits, self._players.__contains__)
                self._watcher = watcher
            case "resync":
                self._count_message()
                read_message(message, Resync)
                self._watcher = self._fresh_watcher()
            case _:
                return False
        self._is_asked.set()
        return True

    def _seek(self, tick: int) -> None:
        first, last = self._recording.first_tick, self._recording.last_tick
        if not first <= tick <= last:
            raise PlanRejected("INVALID_TICK", f"this replay has the ticks {first} to {last}")
        if self._is_asked.is_set():
            self._link.count_bad_message()
        self._tick = tick

    def _fresh_watcher(self) -> Watcher:
        """The projector may be at work for the old one."""
        return Watcher(self._link, self._watcher.chunks, self._watcher.player)
