"""The limited places for replay sockets, and who gives one up when all are taken."""

from collections import Counter

from fogline.protocol.codec import Close
from fogline.server.connection import ClientConnection

_IDLE_SECONDS = 2


class ReplayPlaces:
    def __init__(self, most: int) -> None:
        self._most = most
        self._asked_at: dict[ClientConnection, float] = {}

    def take(self, newcomer: ClientConnection, now: float) -> bool:
        """When all are taken, an idle socket makes way, or one of an address that has more."""
        if len(self._asked_at) >= self._most:
            held = Counter(socket.account for socket in self._asked_at)
            own = held[newcomer.account]
            candidates = [
                socket
                for socket, asked_at in self._asked_at.items()
                if held[socket.account] >= (own if now - asked_at >= _IDLE_SECONDS else own + 2)
            ]
            if not candidates:
                return False
            leaver = min(candidates, key=lambda s: (-held[s.account], self._asked_at[s]))
            self.release(leaver)
            leaver.close(Close.TRY_AGAIN, "TOO_MANY_REPLAYS")
        self._asked_at[newcomer] = now
        return True

    def note_request(self, socket: ClientConnection, now: float) -> None:
        if socket in self._asked_at:
            self._asked_at[socket] = now

    def release(self, socket: ClientConnection) -> None:
        self._asked_at.pop(socket, None)
