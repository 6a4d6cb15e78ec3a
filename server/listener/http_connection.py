"""One HTTP connection: uvicorn's, with time-outs, and with its work charged to an account."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from typing import Any, cast

import h11
from starlette.types import Message, Receive, Scope, Send
from uvicorn.protocols.http.flow_control import FlowControl
from uvicorn.protocols.http.h11_impl import H11Protocol

from fogline.server.api.json_io import raw_error_response
from fogline.server.fairness.paced_input import PacedInput
from fogline.server.fairness.scheduler import Account
from fogline.server.limits import KIB
from fogline.server.listener.addresses import ClientAddresses
from fogline.server.services import Services
from fogline.server.sockets.capacity import Capacity
from fogline.server.tokens import bearer_token

_SLOWEST_REQUEST_SECONDS = 60
_LINGER_SECONDS = 2
_SMALL_BODY_BYTES = 4 * KIB
"""An unused body up to this size is skipped. After a larger one the connection closes."""
_FREE_FRAMING_BYTES = 8 * KIB
_MOST_PIPELINED_BYTES = 64 * KIB


@dataclass(frozen=True)
class Port:
    """What the connections to one port share."""

    services: Services
    addresses: ClientAddresses
    capacity: Capacity
    make_socket: Callable[[Account], asyncio.Protocol]


class _LingeringTransport:
    """Delays `close`: closing with unread input sends a reset, and the answer might be lost."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self.write, self.is_closing = transport.write, transport.is_closing

    def close(self) -> None:
        if not self.is_closing():
            with suppress(OSError):
                self._transport.write_eof()
            asyncio.get_running_loop().call_later(_LINGER_SECONDS, self._transport.close)


class HttpConnection(H11Protocol):
    def __init__(self, port: Port, **uvicorn_state: Any) -> None:
        super().__init__(**uvicorn_state)
        self._port, self._services = port, port.services
        self._routes, self.app = self.app, self._answer
        self._abandon: Callable[[], object] | None = None
        """Cancels the request, while that is harmless."""
        self._write_timer: asyncio.TimerHandle | None = None
        self._framing_left = _FREE_FRAMING_BYTES

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._input = PacedInput(self._services.scheduler, transport, self._parse)
        self.flow = FlowControl(cast(asyncio.Transport, self._input))
        self._timer = self.loop.call_later(
            self._services.limits.hello_seconds, self._check_progress, None
        )
        self.headers = []
        self._port.capacity.add_other(self, self._address_account())

    def close_for_room(self) -> None:
        self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, "SERVER_FULL", "try again later")
        self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_reading_and_timers()
        if self._abandon:
            self._abandon()

    def data_received(self, data: bytes) -> None:
        self._input.receive(data)

    def pause_writing(self) -> None:
        super().pause_writing()
        seconds = self._services.limits.silence_seconds
        self._write_timer = self.loop.call_later(seconds, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._write_timer:
            self._write_timer.cancel()

    def handle_events(self) -> None:
        earlier = self.cycle
        super().handle_events()
        if self.cycle is not earlier:
            self._account = self._input.account = self._account_to_charge()
            self._framing_left = _FREE_FRAMING_BYTES
            self._port.capacity.add_other(self, self._account)

    def handle_websocket_upgrade(self, event: h11.Request) -> None:
        self._stop_reading_and_timers()
        make_socket = partial(self._port.make_socket, self._address_account())
        self.ws_protocol_class = cast(Any, lambda **_uvicorn_state: make_socket())
        super().handle_websocket_upgrade(event)

    def on_response_complete(self) -> None:
        self._input.account = None  # Behind a proxy, the next request may be someone else's.
        super().on_response_complete()

    def _stop_reading_and_timers(self) -> None:
        """Also breaks reference cycles, so that the connection is freed without the collector."""
        self._input.stop()
        self._port.capacity.discard(self)
        self.app = self._routes
        self._timer.cancel()
        if self._write_timer:
            self._write_timer.cancel()

    def _parse(self, data: bytes) -> None:
        if self.transport.is_closing():
            return
        cycle, is_body = self.cycle, self.conn.their_state is h11.SEND_BODY
        had_bytes = len(cycle.body) if is_body else 0
        super().data_received(data)
        if is_body and cycle.more_body and not cycle.response_complete:
            content = len(cycle.body) - had_bytes
            self._framing_left += content - (len(data) - content)
            if self._framing_left < 0:
                self._refuse(HTTPStatus.BAD_REQUEST, "MALFORMED", "the body's chunks are too small")
        elif len(self.conn.trailing_data[0]) > _MOST_PIPELINED_BYTES:
            self.transport.abort()

    def _account_to_charge(self) -> Account:
        scheduler = self._services.scheduler
        token = bearer_token(dict(self.headers).get(b"authorization", b"").decode("latin-1"))
        if self._services.is_admin(token):
            return scheduler.admin
        is_command = self.scope["path"].endswith("/api/v1/game/commands")
        return scheduler.of_known_player(token if is_command else None) or self._address_account()

    def _address_account(self) -> Account:
        address = self._port.addresses.of(self.client[0] if self.client else "", self.headers)
        return self._services.scheduler.of_address(address)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        cycle, account, task = self.cycle, self._account, asyncio.current_task()
        assert task
        if cycle.disconnected:
            return
        # From this version on, Starlette streams in the request's own task, which is charged.
        scope["asgi"] = scope["asgi"] | {"spec_version": "2.4"}
        answer = partial(self._routes, scope, receive, partial(self._send, send))
        self._abandon = task.cancel
        try:
            if scope["method"] in ("GET", "HEAD"):
                async with _place_for_read(account, scope["path"]):
                    await account.run(answer)
            else:
                await account.turn()
                self._abandon = None  # A change to a match is neither delayed nor left half done.
                await account.run(answer, waits=False)
        except asyncio.CancelledError:
            if not (cycle.disconnected or cycle.response_complete):
                raise
        finally:
            if self.cycle is cycle:
                self._abandon = None

    async def _send(self, send: Send, message: Message) -> None:
        if message["type"] == "http.response.start" and self.conn.their_state is h11.SEND_BODY:
            headers = dict(self.headers)
            is_chunked = b"transfer-encoding" in headers
            if is_chunked or int(headers.get(b"content-length", 0)) > _SMALL_BODY_BYTES:
                self._input.stop()
                self.cycle.keep_alive = False
                self.cycle.transport = cast(asyncio.Transport, _LingeringTransport(self.transport))
        await send(message)

    def _check_progress(self, unfinished: object) -> None:
        cycle = self.cycle
        is_idle = cycle is None or cycle.response_complete
        if cycle is unfinished and (is_idle or cycle.more_body):
            self._refuse(HTTPStatus.REQUEST_TIMEOUT, "REQUEST_TIMEOUT", "the request is late")
        else:
            self._timer = self.loop.call_later(
                _SLOWEST_REQUEST_SECONDS, self._check_progress, cycle
            )

    def _refuse(self, status: HTTPStatus, code: str, message: str) -> None:
        self._services.metrics.evictions.labels(code).inc()
        self._input.stop()
        if self.transport.is_closing() or (self.cycle and self.cycle.response_started):
            return self.transport.abort()
        self.transport.write(raw_error_response(status, code, message))
        if self.cycle:
            self.cycle.disconnected = True
            self.cycle.message_event.set()
        return _LingeringTransport(self.transport).close()


def _place_for_read(account: Account, path: str) -> AbstractAsyncContextManager[None]:
    if path == "/api/matches":
        return account.long_reads["listing"]
    if path.startswith("/api/") and path.endswith("/replay"):
        return account.long_reads["download"]
    return nullcontext()
