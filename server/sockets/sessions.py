"""What a player or a spectator may send once it has been welcomed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from fogline.engine.model.plan_validation import PlanRejected
from fogline.engine.views.player_view import View
from fogline.protocol.client_messages import (
    ClientMessage,
    Look,
    MalformedPlan,
    Ping,
    PlanMessage,
    ProtocolViolation,
    Ref,
    Resync,
    parse_client_message,
)
from fogline.protocol.codec import Close, pack
from fogline.protocol.diffs.player import ViewEncoder
from fogline.protocol.server_messages import Ack, Pong, Rejected
from fogline.server.connection import ClientConnection
from fogline.server.hosting.plan_acks import IncomingPlan, PlanOutcome
from fogline.server.hosting.runner import MatchRunner
from fogline.server.limits import TokenBucket
from fogline.server.match.pacing import Slot
from fogline.server.services import Services

# Well-behaved bots get these errors too, so they do not count as abuse. The limit on plans per
# tick still applies.
_ORDINARY_ERRORS = ("INVALID_COMMAND", "TICK_MISMATCH")


class Session(ABC):
    ALLOWED_MESSAGES: ClassVar[tuple[type, ...]]

    def __init__(self, services: Services, connection: ClientConnection) -> None:
        self._services, self._connection, self._clock = services, connection, services.clock
        self._message_rate = TokenBucket(services.limits.messages_per_second)

    def receive(self, frame: bytes, text: bool) -> None:
        try:
            message = parse_client_message(frame, text, (Ping, *self.ALLOWED_MESSAGES))
            if isinstance(message, Ping):
                self._connection.send_message(self._pong())
                self._connection.count_bad_message()  # Limited like the websocket's own pings.
            else:
                self._handle(message)
        except PlanRejected as rejection:
            self._reject(rejection)
        except ProtocolViolation as violation:
            self._connection.close(Close.REFUSED, violation.reason)

    @abstractmethod
    def closed(self) -> None: ...

    @abstractmethod
    def _handle(self, message: ClientMessage) -> None:
        """Raises `PlanRejected` to refuse the message."""

    def _pong(self) -> Pong:
        return Pong()

    def _check_message_rate(self) -> None:
        if not self._message_rate.take(self._clock()):
            rate = self._services.limits.messages_per_second
            raise PlanRejected("RATE_LIMITED", f"more than {rate:g} messages a second")

    def _reject(self, rejection: PlanRejected, ref: Ref = None) -> None:
        answer = Rejected(rejection.error, rejection.message, rejection.details, ref)
        self._connection.send_message(answer)
        if rejection.error not in _ORDINARY_ERRORS:
            self._connection.count_bad_message()


class PlayerSession(Session):
    ALLOWED_MESSAGES = (PlanMessage, Resync)

    def __init__(
        self, services: Services, connection: ClientConnection, runner: MatchRunner, slot: Slot
    ) -> None:
        super().__init__(services, connection)
        self.slot, self._runner, self._encoder = slot, runner, ViewEncoder()
        runner.connect_player(self)

    def pack_view(self, view: View, left_ms: int) -> Callable[[], None]:
        connection, frame = self._connection, self._encoder.frame(view, left_ms)
        return partial(connection.send, pack(frame, connection.text), frame["type"] == "snapshot")

    def send_final_view(self, view: View) -> None:
        self._connection.send_frame({"type": "final", "frame": self._encoder.frame(view, 0)})

    def send_message(self, message: object) -> None:
        self._connection.send_message(message)

    def close(self, code: Close, reason: str = "") -> None:
        self._connection.close(code, reason)

    def closed(self) -> None:
        self._runner.disconnect_player(self)

    def _handle(self, message: ClientMessage) -> None:
        if isinstance(message, PlanMessage):
            answer, ids = partial(self._answer_plan, message.ref), self._encoder.ids_by_handle
            plan = IncomingPlan(self.slot, message, self._clock(), self, answer, ids)
            self._runner.submit_plan(plan)
        else:
            self._check_message_rate()
            self._encoder.restart()
            self._runner.resync_player(self)

    def _pong(self) -> Pong:
        return Pong(self._runner.plans_left(self.slot))

    def _answer_plan(self, ref: Ref, outcome: PlanOutcome) -> None:
        if not isinstance(outcome, Exception):
            self.send_message(Ack(outcome.tick, ref))
        elif isinstance(outcome, PlanRejected):
            self._runner.count_rejection(self.slot[0], outcome)
            super()._reject(outcome, ref)
        else:
            self.close(Close.SERVER_ERROR)

    def _reject(self, rejection: PlanRejected, ref: Ref = None) -> None:
        if isinstance(rejection, MalformedPlan):
            self._answer_plan(rejection.ref, rejection)
        else:
            super()._reject(rejection, ref)


class SpectatorSession(Session):
    ALLOWED_MESSAGES = (Look, Resync)

    def __init__(
        self,
        services: Services,
        connection: ClientConnection,
        runner: MatchRunner,
        token: str | None,
    ) -> None:
        super().__init__(services, connection)
        self._runner = runner
        self._subscription = runner.connect_spectator(connection, token)

    def closed(self) -> None:
        self._runner.disconnect_spectator(self._subscription)

    def _handle(self, message: ClientMessage) -> None:
        self._check_message_rate()
        if isinstance(message, Look):
            self._runner.look(self._subscription, message)
        else:
            self._runner.resync_spectator(self._subscription)
