"""What a player or a spectator may say once it has been welcomed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import structlog

from fogline.engine.model.plan_validation import PlanRejected, malformed
from fogline.engine.strict_json import quote
from fogline.engine.views.player_view import View
from fogline.protocol.codec import Close, unpack_from_client
from fogline.protocol.diffs.player import ViewEncoder
from fogline.protocol.diffs.spectator import DEFAULT_REGION, chunks_in
from fogline.protocol.messages import Ack, Look, Ref, Rejected, Resync, read_message, read_ref
from fogline.server.connection import ClientConnection
from fogline.server.hosting.runner import MatchRunner
from fogline.server.hosting.spectator_feed import Gallery, Watcher
from fogline.server.limits import Limits, TokenBucket
from fogline.server.match.pacing import Slot
from fogline.server.match.state import Submission
from fogline.server.services import Services

log = structlog.get_logger()

_CLIENT_MESSAGES = ("hello", "plan", "resync", "look", "seek")
# A bot in a fast match earns these honestly, once a tick, and the cap on plans bounds them.
_HONEST_MISTAKES = ("INVALID_COMMAND", "TICK_MISMATCH")


class Session(ABC):
    def __init__(self, services: Services, link: ClientConnection) -> None:
        self._services, self._link, self._clock = services, link, services.clock
        self._messages = TokenBucket(services.limits.messages_per_second)

    def receive(self, frame: bytes, text: bool) -> None:
        try:
            message = unpack_from_client(frame, text)
            if not self._handle(message):
                self._refuse_type(message.get("type"))
        except PlanRejected as rejection:
            self._reject(rejection)

    @abstractmethod
    def _handle(self, message: dict[str, Any]) -> bool:
        """False if this kind of client may not send this type."""

    def _refuse_type(self, message_type: object) -> None:
        if message_type not in _CLIENT_MESSAGES:
            raise malformed(f"there is no message type {quote(message_type)}")
        self._link.close(Close.REFUSED, "FORBIDDEN_FRAME")

    def _count_message(self) -> None:
        if not self._messages.take(self._clock()):
            rate = self._services.limits.messages_per_second
            raise PlanRejected("RATE_LIMITED", f"more than {rate:g} messages a second")

    def _reject(self, rejection: PlanRejected, ref: Ref = None) -> None:
        self._link.tell(Rejected(rejection.error, rejection.message, rejection.details, ref))
        if rejection.error not in _HONEST_MISTAKES:
            self._link.count_bad_message()


class LiveSession(Session):
    def __init__(self, host: MatchRunner, link: ClientConnection) -> None:
        super().__init__(host.services, link)
        self._host = host
        status = host.match.status(self._clock())
        if status.status != "running":
            link.tell(status)

    @abstractmethod
    def leave(self) -> None: ...


class PlayerSession(LiveSession):
    def __init__(self, host: MatchRunner, link: ClientConnection, slot: Slot) -> None:
        super().__init__(host, link)
        self.slot = slot
        host.table.add(self)
        self._start_over()
        host.wake()

    def receive(self, frame: bytes, text: bool) -> None:
        self._host.backlog.take(self.slot[0], partial(self._read, frame, text, self._clock()))

    def show(self, view: View, left_ms: int) -> None:
        self._link.send_frame(self._encoder.frame(view, left_ms))

    def tell(self, message: object) -> None:
        self._link.tell(message)

    def close(self, code: Close, reason: str = "") -> None:
        self._link.close(code, reason)

    def leave(self) -> None:
        self._host.table.remove(self)
        self._host.wake()

    def _read(self, frame: bytes, text: bool, arrived_at: float) -> None:
        self._arrived_at = arrived_at
        try:
            super().receive(frame, text)
        except Exception:  # The match's own task may be the caller, and must go on.
            log.exception("a player's frame could not be handled", match=self._host.id)
            self._link.close(Close.SERVER_ERROR)

    def _handle(self, message: dict[str, Any]) -> bool:
        match message.get("type"):
            case "plan":
                self._submit(message)
            case "resync":
                self._count_message()
                read_message(message, Resync)
                self._start_over()
            case _:
                return False
        return True

    def _submit(self, message: dict[str, Any]) -> None:
        ref = None

        def acknowledge(stored: Submission) -> None:
            self.tell(Ack(stored.tick, ref))

        try:
            ref = read_ref(message)
            self._host.submit(self.slot, message, self, acknowledge, self._arrived_at)
        except PlanRejected as rejection:
            self._host.note_rejection(self.slot[0], rejection)
            self._reject(rejection, ref)

    def _start_over(self) -> None:
        self._encoder, self.shown_tick = ViewEncoder(), 0
        self._host.table.catch_up(self)


class SpectatorSession(LiveSession):
    def __init__(self, host: MatchRunner, link: ClientConnection, gallery: Gallery) -> None:
        super().__init__(host, link)
        self._gallery, self._watcher = gallery, Watcher(link)
        gallery.watchers[self._watcher] = None
        gallery.start_over(self._watcher)

    def leave(self) -> None:
        del self._gallery.watchers[self._watcher]

    def _handle(self, message: dict[str, Any]) -> bool:
        if message.get("type") not in ("look", "resync"):
            return False
        self._count_message()
        if message["type"] == "look":
            aim(self._watcher, read_message(message, Look), self._services.limits, self._has_player)
        else:
            read_message(message, Resync)
        self._gallery.start_over(self._watcher)
        return True

    def _has_player(self, name: str) -> bool:
        roster = self._host.match.roster
        return name in roster.seats or name in roster.unclaimed


def aim(watcher: Watcher, look: Look, limits: Limits, has_player: Callable[[str], bool]) -> None:
    """Grant a `look`, or raise `PlanRejected` and leave the watcher as it was."""
    if look.player is None:
        most = limits.look_cells
        x0, y0, x1, y1 = region = look.region or DEFAULT_REGION
        if look.region and not (0 <= x1 - x0 < most and 0 <= y1 - y0 < most):
            rule = f"a region is [x0, y0, x1, y1] with sides of 1 to {most} cells"
            raise PlanRejected("INVALID_REGION", rule)
        watcher.chunks = chunks_in(region)
    elif look.region:
        raise malformed("look takes a region or a player, not both")
    elif not has_player(look.player):
        raise PlanRejected("UNKNOWN_PLAYER", f"the match has no player {quote(look.player)}")
    watcher.player = look.player
