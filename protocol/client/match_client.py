"""What players' and spectators' clients share: a match's welcome, status, deadline and end."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import msgspec

from fogline.protocol.client.reconnecting import Item, ReconnectingClient, rules_of_welcome
from fogline.protocol.client_messages import Hello
from fogline.protocol.server_messages import End, Welcome


class MatchClient(ReconnectingClient[Item]):
    def __init__(self, addresses: Sequence[str], hello: Hello, reconnect_seconds: float) -> None:
        super().__init__(addresses, hello, reconnect_seconds)
        self.status = "lobby"
        """`lobby`, `running`, `paused`, `forfeited` or `finished`."""
        self.result: End | None = None
        """Set when the match has ended."""
        self.rules_name: str | None = None
        """None if the match had ended before this client came."""
        self._deadline = 0.0

    @property
    def seconds_left(self) -> float:
        """Until the newest tick's deadline, or until the player's time bank is empty."""
        return max(0.0, self._deadline - time.monotonic())

    @abstractmethod
    def _handle_frame(self, frame: dict[str, Any]) -> None:
        """Handle a snapshot or a diff."""

    @abstractmethod
    def _handle_answer(self, message: dict[str, Any]) -> None:
        """Handle an `ack` or a `rejected`."""

    def _has_ended(self) -> bool:
        return self.result is not None

    def _handle(self, message: dict[str, Any]) -> bool:
        if "left_ms" in message:
            self._deadline = time.monotonic() + message["left_ms"] / 1000
        match message["type"]:
            case "welcome":
                self._welcome = msgspec.convert(message, Welcome)
                self._rules = rules_of_welcome(self._welcome.rules)
                self.status, self.rules_name = "running", self._rules.name
            case "snapshot" | "diff":
                self._handle_frame(message)
            case "ack" | "rejected":
                self._handle_answer(message)
            case "status":
                self.status = message["status"]
            case "end":
                self.status, self.result = "finished", msgspec.convert(message, End)
        return bool(message["type"] == "welcome")
