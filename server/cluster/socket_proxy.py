"""A websocket for another node's match is joined to that node, byte for byte."""

import asyncio
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import cast
from urllib.parse import urlsplit

from fogline.server.api.json_io import FORWARDED, raw_error_response
from fogline.server.cluster.node import Node
from fogline.server.cluster.routing import owner_of
from fogline.server.storage.database import StoreError

_CONNECT_SECONDS = 2
_LAST_BYTES_SECONDS = 2
_BEARER = re.compile(r"\r\nauthorization: *bearer +(\S+)", re.IGNORECASE)


class SocketProxy:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.calls: set[Call] = set()
        node.on_living.append(self._hang_up_on_the_dead)

    def hang_up(self) -> None:
        for call in list(self.calls):
            call.transport.abort()

    def _hang_up_on_the_dead(self, living: set[str]) -> None:
        """A frozen node closes nothing, and its clients would wait for a ping to time out."""
        for call in list(self.calls):
            if call.url and call.url not in living:
                call.transport.abort()


class _End(asyncio.Protocol):
    """One end of a tunnel. It is read only as fast as the other end takes the bytes."""

    other: "_End | None" = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self.other and not self.other.transport.is_closing():
            self.other.transport.write(data)

    def pause_writing(self) -> None:
        if self.other and not self.other.transport.is_closing():
            self.other.transport.pause_reading()

    def resume_writing(self) -> None:
        if self.other and not self.other.transport.is_closing():
            self.other.transport.resume_reading()

    def connection_lost(self, exc: Exception | None) -> None:
        other, self.other = self.other, None
        if other:
            other.transport.close()
            asyncio.get_running_loop().call_later(_LAST_BYTES_SECONDS, other.transport.abort)


class Call(_End):
    """An upgrade request, until it is known which node it is for, and then a tunnel's near end."""

    def __init__(
        self, board: SocketProxy, answer_here: Callable[[], asyncio.Protocol], has_room: bool
    ) -> None:
        self.url: str | None = None
        self._board, self._answer_here, self._has_room = board, answer_here, has_room
        self._routing: asyncio.Task[None] | None = None

    def data_received(self, data: bytes) -> None:
        if self._routing:
            return super().data_received(data)
        # uvicorn hands over the whole request at once.
        self._board.calls.add(self)
        self.transport.pause_reading()
        self._routing = asyncio.create_task(self._route(data))
        return None

    def connection_lost(self, exc: Exception | None) -> None:
        self._board.calls.discard(self)
        if self._routing:
            self._routing.cancel()
        super().connection_lost(exc)

    async def _route(self, request: bytes) -> None:
        text = request.decode("latin-1")
        bearer = _BEARER.search(text)
        try:
            self.url = await owner_of(self._board.node, text.split(" ")[1], bearer and bearer[1])
            if self.transport.is_closing():
                return
            if self.url is None:
                self._hand_over(request)
                return
            if self._has_room and f"\r\n{FORWARDED}:" not in text:
                await self._dig(self.url, request)
                return
        except (StoreError, OSError):
            pass
        if not self.transport.is_closing():
            self.transport.write(
                raw_error_response(HTTPStatus.SERVICE_UNAVAILABLE, "MATCH_UNAVAILABLE", "try again")
            )
            self.transport.close()

    def _hand_over(self, request: bytes) -> None:
        self._board.calls.discard(self)
        protocol = self._answer_here()
        protocol.connection_made(self.transport)
        self.transport.set_protocol(protocol)
        self.transport.resume_reading()
        protocol.data_received(request)

    async def _dig(self, url: str, request: bytes) -> None:
        parts = urlsplit(url)
        is_secure = parts.scheme == "https"
        async with asyncio.timeout(_CONNECT_SECONDS):
            transport, far = await asyncio.get_running_loop().create_connection(
                _End,
                parts.hostname or "",
                parts.port or (443 if is_secure else 80),
                ssl=is_secure or None,
            )
        self.other, far.other = far, self
        transport.write(request.replace(b"\r\n", f"\r\n{FORWARDED}: -\r\n".encode(), 1))
        self.transport.resume_reading()
