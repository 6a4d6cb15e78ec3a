"""The start of every socket: hello, the token, and the welcome."""

import asyncio
from typing import Any

from fogline.engine.model.plan_validation import PlanRejected
from fogline.protocol.codec import VERSION, Close, unpack_from_client
from fogline.protocol.diffs.objects import WORDS
from fogline.protocol.messages import Hello, Welcome, read_message, rules_as_data
from fogline.server.connection import ClientConnection
from fogline.server.errors import ApiError
from fogline.server.hosting.player_feed import trim_standings
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.runner import MatchRunner
from fogline.server.sockets.sessions import LiveSession, PlayerSession, Session, SpectatorSession
from fogline.server.storage.database import StoreError
from fogline.server.storage.store import StoredMatch
from fogline.server.tokens import token_matches


class Visitor:
    """A socket at `/matches/ID/play` or `/matches/ID/watch`. It becomes a `Session` on hello."""

    def __init__(
        self, hall: MatchRegistry, link: ClientConnection, match_id: str, plays: bool
    ) -> None:
        self._hall, self._link, self._match_id, self._plays = hall, link, match_id, plays
        self._session: Session | None = None
        self._looking_up: asyncio.Task[None] | None = None

    def receive(self, frame: bytes, text: bool) -> None:
        if self._session:
            self._session.receive(frame, text)
        elif self._looking_up is None:
            self._link.text = text
            try:
                self._greet(unpack_from_client(frame, text))
            except PlanRejected:
                self._refuse("MALFORMED")

    def closed(self) -> None:
        if isinstance(self._session, LiveSession):
            self._session.leave()

    def _greet(self, message: dict[str, Any]) -> None:
        if message.get("type") != "hello":
            return self._refuse("HELLO_EXPECTED")
        if type(message.get("version")) is int and message["version"] != VERSION:
            return self._refuse("UNSUPPORTED_VERSION")
        hello = read_message(message, Hello)
        return self._link.close(Close.SHUTDOWN) if self._hall.is_closing else self._admit(hello)

    def _admit(self, hello: Hello) -> None:
        host = self._hall.hosts.get(self._match_id)
        if host is None or host.match.result:
            self._looking_up = asyncio.create_task(self._tell_result(hello))
            return None
        return self._seat(host, hello) if self._plays else self._admit_spectator(host, hello)

    def _seat(self, host: MatchRunner, hello: Hello) -> None:
        name = host.match.roster.holder_of(hello.token)
        if name is None:
            return self._refuse("UNAUTHORIZED")
        if len(host.table.followers.get(name, ())) >= host.services.limits.player_connections:
            host.services.metrics.evictions.labels("TOO_MANY_CONNECTIONS").inc()
            return self._link.close(Close.TRY_AGAIN, "TOO_MANY_CONNECTIONS")
        self._welcome(host.stored, player=name, source=hello.source)
        self._session = PlayerSession(host, self._link, (name, hello.source))
        return None

    def _admit_spectator(self, host: MatchRunner, hello: Hello) -> None:
        delay = host.match.settings.spectator_delay
        if self._may_watch_live(host.stored, hello):
            delay = 0
        elif hello.token or delay is None:
            return self._refuse("UNAUTHORIZED")
        self._welcome(host.stored, delay_ticks=delay)
        gallery = host.delayed.gallery if delay and host.delayed else host.gallery
        self._session = SpectatorSession(host, self._link, gallery)
        return None

    async def _tell_result(self, hello: Hello) -> None:
        try:
            stored = await self._hall.stored(self._match_id)
            seats = await self._hall.services.store.seats(stored.id) if self._plays else []
        except ApiError:
            return self._refuse("UNKNOWN_MATCH")
        except StoreError:
            return self._link.close(Close.TRY_AGAIN, "STORAGE_UNAVAILABLE")
        name = next((s.name for s in seats if token_matches(hello.token, s.token_hash)), None)
        may_watch = not hello.token or self._may_watch_live(stored, hello)
        if not (name if self._plays else may_watch):
            return self._refuse("UNAUTHORIZED")
        if stored.result is None:
            return self._link.close(Close.TRY_AGAIN, "MATCH_UNAVAILABLE")
        self._welcome(stored, player=name)
        own = next((row for row in stored.result.standings if row.name == name), None)
        return self._link.tell(trim_standings(stored.result, own))

    def _may_watch_live(self, stored: StoredMatch, hello: Hello) -> bool:
        token = hello.token
        return token_matches(token, stored.watch_token_hash) or self._hall.is_admin(token)

    def _welcome(self, stored: StoredMatch, **role: Any) -> None:
        rules = rules_as_data(stored.settings.setup(stored.revision).rules)
        self._link.mark_authenticated()
        self._link.tell(Welcome(VERSION, stored.id, rules, stored.settings.public(), WORDS, **role))

    def _refuse(self, reason: str) -> None:
        self._link.close(Close.REFUSED, reason)
