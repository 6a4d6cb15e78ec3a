"""Proxies a websocket to the node that owns its match, byte for byte."""

import asyncio
from collections.abc import Callable
from http import HTTPStatus
from typing import cast
from urllib.parse import urlsplit

import h11

from fogline.server.api.json_io import FORWARDED, raw_error_response
from fogline.server.cluster.node import Node
from fogline.server.fairness.scheduler import Account
from fogline.server.sockets.capacity import Capacity
from fogline.server.storage.database import StoreError
from fogline.server.tokens import bearer_token

_CONNECT_SECONDS = 2
_LAST_BYTES_SECONDS = 2


class SocketProxy:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.sockets: set[ProxiedSocket] = set()
        node.on_live_nodes.append(self._abort_sockets_to_dead_nodes)

    def abort_all(self) -> None:
        for socket in list(self.sockets):
            socket.transport.abort()

    def _abort_sockets_to_dead_nodes(self, live_urls: set[str]) -> None:
        """A frozen node closes nothing, and its clients would wait for a ping to time out."""
        for socket in list(self.sockets):
            if socket.url and socket.url not in live_urls:
                socket.transport.abort()


class _PipeEnd(asyncio.Protocol):
    """One of two connected sockets. It is read only as fast as the other end takes the bytes."""

    other: "_PipeEnd | None" = None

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


class ProxiedSocket(_PipeEnd):
    """A client's socket. Its handshake decides whether it is served here or piped to the owner."""

    def __init__(
        self,
        proxy: SocketProxy,
        answer_here: Callable[[], asyncio.Protocol],
        capacity: Capacity,
        account: Account,
    ) -> None:
        self.url: str | None = None
        self._proxy, self._answer_here = proxy, answer_here
        self._capacity, self._account = capacity, account
        self._routing: asyncio.Task[None] | None = None

    def data_received(self, data: bytes) -> None:
        if self._routing:
            return super().data_received(data)
        # uvicorn hands over the whole request at once.
        self.transport.pause_reading()
        self._routing = asyncio.create_task(self._route(data))
        return self._capacity.add_other(self, self._account)

    def close_for_room(self) -> None:
        self._proxy.sockets.discard(self)
        self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._proxy.sockets.discard(self)
        self._capacity.discard(self)
        if self._routing:
            self._routing.cancel()
        super().connection_lost(exc)

    async def _route(self, request: bytes) -> None:
        path, headers = _parse_request(request)
        token = bearer_token(headers.get("authorization"))
        try:
            self.url = await self._proxy.node.owner_of(path, token)
            if self.transport.is_closing():
                return
            if self.url is None:
                self._hand_over(request)
                return
            if FORWARDED not in headers:
                self._proxy.sockets.add(self)
                self._capacity.add_socket(self, self._account)
                await self._connect(self.url, request)
                return
        except (StoreError, OSError):
            pass
        if not self.transport.is_closing():
            self.transport.write(
                raw_error_response(HTTPStatus.SERVICE_UNAVAILABLE, "MATCH_UNAVAILABLE", "try again")
            )
            self.transport.close()

    def _hand_over(self, request: bytes) -> None:
        self._capacity.discard(self)
        protocol = self._answer_here()
        protocol.connection_made(self.transport)
        self.transport.set_protocol(protocol)
        self.transport.resume_reading()
        protocol.data_received(request)

    async def _connect(self, url: str, request: bytes) -> None:
        parts = urlsplit(url)
        is_secure = parts.scheme == "https"
        async with asyncio.timeout(_CONNECT_SECONDS):
            transport, far = await asyncio.get_running_loop().create_connection(
                _PipeEnd,
                parts.hostname or "",
                parts.port or (443 if is_secure else 80),
                ssl=is_secure or None,
            )
        self.other, far.other = far, self
        peer, *_ = self.transport.get_extra_info("peername") or ("",)
        added = f"{FORWARDED}: -\r\nx-forwarded-for: {peer}\r\n\r\n"
        transport.write(request.removesuffix(b"\r\n") + added.encode())
        self.transport.resume_reading()


def _parse_request(request: bytes) -> tuple[str, dict[str, str]]:
    """The path and the headers. uvicorn has already checked that the request is well-formed."""
    parser = h11.Connection(h11.SERVER)
    parser.receive_data(request)
    head = parser.next_event()
    assert isinstance(head, h11.Request)
    headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
    return head.target.decode(), headers
