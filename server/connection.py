"""A client's socket, as the rest of the server sees it."""

from abc import ABC, abstractmethod
from typing import Any

from fogline.protocol.codec import Close, pack
from fogline.protocol.server_messages import End
from fogline.server.fairness.scheduler import Account


class ClientConnection(ABC):
    """No method waits. Whatever is sent after closing is dropped."""

    text = False
    """Whether the client speaks JSON."""
    account: Account
    """Who pays for the work that the client causes."""

    @abstractmethod
    def send(self, payload: bytes, is_snapshot: bool = False) -> None:
        """A snapshot does not count against the limit on unsent data."""

    @abstractmethod
    def close(self, code: Close, reason: str = "") -> None:
        """The socket's handler is told later, never during this call."""

    @abstractmethod
    def mark_authenticated(self) -> None:
        """The client has sent a valid hello in time."""

    def mark_player(self, account: Account) -> None:
        """The client is a player, with an account of its own and the right to large frames."""
        self.account = account

    def mark_seated(self) -> None:  # noqa: B027
        """The client has a seat in a match, so a full server keeps its socket."""

    def is_address_full(self) -> bool:
        """Whether its address has more sockets without a player's token than it may."""
        return False

    @abstractmethod
    def count_bad_message(self) -> None:
        """Count a message that well-behaved clients rarely send. Too many close the socket."""

    def send_message(self, message: object) -> None:
        self.send(pack(message, self.text))
        if isinstance(message, End):
            self.close(Close.FINISHED)

    def send_frame(self, frame: dict[str, Any]) -> None:
        self.send(pack(frame, self.text), frame["type"] == "snapshot")
