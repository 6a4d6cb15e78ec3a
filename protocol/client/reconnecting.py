"""What all clients share: a socket that reconnects, and is read in a task."""

import asyncio
import contextlib
import ipaddress
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import cycle
from typing import Any, Generic, Self, TypeVar
from urllib.parse import parse_qs, urlsplit

import msgspec
import websockets
from websockets.uri import parse_uri

from fogline.engine.model.rule_keys import RulesError
from fogline.engine.model.rules import Rules
from fogline.engine.rulesets import UnknownRules
from fogline.engine.text import printable, quote
from fogline.protocol.client_messages import Hello
from fogline.protocol.codec import Close, pack
from fogline.protocol.server_messages import rules_from_data

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.05, 2.0
_IN_FAILOVER = "MATCH_UNAVAILABLE"
_SOCKET_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}
_EXPLANATIONS = {
    "UNAUTHORIZED": "the token is missing, wrong or replaced",
    "UNKNOWN_MATCH": "the server has no such match",
    "UNKNOWN_LADDER": "the server has no such ladder",
    "REPLACED": "another client has connected with this token, and plays in this one's place",
    "UNSUPPORTED_VERSION": "the server speaks another version of the protocol",
}

Item = TypeVar("Item")


class ConnectionFailed(Exception):
    """The server refused this client, or stayed out of reach. `reason` names the cause."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason

    def __str__(self) -> str:
        return printable(": ".join(map(str, self.args)))


def split_links(links: str | Sequence[str]) -> tuple[list[str], str | None]:
    """The socket addresses in one link or several, and the token in a fragment, if any."""
    parts = [
        _split_link(link)
        for link in (links.split(",") if isinstance(links, str) else links or [""])
    ]
    return [address for address, _ in parts], next((token for _, token in parts if token), None)


def _split_link(link: str) -> tuple[str, str | None]:
    try:
        parts = urlsplit(link)
        address = parts._replace(scheme=_SOCKET_SCHEMES[parts.scheme], fragment="").geturl()
        parse_uri(address)
    except (KeyError, ValueError, websockets.InvalidURI):
        example = "ws://HOST:PORT/matches/ID/play"
        raise ConnectionFailed("BAD_URL", f"expected an address like {example}") from None
    return address, parse_qs(parts.fragment).get("token", [None])[0]


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class ReconnectingClient(ABC, Generic[Item]):
    """Iterating yields the newest item. A slow reader skips the older ones."""

    def __init__(self, addresses: Sequence[str], hello: Hello, reconnect_seconds: float) -> None:
        self._addresses, self._hello, self._reconnect_seconds = addresses, hello, reconnect_seconds
        self._socket: websockets.ClientConnection | None = None
        self._address = addresses[0]
        self._newest: Item | None = None
        self._changed = asyncio.Event()
        self._welcomed = False
        self._retries_first_attempt = False

    @property
    def is_connected(self) -> bool:
        """False while it is reconnecting."""
        return self._socket is not None

    @property
    def is_reconnecting(self) -> bool:
        """It has lost the server and is trying again. False once it is refused, or gives up."""
        return self._welcomed and not (self.is_connected or self._reader.done())

    async def __aenter__(self) -> Self:
        self._reader = asyncio.create_task(self._stay_connected())
        self._reader.add_done_callback(lambda _: self._on_stopped())
        try:
            while not (self._welcomed or self._reader.done()):
                await self._wait_for_change()
            if not self._welcomed:
                self._reader.result()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._reader.cancel()
        await asyncio.gather(self._reader, return_exceptions=True)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Item:
        while self._newest is None:
            if self._reader.done():
                self._reader.result()
                raise StopAsyncIteration
            await self._wait_for_change()
        item, self._newest = self._newest, None
        return item

    @abstractmethod
    async def _resume(self) -> None:
        """After a reconnect, send again what the old socket may not have delivered."""

    @abstractmethod
    def _handle(self, message: dict[str, Any]) -> bool:
        """Take in one message, and say whether it was the welcome."""

    @abstractmethod
    def _has_ended(self) -> bool:
        """Whether the server has said all that it will."""

    def _on_stopped(self) -> None:
        self._changed.set()

    async def _wait_for_change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    async def _send(self, message: object) -> None:
        """Does nothing while reconnecting: `_resume` sends the message afterwards."""
        if self._socket:
            with contextlib.suppress(websockets.ConnectionClosed):
                await self._socket.send(pack(message))

    async def _stay_connected(self) -> None:
        lost_at, pause = time.monotonic(), _FIRST_RETRY_SECONDS
        for attempt, address in enumerate(cycle(self._addresses), 1):
            try:
                await self._read_one_socket(address)
            except (OSError, websockets.ConnectionClosed, websockets.InvalidHandshake) as error:
                if self._socket:
                    lost_at, pause, self._socket = time.monotonic(), _FIRST_RETRY_SECONDS, None
                failure, is_final = _diagnose(error, address)
                waited_enough = time.monotonic() - lost_at >= self._reconnect_seconds
                self._retries_first_attempt |= failure.reason == _IN_FAILOVER
                never_got_in = not self._welcomed and attempt >= len(self._addresses)
                if is_final or waited_enough or (never_got_in and not self._retries_first_attempt):
                    raise failure from None
            else:
                return
            # Jitter keeps many clients from reconnecting at the same moment.
            await asyncio.sleep(pause * random.uniform(0.5, 1.0))
            pause = min(2 * pause, _LONGEST_RETRY_SECONDS)

    async def _read_one_socket(self, address: str) -> None:
        socket = await websockets.connect(
            address,
            compression=None,
            max_size=None,
            max_queue=None,
            close_timeout=1,
            proxy=None if is_loopback(address) else True,
        )
        try:
            # If the server has refused us already, `recv` gives its reason.
            with contextlib.suppress(websockets.ConnectionClosed):
                await socket.send(pack(self._hello))
            while not self._has_ended():
                is_welcome = self._handle(msgspec.msgpack.decode(await socket.recv(decode=False)))
                self._changed.set()
                if is_welcome:
                    self._welcomed, self._socket, self._address = True, socket, address
                    await self._resume()
        finally:
            await socket.close()


def rules_of_welcome(rules: dict[str, Any]) -> Rules:
    name, revision = rules["name"], rules["revision"]
    try:
        return rules_from_data(rules)
    except (UnknownRules, RulesError):
        theirs = f"the match uses revision {quote(revision)} of the rules {quote(name)}"
        message = f"{theirs}, which this client does not know; upgrade Fogline"
        raise ConnectionFailed("UNKNOWN_RULES", message) from None


def _diagnose(error: Exception, address: str) -> tuple[ConnectionFailed, bool]:
    """What to tell the user, and whether trying again is pointless."""
    close = error.rcvd if isinstance(error, websockets.ConnectionClosed) else None
    if close and close.code == Close.TOO_LARGE:
        return ConnectionFailed("TOO_LARGE", close.reason), True
    if close and close.reason:
        explanation = _EXPLANATIONS.get(close.reason, "the server closed the connection")
        # A client that stalled during its own handshake may try again.
        is_final = close.code in (Close.REFUSED, Close.FINISHED) and close.reason != "HELLO_TIMEOUT"
        return ConnectionFailed(close.reason, explanation), is_final
    if isinstance(error, websockets.InvalidStatus) and _IN_FAILOVER.encode() in error.response.body:
        return ConnectionFailed(_IN_FAILOVER, "the match is between two nodes"), False
    return ConnectionFailed("UNREACHABLE", f"no answer from {address} ({error})"), False
