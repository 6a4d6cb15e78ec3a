"""An entrant's socket, which stays open from match to match. Each match has a socket of its own."""

import asyncio
from functools import partial

from fogline.protocol.client_messages import ClientMessage, Hello, ProtocolViolation, Ready
from fogline.protocol.codec import Close
from fogline.server.connection import ClientConnection
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.ladder.presence import Presence
from fogline.server.ladder.running import RunningLadder
from fogline.server.ladder.scheduler import LadderScheduler
from fogline.server.ladder.settings import is_ladder_name
from fogline.server.services import Services
from fogline.server.sockets.hello import HelloHandler
from fogline.server.sockets.sessions import Session
from fogline.server.storage.database import StoreError


class LadderSession(Session):
    """It starts with the hello, so that a `ready` right behind that is not lost."""

    ALLOWED_MESSAGES = (Ready,)

    def __init__(self, services: Services, connection: ClientConnection, token: str) -> None:
        super().__init__(services, connection)
        self._presence = Presence(connection, token)
        self._joined: tuple[RunningLadder, str] | None = None

    async def join(self, ladders: LadderScheduler, ladder: str) -> None:
        connection = self._connection
        try:
            name = await connection.account.run(partial(self._authorize, ladder))
            if (running := await ladders.find(ladder)) is None:
                return connection.close(Close.TRY_AGAIN, "MATCH_UNAVAILABLE")
            connection.mark_player(self._services.scheduler.of_player(self._presence.token))
            connection.mark_authenticated()
            self._joined = running, name
            return await running.connect(name, self._presence)
        except ProtocolViolation as violation:
            return connection.close(Close.REFUSED, violation.reason)
        except StoreError:
            return connection.close(Close.TRY_AGAIN, "STORAGE_UNAVAILABLE")

    def closed(self) -> None:
        if self._joined:
            running, name = self._joined
            running.disconnect(name, self._presence)

    def _handle(self, message: ClientMessage) -> None:
        # Too many `ready`s close the socket. Rejecting one would leave its sender waiting for ever.
        self._connection.count_bad_message()
        if not self._presence.is_ready:
            self._presence.waiting_since = self._clock()
            if self._joined:
                self._joined[0].wake()

    async def _authorize(self, ladder: str) -> str:
        store = self._services.store.ladders
        if not (is_ladder_name(ladder) and await store.ladder(ladder)):
            raise ProtocolViolation("UNKNOWN_LADDER")
        if (entrant := await store.token_holder(ladder, self._presence.token)) is None:
            raise ProtocolViolation("UNAUTHORIZED")
        return entrant.name


class LadderHello(HelloHandler):
    def __init__(
        self,
        ladders: LadderScheduler,
        registry: MatchRegistry,
        ladder: str,
        connection: ClientConnection,
    ) -> None:
        super().__init__(registry, ladder, connection)
        self._ladders, self._ladder = ladders, ladder

    def _admit(self, hello: Hello) -> None:
        session = self._session = LadderSession(self._services, self._connection, hello.token or "")
        self._task = asyncio.create_task(session.join(self._ladders, self._ladder))
