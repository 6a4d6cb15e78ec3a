"""How many connections a server holds, and which one is closed when there are too many.

A full server cannot just refuse the newcomer, which may be a player or the organiser: that shows
only once it has sent its token. So the account that holds the most connections loses its oldest.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Protocol

from fogline.server.fairness.scheduler import Account

_SOCKETS_KEPT_PER_SEAT = 2
"""A bot's and a person's, or a lost socket and the one that replaces it."""


class Connection(Protocol):
    def close_for_room(self) -> None: ...


class Role(Enum):
    ANONYMOUS = auto()
    ENTRANT = auto()
    SEATED = auto()


class _Pool:
    def __init__(self) -> None:
        self.accounts: dict[Connection, Account] = {}
        self.held: dict[Account, dict[Connection, Role]] = {}
        """Each account's connections, oldest first."""

    def add(self, connection: Connection, account: Account, role: Role) -> None:
        self.accounts[connection] = account
        self.held.setdefault(account, {})[connection] = role

    def discard(self, connection: Connection) -> None:
        if account := self.accounts.pop(connection, None):
            del self.held[account][connection]
            if not self.held[account]:
                del self.held[account]

    def close_one(self, newcomer: Connection) -> None:
        def excess(held: dict[Connection, Role]) -> tuple[int, bool, bool]:
            oldest, role = next(iter(held.items()))
            kept = _SOCKETS_KEPT_PER_SEAT if role is Role.SEATED else 0
            return len(held) - kept, oldest is not newcomer, role is Role.ANONYMOUS

        chosen = next(iter(max(self.held.values(), key=excess)))
        self.discard(chosen)
        chosen.close_for_room()


class Capacity:
    """Adding a connection again moves it, and makes it its account's newest."""

    def __init__(
        self, most_sockets: int, most_files: int, most_per_address: int, proxied: Callable[[], int]
    ) -> None:
        """`proxied` counts the sockets that lead to another node, which take a second file."""
        self._most_sockets, self._most_files, self._proxied = most_sockets, most_files, proxied
        self._most_per_address = max(1, min(most_per_address, most_sockets // 2))
        self._sockets, self._others = _Pool(), _Pool()

    def add_socket(self, socket: Connection, account: Account, role: Role = Role.ANONYMOUS) -> None:
        """For an open websocket."""
        self.discard(socket)
        self._sockets.add(socket, account, role)
        while socket in self._sockets.accounts and self._socket_files() > self._most_sockets:
            self._sockets.close_one(socket)

    def add_other(self, connection: Connection, account: Account) -> None:
        """For HTTP, and for a websocket that is opening or closing."""
        self.discard(connection)
        self._others.add(connection, account, Role.ANONYMOUS)
        if len(self._others.accounts) + self._socket_files() > self._most_files:
            self._others.close_one(connection)

    def discard(self, connection: Connection) -> None:
        self._sockets.discard(connection)
        self._others.discard(connection)

    def has_too_many_sockets(self, address: Account) -> bool:
        return len(self._sockets.held.get(address, ())) > self._most_per_address

    def _socket_files(self) -> int:
        return len(self._sockets.accounts) + self._proxied()
