"""One port for HTTP and websockets, with a bound on how many connections it holds."""

import asyncio
import contextlib
import socket
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from functools import partial
from http import HTTPStatus
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from fogline.protocol.codec import Close
from fogline.server.api.json_io import raw_error_response
from fogline.server.cluster.socket_proxy import ProxiedSocket, SocketProxy
from fogline.server.limits import KIB
from fogline.server.services import Services
from fogline.server.sockets.transport import Handshake, WebSocket

_BACKLOG = 4096
_FILES_FOR_THE_SERVER = 32
_FILES_FOR_HTTP = 32
"""Reserved, so that the API and `SERVER_FULL` can be served when websockets are at their limit."""
_KERNEL_SEND_BUFFER_BYTES = 256 * KIB
_CLOSING_SECONDS = 2
_SLOWEST_REQUEST_SECONDS = 60


def bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listening = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    # By default the kernel buffers megabytes per socket, which the limit on unsent data misses.
    listening.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _KERNEL_SEND_BUFFER_BYTES)
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def raise_file_limit() -> int:
    """Raise the process's limit on open files as far as allowed, and return it."""
    if sys.platform == "win32":
        return 512  # What select() can watch.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports an infinite hard limit, and refuses more than 10,240.
    for wanted in (hard, 10_240):
        if wanted > soft:
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return wanted
    return soft


class _Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Signals belong to the program that embeds the server.


@contextlib.asynccontextmanager
async def listen(
    listening: socket.socket,
    services: Services,
    app: ASGIApp,
    handshake: Handshake,
    socket_proxy: SocketProxy | None,
) -> AsyncIterator[Callable[[], None]]:
    """Yields a function that stops accepting connections, and leaves the open ones alone."""
    limits, metrics = services.limits, services.metrics
    most_files = raise_file_limit() - _FILES_FOR_THE_SERVER
    most_sockets = min(limits.connections, most_files - _FILES_FOR_HTTP)
    sockets: set[WebSocket] = set()
    metrics.connections.set_function(lambda: len(sockets))

    def files_for_sockets() -> int:
        return len(sockets) + (2 * len(socket_proxy.sockets) if socket_proxy else 0)

    def upgrade(**_uvicorn_state: Any) -> asyncio.Protocol:
        answer_here = partial(WebSocket, services, sockets, most_sockets, handshake)
        if socket_proxy is None:
            return answer_here()
        return ProxiedSocket(socket_proxy, answer_here, has_room=files_for_sockets() < most_sockets)

    class Http(H11Protocol):
        """Adds what uvicorn lacks: a limit on connections, and a timeout for sending a request."""

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            if len(self.connections) + files_for_sockets() > most_files:
                self._refuse(HTTPStatus.SERVICE_UNAVAILABLE, "SERVER_FULL", "try again later")
            self.loop.call_later(limits.hello_seconds, self._check_progress, None)

        def _check_progress(self, unfinished: object) -> None:
            cycle = self.cycle
            if self not in self.connections:
                return  # Closed, or a websocket by now.
            is_idle = cycle is None or cycle.response_complete
            if cycle is unfinished and (is_idle or cycle.more_body):
                self._refuse(HTTPStatus.REQUEST_TIMEOUT, "REQUEST_TIMEOUT", "the request is late")
            else:
                self.loop.call_later(_SLOWEST_REQUEST_SECONDS, self._check_progress, cycle)

        def _refuse(self, status: HTTPStatus, code: str, message: str) -> None:
            metrics.evictions.labels(code).inc()
            if not (self.transport.is_closing() or (self.cycle and self.cycle.response_started)):
                self.transport.write(raw_error_response(status, code, message))
            self.transport.abort()

    server = _Uvicorn(
        uvicorn.Config(
            app,
            http=Http,
            ws=cast(type[asyncio.Protocol], upgrade),
            backlog=_BACKLOG,
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_CLOSING_SECONDS,
        )
    )
    serving = asyncio.create_task(server.serve([listening]))

    def stop_accepting() -> None:
        for accepting in server.servers if server.started else ():
            accepting.close()

    try:
        yield stop_accepting
    finally:
        server.should_exit = True
        await _close_all(sockets)
        await serving


async def _close_all(sockets: set[WebSocket]) -> None:
    for open_socket in list(sockets):
        open_socket.close(Close.SHUTDOWN)
    for _ in range(_CLOSING_SECONDS * 50):
        if sockets:
            await asyncio.sleep(1 / 50)
    for open_socket in list(sockets):
        open_socket.abort()
