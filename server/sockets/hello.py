"""The start of every socket: the client's hello, the check of its token, and the welcome."""

import asyncio
from abc import ABC, abstractmethod
from functools import partial
from typing import Any

from fogline.protocol.client_messages import Hello, ProtocolViolation, parse_hello
from fogline.protocol.codec import VERSION, Close
from fogline.protocol.compact_plans import numbered_actions
from fogline.protocol.diffs.objects import WORDS
from fogline.protocol.server_messages import Welcome, rules_as_data
from fogline.server.connection import ClientConnection
from fogline.server.errors import ApiError
from fogline.server.hosting.player_feed import trim_standings
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.result import result_for_clients
from fogline.server.sockets.sessions import PlayerSession, Session, SpectatorSession
from fogline.server.storage.database import StoreError
from fogline.server.storage.store import StoredMatch


class HelloHandler(ABC):
    """Reads a socket's hello. Later frames go to the `Session` that `_admit` starts."""

    def __init__(
        self, registry: MatchRegistry, match_id: str, connection: ClientConnection
    ) -> None:
        self._registry, self._services = registry, registry.services
        self._match_id, self._connection = match_id, connection
        self._session: Session | None = None
        self._task: asyncio.Task[None] | None = None
        """Set if admitting the client needs the store."""

    def receive(self, frame: bytes, text: bool) -> None:
        if self._session:
            self._session.receive(frame, text)
        elif self._task is None:
            self._receive_hello(frame, text)

    def closed(self) -> None:
        if self._session:
            self._session.closed()
        if self._task:
            self._task.cancel()
            self._task = None  # A cancelled task's traceback keeps all that the task had loaded.

    @abstractmethod
    def _admit(self, hello: Hello) -> None: ...

    def _receive_hello(self, frame: bytes, text: bool) -> None:
        self._connection.text = text
        try:
            hello = parse_hello(frame, text)
        except ProtocolViolation as violation:
            return self._refuse(violation.reason)
        if self._registry.is_closing:
            return self._connection.close(Close.SHUTDOWN)
        return self._admit(hello)

    def _welcome(self, stored: StoredMatch, **role: Any) -> None:
        rules = rules_as_data(stored.settings.ruleset(stored.revision))
        if ticks := stored.settings.ticks:
            role["last_tick"] = stored.first_tick + ticks - 1
        welcome = Welcome(VERSION, stored.id, rules, stored.settings.public(), WORDS, **role)
        self._connection.mark_authenticated()
        self._connection.send_message(welcome)

    def _refuse(self, reason: str) -> None:
        self._connection.close(Close.REFUSED, reason)


class _LiveHello(HelloHandler):
    """Joins a live match. A client that comes after the end gets the result."""

    @abstractmethod
    def _join(self, runner: MatchRunner, hello: Hello) -> None: ...

    @abstractmethod
    async def _authorize_late(self, stored: StoredMatch, hello: Hello) -> str | None:
        """Returns the client's player name, if any. Raises `ProtocolViolation`."""

    def _admit(self, hello: Hello) -> None:
        runner = self._registry.runner(self._match_id)
        if runner and not runner.is_finished():
            self._join(runner, hello)
        else:
            self._task = asyncio.create_task(
                self._connection.account.run(partial(self._send_result, hello))
            )

    async def _send_result(self, hello: Hello) -> None:
        try:
            stored = await self._registry.stored(self._match_id)
            name = await self._authorize_late(stored, hello)
        except ApiError:
            return self._refuse("UNKNOWN_MATCH")
        except ProtocolViolation as violation:
            return self._refuse(violation.reason)
        except StoreError:
            return self._connection.close(Close.TRY_AGAIN, "STORAGE_UNAVAILABLE")
        if stored.result is None:
            return self._connection.close(Close.TRY_AGAIN, "MATCH_UNAVAILABLE")
        self._welcome(stored, player=name)
        own = next((row for row in stored.result.standings if row.name == name), None)
        result = result_for_clients(stored.result, stored.settings)
        return self._connection.send_message(trim_standings(result, own))


class PlayerHello(_LiveHello):
    def _join(self, runner: MatchRunner, hello: Hello) -> None:
        name = runner.player_with_token(hello.token)
        if name is None or (hello.source == "MANUAL" and runner.stored.settings.bots_only):
            self._refuse("UNAUTHORIZED")
        elif not runner.has_room_for(name):
            self._connection.close(Close.TRY_AGAIN, "TOO_MANY_CONNECTIONS")
        else:
            self._connection.mark_player(self._services.scheduler.of_player(hello.token or ""))
            self._connection.mark_seated()
            limits = self._services.limits
            told = {"plans_per_tick": limits.plans_per_tick, "frame_bytes": limits.frame_bytes}
            stored = runner.stored
            actions = numbered_actions(stored.settings.ruleset(stored.revision))
            self._welcome(stored, player=name, source=hello.source, limits=told, actions=actions)
            slot = name, hello.source
            self._session = PlayerSession(self._services, self._connection, runner, slot)

    async def _authorize_late(self, stored: StoredMatch, hello: Hello) -> str:
        holder = await self._services.store.token_holder(hello.token or "")
        if holder is None or holder.match_id != stored.id:
            raise ProtocolViolation("UNAUTHORIZED")
        return holder.name


class SpectatorHello(_LiveHello):
    def _join(self, runner: MatchRunner, hello: Hello) -> None:
        delay = runner.stored.settings.spectator_delay
        is_public = not self._services.may_watch_live(runner.stored, hello.token)
        if not is_public:
            delay = 0
        elif hello.token or delay is None:
            return self._refuse("UNAUTHORIZED")
        elif self._connection.is_address_full():
            self._services.metrics.evictions.labels("TOO_MANY_CONNECTIONS").inc()
            return self._connection.close(Close.TRY_AGAIN, "TOO_MANY_CONNECTIONS")
        self._welcome(runner.stored, delay_ticks=delay)
        self._session = SpectatorSession(self._services, self._connection, runner, hello.token)
        return None

    async def _authorize_late(self, stored: StoredMatch, hello: Hello) -> None:
        if hello.token and not self._services.may_watch_live(stored, hello.token):
            raise ProtocolViolation("UNAUTHORIZED")
