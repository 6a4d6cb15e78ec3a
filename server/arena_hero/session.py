"""A player's socket at `/api/v1/game/ws`, which only ever speaks: `tick`, `state`, `received`."""

import hmac
from typing import Any
from uuid import UUID

from fogline.engine.views.player_view import View
from fogline.protocol.codec import Close, pack
from fogline.protocol.messages import End, Received
from fogline.server.arena_hero.idempotency import Receipts
from fogline.server.connection import ClientConnection
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.pacing import Slot


class Stream:
    def __init__(
        self, host: MatchRunner, name: str, receipts: Receipts, link: ClientConnection
    ) -> None:
        self.slot: Slot = name, "AGENT"
        self.shown_tick = 0
        self._host, self._receipts, self._link = host, receipts, link
        link.text = True
        link.mark_authenticated()
        host.table.add(self)
        self._catch_up()
        host.wake()

    def show(self, view: View, left_ms: int) -> None:
        state, seed = view.as_state(), self._host.match.settings.seed
        for count, event in enumerate(state["events"]):
            event["event_id"] = _event_id(seed, view.player, event["tick"], count)
        self._send("tick", view.tick)
        self._send("state", state)

    def tell(self, message: object) -> None:
        """The SDK fails on a type that it does not know, so a lobby or a pause is silence."""
        if isinstance(message, End):
            self.close(Close.FINISHED)
        elif isinstance(message, Received):
            if self._held is None:
                self._send("received", self._receipt(message))
            else:
                self._held.append(message)

    def close(self, code: Close, reason: str = "") -> None:
        self._link.close(code, reason)

    def receive(self, frame: bytes, text: bool) -> None:
        self.close(Close.REFUSED, "FORBIDDEN_FRAME")

    def closed(self) -> None:
        self._host.table.remove(self)
        self._host.wake()

    def _catch_up(self) -> None:
        """The Agent's receipt comes before the Manual one, whichever was stored first."""
        held: list[Received] = []
        self._held: list[Received] | None = held
        self._host.table.catch_up(self)
        self._held = None
        for message in sorted(held, key=lambda message: message.source):
            self.tell(message)

    def _receipt(self, stored: Received) -> dict[str, Any]:
        return {
            "tick": stored.tick,
            "source": stored.source,
            "received_at": self._receipts.received_at(stored.source, stored.plan),
            "plan": {"tick": stored.tick, "unit_actions": {}} | stored.plan.as_data(),
        }

    def _send(self, message_type: str, data: object) -> None:
        payload = pack({"type": message_type, "data": data}, text=True)
        self._link.send(payload, is_snapshot=message_type == "state")


def _event_id(seed: str, player: str, tick: int, count: int) -> str:
    """Counted per player, so that an id says nothing of what happened in the fog."""
    digest = hmac.digest(seed.encode(), f"event {player} {tick} {count}".encode(), "sha256")
    return str(UUID(bytes=digest[:16], version=4))
