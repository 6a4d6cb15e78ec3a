"""A client's socket, as the rest of the server sees it."""

from abc import ABC, abstractmethod
from typing import Any

from fogline.protocol.codec import Close, pack
from fogline.protocol.messages import End


class ClientConnection(ABC):
    """Nothing here waits, and after closing nothing is sent."""

    text = False
    """Whether the client speaks JSON."""

    @abstractmethod
    def send(self, payload: bytes, is_snapshot: bool = False) -> None:
        """A snapshot does not count against the limit on unsent data."""

    @abstractmethod
    def close(self, code: Close, reason: str = "") -> None:
        """The session hears of it later, never during this call."""

    @abstractmethod
    def mark_authenticated(self) -> None:
        """The client has said a good hello: lift the limits that hold until then."""

    @abstractmethod
    def count_bad_message(self) -> None:
        """The client caused work that no good client causes often. A flood closes the socket."""

    def tell(self, message: object) -> None:
        self.send(pack(message, self.text))
        if isinstance(message, End):
            self.close(Close.FINISHED)

    def send_frame(self, frame: dict[str, Any]) -> None:
        self.send(pack(frame, self.text), frame["type"] == "snapshot")
