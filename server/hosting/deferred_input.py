"""What players say while their tick is still being sent.

In a large match the first players answer long before the last have their frame. Reading those
answers at once would take the time out of the others' window, so they wait here.
"""

from collections.abc import Callable, Iterator


class Backlog:
    """Holds at most one frame per player, and keeps each player's frames in order."""

    def __init__(self) -> None:
        self._is_holding = False
        self._unread: dict[str, Callable[[], None]] = {}

    def hold(self) -> None:
        self._is_holding = True

    def take(self, name: str, read: Callable[[], None]) -> None:
        """Call `read` now, or on release."""
        if read_earlier := self._unread.pop(name, None):
            read_earlier()
            read()
        elif self._is_holding:
            self._unread[name] = read
        else:
            read()

    def release(self) -> Iterator[None]:
        """Read what waits, a player at a time."""
        self._is_holding = False
        for name in list(self._unread):
            if read := self._unread.pop(name, None):
                read()
                yield
