"""A player's socket at `/api/v1/game/ws`. Only the server sends: `tick`, `state`, `received`."""

import hmac
from collections.abc import Callable
from typing import Any
from uuid import UUID

from fogline.engine.views.player_view import View
from fogline.protocol.codec import Close, pack
from fogline.protocol.server_messages import End, Received
from fogline.server.arena_hero.idempotency import CommandHistory
from fogline.server.connection import ClientConnection
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.pacing import Slot


class ArenaHeroSession:
    def __init__(
        self, runner: MatchRunner, name: str, history: CommandHistory, connection: ClientConnection
    ) -> None:
        self.slot: Slot = name, "AGENT"
        self._runner, self._history, self._connection = runner, history, connection
        connection.text = True
        connection.mark_authenticated()
        connection.mark_seated()
        self._connect()

    def pack_view(self, view: View, left_ms: int) -> Callable[[], None]:
        state, seed = view.as_state(), self._runner.stored.settings.seed
        for count, event in enumerate(state["events"]):
            event["event_id"] = _event_id(seed, view.player, event["tick"], count)
        tick_message, state_message = _pack("tick", view.tick), _pack("state", state)

        def send() -> None:
            self._connection.send(tick_message)
            self._connection.send(state_message, is_snapshot=True)

        return send

    def send_final_view(self, view: View) -> None:
        """Arena Hero's protocol has no such message."""

    def send_message(self, message: object) -> None:
        """The SDK fails on a type that it does not know, so a `Status` is not passed on."""
        if isinstance(message, End):
            self.close(Close.FINISHED)
        elif isinstance(message, Received):
            if self._held is None:
                self._connection.send(_pack("received", self._received(message)))
            else:
                self._held.append(message)

    def close(self, code: Close, reason: str = "") -> None:
        self._connection.close(code, reason)

    def receive(self, frame: bytes, text: bool) -> None:
        self.close(Close.REFUSED, "FORBIDDEN_FRAME")

    def closed(self) -> None:
        self._runner.disconnect_player(self)

    def _connect(self) -> None:
        """Arena Hero lists the `AGENT` plan before the `MANUAL` one, whichever was stored first."""
        held: list[Received] = []
        self._held: list[Received] | None = held
        self._runner.connect_player(self)
        self._held = None
        for message in sorted(held, key=lambda message: message.source):
            self.send_message(message)

    def _received(self, stored: Received) -> dict[str, Any]:
        return {
            "tick": stored.tick,
            "source": stored.source,
            "received_at": self._history.received_at(stored.source, stored.plan),
            "plan": {"tick": stored.tick, "unit_actions": {}} | stored.plan.as_data(),
        }


def _pack(message_type: str, data: object) -> bytes:
    return pack({"type": message_type, "data": data}, text=True)


def _event_id(seed: str, player: str, tick: int, count: int) -> str:
    """Counted per player, so that an id says nothing of what happened in the fog."""
    digest = hmac.digest(seed.encode(), f"event {player} {tick} {count}".encode(), "sha256")
    return str(UUID(bytes=digest[:16], version=4))
