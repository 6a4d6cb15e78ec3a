"""A websocket client driven by callbacks: a worker runs thousands, so each must be cheap."""

import asyncio
from collections.abc import Callable
from typing import cast

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State
from websockets.uri import parse_uri


class Socket(asyncio.Protocol):
    def __init__(self, url: str, hello: bytes, on_message: Callable[[bytes], None]) -> None:
        self._protocol = ClientProtocol(parse_uri(url), max_size=None)
        self._hello, self._on_message = hello, on_message
        self._closed = asyncio.get_running_loop().create_future()

    async def run(self) -> tuple[int | None, str]:
        """Connect, and return the close code and reason when the connection has ended."""
        uri = self._protocol.uri
        await asyncio.get_running_loop().create_connection(
            lambda: self, uri.host, uri.port, ssl=uri.secure or None
        )
        try:
            await self._closed
        finally:
            self.abort()
        close = self._protocol.close_rcvd
        return (close.code, close.reason) if close else (None, "")

    def send(self, payload: bytes) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_binary(payload)
            self._flush()

    def abort(self) -> None:
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._protocol.send_request(self._protocol.connect())
        self._flush()

    def data_received(self, data: bytes) -> None:
        self._protocol.receive_data(data)
        try:
            for event in self._protocol.events_received():
                if not isinstance(event, Frame):
                    self.send(self._hello)
                elif event.opcode is Opcode.BINARY:
                    self._on_message(bytes(event.data))
        except Exception as error:
            if not self._closed.done():
                self._closed.set_exception(error)
        self._flush()
        if self._protocol.handshake_exc:
            self.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        if not self._closed.done():
            self._closed.set_result(None)

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            if data and not self._transport.is_closing():
                self._transport.write(data)
