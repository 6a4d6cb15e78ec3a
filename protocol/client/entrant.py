"""The client that stays connected to a ladder, and is given match after match."""

import asyncio
import math
import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote

import msgspec

from fogline.protocol.client.player import Seat
from fogline.protocol.client.reconnecting import (
    ConnectionFailed,
    ReconnectingClient,
    rules_of_welcome,
    split_links,
)
from fogline.protocol.client_messages import Hello, Ready
from fogline.protocol.codec import VERSION
from fogline.protocol.ladder_messages import LadderWelcome, MatchAssigned, MatchResult
from fogline.protocol.server_messages import End

_LADDER_SOCKET = re.compile(r"(?P<base>[^?]+)/ladders/[^/?]+/play(\?.*)?")


class _LadderSeat(Seat):
    """A match that the server no longer has, as after a restore, ends as void."""

    async def _stay_connected(self) -> None:
        self._retries_first_attempt = True
        try:
            await super()._stay_connected()
        except ConnectionFailed as failure:
            if failure.reason != "UNKNOWN_MATCH":
                raise
            self.status, self.result = "finished", End("INTERRUPTED", 0, [], seed="", void=True)


class LadderMatch:
    """A seat that a ladder has given to an entrant."""

    def __init__(
        self, assigned: MatchAssigned, bases: Sequence[str], reconnect_seconds: float
    ) -> None:
        self.id, self.player, self.opponents = assigned.match, assigned.player, assigned.opponents
        self.token = assigned.token
        """It opens this seat only. It is also the API key of an Arena Hero bot."""
        self._path = f"/matches/{quote(self.id, safe='')}"
        self.url = ",".join(f"{base}{self._path}/play" for base in bases)
        self._base = bases[0]
        self._reconnect_seconds = reconnect_seconds
        self._result: MatchResult | None = None
        self._is_over = asyncio.Event()

    @property
    def replay_url(self) -> str:
        """The replay's page. In a cluster it is on the node that sent the result."""
        return f"http{self._base.removeprefix('ws')}{self._path}/replay"

    @property
    def is_over(self) -> bool:
        """Whether `result()` would return at once."""
        return self._is_over.is_set()

    def connect(self) -> Seat:
        """Take the seat: `async with match.connect() as seat`. A first attempt is retried too."""
        hello = Hello(VERSION, self.token)
        return _LadderSeat(split_links(self.url)[0], hello, self._reconnect_seconds)

    async def result(self) -> MatchResult | None:
        """Waits until the match is rated. None if the match or the ladder's connection is gone."""
        await self._is_over.wait()
        return self._result


class Entrant(ReconnectingClient[LadderMatch]):
    """Each step of the iteration asks for one match, and yields it. It ends when the ladder closes.

    A match that is under way already, as after a restart of this client, comes first.
    """

    def __init__(self, addresses: Sequence[str], hello: Hello, reconnect_seconds: float) -> None:
        super().__init__(addresses, hello, reconnect_seconds)
        self.status = "running"
        """`running`, `paused` or `closed`."""
        self.connections = 0
        """How often the server has welcomed it."""
        self._match: LadderMatch | None = None
        self._is_waiting = False

    @property
    def server_url(self) -> str:
        """The HTTP address of the server, or the node of a cluster, that answered last."""
        return f"http{_base_of(self._address).removeprefix('ws')}"

    @property
    def page_url(self) -> str:
        """The ladder's page, with its ranking."""
        return f"http{self._address.removeprefix('ws').rpartition('/play')[0]}"

    async def until(self, is_true: Callable[[], bool]) -> None:
        """Waits until a condition on this entrant holds. It is checked after every message."""
        while not is_true():
            await self._wait_for_change()

    async def __anext__(self) -> LadderMatch:
        if self._match and self._newest is None:
            await self._match.result()  # The server ignores a `ready` during a match.
        self._is_waiting = True
        try:
            await self._resume()
            return await super().__anext__()
        finally:
            self._is_waiting = False

    async def _resume(self) -> None:
        if self._is_waiting and self._newest is None:
            await self._send(Ready())

    def _has_ended(self) -> bool:
        return False  # Results may follow the status `closed`, so the server's close is the end.

    async def _stay_connected(self) -> None:
        try:
            await super()._stay_connected()
        except ConnectionFailed as failure:
            if failure.reason != "LADDER_CLOSED":
                raise
            self.status = "closed"

    def _handle(self, message: dict[str, Any]) -> bool:
        match message["type"]:
            case "ladder_welcome":
                welcome = msgspec.convert(message, LadderWelcome)
                self.ladder, self.name = welcome.ladder, welcome.entrant
                self.status, self.rules = welcome.status, rules_of_welcome(welcome.rules)
                self.connections += 1
                if welcome.repeats is not None and not any(map(self._holds, welcome.repeats)):
                    self._release_match()
                return True
            case "status":
                self.status = message["status"]
            case "match" if not self._holds(message["match"]):
                self._release_match()
                # The node that has just answered is tried first.
                bases = map(_base_of, dict.fromkeys([self._address, *self._addresses]))
                assigned = msgspec.convert(message, MatchAssigned)
                self._match = LadderMatch(assigned, list(bases), self._reconnect_seconds)
                self._newest = self._match
            case "result" if self._match and self._holds(message["match"]):
                self._match._base = _base_of(self._address)
                self._match._result = msgspec.convert(message, MatchResult)
                self._release_match()
        return False

    def _holds(self, match_id: str) -> bool:
        """False for a match that is over, since a restore can bring that back."""
        return self._match is not None and self._match.id == match_id and not self._match.is_over

    def _release_match(self) -> None:
        if self._match:
            self._match._is_over.set()

    def _on_stopped(self) -> None:
        super()._on_stopped()
        self._release_match()


def is_ladder_link(url: str) -> bool:
    return re.search(r"/ladders/[^/]+/play\b", url) is not None


def _base_of(address: str) -> str:
    """What comes before the server's own paths: its host, and the sub-path of a proxy."""
    if not (found := _LADDER_SOCKET.fullmatch(address)):
        raise ConnectionFailed("BAD_URL", f"{address} does not end in /ladders/NAME/play")
    return found["base"]


def enter(
    url: str | Sequence[str], token: str | None = None, *, reconnect_seconds: float = math.inf
) -> Entrant:
    """Connect to a ladder: `async with enter(url, token) as entrant`.

    `url` and the failures are as for `connect`, but by default it never stops reconnecting.
    """
    addresses, linked_token = split_links(url)
    for address in addresses:
        _base_of(address)
    return Entrant(addresses, Hello(VERSION, token or linked_token), reconnect_seconds)
