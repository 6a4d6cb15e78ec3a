"""One websocket, on `websockets`' sans-I/O protocol.

uvicorn hands upgraded connections to this class. It writes straight to the transport, so a tick
never waits for a socket, and it can drop a socket that does not read.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from typing import Protocol, cast

import structlog
from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from fogline.protocol.codec import Close
from fogline.server.connection import ClientConnection
from fogline.server.fairness.paced_input import PacedInput
from fogline.server.fairness.scheduler import Account
from fogline.server.limits import TokenBucket
from fogline.server.services import Services
from fogline.server.sockets.capacity import Capacity, Role
from fogline.server.tokens import bearer_token

log = structlog.get_logger()

_CLOSING_SECONDS = 2
_PLAYER_HELLO_BYTES = 256
_ERRORS_ONLY = logging.getLogger("fogline.websockets")
_ERRORS_ONLY.setLevel(logging.ERROR)


class SocketHandler(Protocol):
    """Receives the frames of an open socket."""

    def receive(self, frame: bytes, text: bool) -> None: ...

    def closed(self) -> None: ...


@dataclass(frozen=True)
class Accepted:
    """A handshake that may go ahead."""

    make_handler: Callable[[ClientConnection], SocketHandler | None]
    """Called once the socket is open. It returns None if it has closed the socket."""
    silence_code: Close = Close.TRY_AGAIN
    """What to close with if the client stops answering pings."""
    expects_player: bool = False
    """If so, the hello does not wait behind other work from its address."""


Handshake = Callable[[Request], Awaitable[Accepted | Response | None]]
"""Accepts a websocket request, or gives the HTTP answer to it. None is an unknown address."""


class WebSocket(asyncio.Protocol, ClientConnection):
    def __init__(
        self,
        services: Services,
        sockets: set["WebSocket"],
        capacity: Capacity,
        handshake: Handshake,
        account: Account,
    ) -> None:
        self.account, self._scheduler = account, services.scheduler
        self._sockets, self._capacity = sockets, capacity
        self._limits, self._metrics, self._clock = services.limits, services.metrics, services.clock
        self._protocol = ServerProtocol(max_size=self._limits.hello_bytes, logger=_ERRORS_ONLY)
        self._read_rate = TokenBucket(self._limits.read_bytes_per_second, burst_seconds=0.25)
        self._bad_message_rate = TokenBucket(self._limits.refusals_per_second)
        self._handshake = handshake
        self._handler: SocketHandler | None = None
        self._fragments: tuple[Opcode, bytearray] | None = None
        self._is_open = self._is_closing = False
        self._heard_at = self._clock()
        self._timer: asyncio.TimerHandle | None = None

    # What the event loop calls.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(self._limits.unsent_bytes)
        self._input = PacedInput(self._scheduler, self._transport, self._parse)
        self._sockets.add(self)
        self._set_timer(self._limits.hello_seconds, self._check_hello)
        self._capacity.add_other(self, self.account)

    def data_received(self, data: bytes) -> None:
        now = self._heard_at = self._clock()
        self._metrics.received_bytes += len(data)
        self._input.receive(data)
        if (seconds := self._read_rate.overdraw(now, len(data))) and not self._is_closing:
            self._input.pause_reading()
            asyncio.get_running_loop().call_later(seconds, self._input.resume_reading)

    def pause_writing(self) -> None:
        self._is_open = False
        asyncio.get_running_loop().call_soon(self._evict, Close.TRY_AGAIN, "TOO_SLOW")

    def connection_lost(self, exc: Exception | None) -> None:
        self._is_open, self._is_closing = False, True
        self._sockets.discard(self)
        self._capacity.discard(self)
        self._input.stop()
        if self._timer:
            self._timer.cancel()
        # Break the reference cycles, or the buffers would stay until the next garbage collection.
        self._protocol.parser.close()
        self._protocol.parser_exc = None
        self._detach_handler()

    # What the server calls.

    def send(self, payload: bytes, is_snapshot: bool = False) -> None:
        if self._is_open and not self._transport.is_closing():
            if is_snapshot:
                self._transport.set_write_buffer_limits(self._limits.unsent_bytes + len(payload))
            self._write(_frame_header(self.text, len(payload)) + payload)

    def close(self, code: Close, reason: str = "") -> None:
        if not self._is_closing:
            if self._protocol.state is State.OPEN:
                self._protocol.send_close(code, reason)
            elif self._protocol.state is State.CONNECTING:
                declined = self._protocol.reject(HTTPStatus.SERVICE_UNAVAILABLE, "Try again.\n")
                self._protocol.send_response(declined)
            self._flush()
            self._start_closing()

    def mark_authenticated(self) -> None:
        self._set_timer(self._limits.ping_seconds, self._ping)

    def mark_player(self, account: Account) -> None:
        self.account = self._input.account = account
        self._protocol.max_message_size = self._limits.frame_bytes
        if self._is_open:
            self._capacity.add_socket(self, account, Role.ENTRANT)

    def mark_seated(self) -> None:
        if self._is_open and self._input.account:
            self._capacity.add_socket(self, self._input.account, Role.SEATED)

    def is_address_full(self) -> bool:
        return self._capacity.has_too_many_sockets(self.account)

    def close_for_room(self) -> None:
        if self._is_open:
            self._evict(Close.TRY_AGAIN, "SERVER_FULL")
        else:
            self.abort()

    def count_bad_message(self) -> None:
        if not self._bad_message_rate.take(self._clock()):
            self._evict(Close.REFUSED, "RATE_LIMITED")

    def abort(self) -> None:
        self._transport.abort()

    def _parse(self, data: bytes) -> None:
        try:
            self._feed(data)
        except Exception:
            log.exception("a client's frame could not be handled")
            self.close(Close.SERVER_ERROR)

    def _feed(self, data: bytes) -> None:
        protocol = self._protocol
        if self._is_closing and not self._bad_message_rate.take(self._clock()):
            self._input.stop()  # A client that keeps sending after the close is not parsed.
            return
        protocol.receive_data(data)
        for event in protocol.events_received():
            if isinstance(event, Request):
                self._input.account = self.account
                self._handshaking = asyncio.create_task(self._answer_handshake(event))
            elif self._is_open and isinstance(event, Frame):
                self._handle_frame(event)
        self._flush()
        if protocol.state is not State.OPEN and (self._is_open or protocol.handshake_exc):
            if protocol.close_sent and protocol.close_sent.code == Close.TOO_LARGE:
                self._metrics.evictions.labels("TOO_LARGE").inc()
            self._start_closing()

    async def _answer_handshake(self, request: Request) -> None:
        paths = "/matches/ID/play, /matches/ID/watch, /ladders/NAME/play and /api/v1/game/ws"
        hint = f"Sockets are at {paths}.\n"
        try:
            verdict = await self._handshake(request)
            if not self._is_closing:
                self._respond(request, verdict or self._protocol.reject(HTTPStatus.NOT_FOUND, hint))
        except Exception:
            log.exception("a handshake could not be handled")
            self.close(Close.SERVER_ERROR)

    def _respond(self, request: Request, verdict: Accepted | Response) -> None:
        protocol = self._protocol
        protocol.send_response(
            verdict if isinstance(verdict, Response) else protocol.accept(request)
        )
        self._flush()
        if isinstance(verdict, Response) or protocol.state is not State.OPEN:
            self._start_closing()
            return
        self._is_open, self._silence_code = True, verdict.silence_code
        self._capacity.add_socket(self, self.account)
        if self._is_open:
            token = bearer_token(",".join(request.headers.get_all("Authorization")))
            self._input.account = self._scheduler.of_known_player(token) or self.account
            self._input.prompt_bytes = _PLAYER_HELLO_BYTES if verdict.expects_player else 0
            self._handler = verdict.make_handler(self)

    def _handle_frame(self, frame: Frame) -> None:
        opcode, data = frame.opcode, frame.data
        if opcode in (Opcode.PING, Opcode.PONG, Opcode.CLOSE):
            return self.count_bad_message()
        if self._fragments or not frame.fin:
            self.count_bad_message()
            opcode, data = self._fragments = self._fragments or (opcode, bytearray())
            data += frame.data
            if not frame.fin:
                return None
            self._fragments = None
        if opcode is Opcode.TEXT and not _is_utf8(bytes(data)):
            return self._evict(Close.INVALID_TEXT, "INVALID_UTF8")
        assert self._handler
        return self._handler.receive(bytes(data), opcode is Opcode.TEXT)

    def _flush(self) -> None:
        for data in self._protocol.data_to_send():
            if self._transport.is_closing():
                break
            if data:
                self._write(data)
            elif self._transport.can_write_eof():
                # Closing outright, with input unread, would reset the connection, and the
                # client might never see why.
                self._transport.write_eof()

    def _write(self, data: bytes) -> None:
        self._metrics.sent_bytes += len(data)
        self._transport.write(data)

    def _check_hello(self) -> None:
        if self._input.is_behind:  # The hello may have come, and be waiting for its turn.
            self._set_timer(self._limits.hello_seconds, self._check_hello)
        else:
            self._evict(Close.REFUSED, "HELLO_TIMEOUT")

    def _ping(self) -> None:
        if self._input.is_behind:
            self._heard_at = self._clock()
        if self._clock() - self._heard_at >= self._limits.silence_seconds:
            self._evict(self._silence_code, "SILENT")
        elif self._is_open:
            self._protocol.send_ping(b"")
            self._flush()
            self._set_timer(self._limits.ping_seconds, self._ping)

    def _evict(self, code: Close, reason: str) -> None:
        if not self._is_closing:
            self._metrics.evictions.labels(reason).inc()
            self.close(code, reason)

    def _start_closing(self) -> None:
        """Leave the match now, and give the client a moment to close its side."""
        if not self._is_closing:
            self._is_open, self._is_closing = False, True
            self._set_timer(_CLOSING_SECONDS, self._transport.abort)
            asyncio.get_running_loop().call_soon(self._detach_handler)
            self._capacity.add_other(self, self.account)

    def _detach_handler(self) -> None:
        handler, self._handler = self._handler, None
        if handler:
            handler.closed()

    def _set_timer(self, seconds: float, then: Callable[..., None], *args: object) -> None:
        """A socket has one timer: for the hello, its next ping, or aborting after a close."""
        if self._timer:
            self._timer.cancel()
        if not self._is_closing or then == self._transport.abort:
            self._timer = asyncio.get_running_loop().call_later(seconds, then, *args)


@lru_cache(maxsize=2048)
def _frame_header(text: bool, size: int) -> bytes:
    """A server's frames are not masked, so the header depends on nothing else."""
    frame = Frame(Opcode.TEXT if text else Opcode.BINARY, bytes(size))
    return frame.serialize(mask=False)[: -size or None]


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True
