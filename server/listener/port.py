"""One port for HTTP and websockets, with a bound on how many connections it holds."""

import asyncio
import contextlib
import socket
import sys
from asyncio.proactor_events import BaseProactorEventLoop
from collections.abc import AsyncIterator, Callable, Iterator
from functools import partial
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp

from fogline.protocol.codec import Close
from fogline.server.cluster.socket_proxy import ProxiedSocket, SocketProxy
from fogline.server.fairness.scheduler import Account
from fogline.server.limits import KIB
from fogline.server.listener.addresses import ClientAddresses
from fogline.server.listener.http_connection import HttpConnection, Port
from fogline.server.services import Services
from fogline.server.sockets.capacity import Capacity
from fogline.server.sockets.transport import Handshake, WebSocket

_BACKLOG = 4096
_FILES_FOR_THE_SERVER = 32
_FILES_FOR_HTTP = 32
"""Reserved, so that the API and `SERVER_FULL` can be served when websockets are at their limit."""
_KERNEL_SEND_BUFFER_BYTES = 256 * KIB
_CLOSING_SECONDS = 2
_ACCEPT_AGAIN_SECONDS = 0.01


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


async def accept(listening: socket.socket, make_protocol: Callable[[], asyncio.Protocol]) -> None:
    """For Windows, where asyncio's own server closes the port if a client resets its connection
    before it is accepted (cpython#93821)."""
    loop = asyncio.get_running_loop()
    with listening:
        listening.setblocking(False)
        while True:
            try:
                accepted, _ = await loop.sock_accept(listening)
                await loop.connect_accepted_socket(make_protocol, accepted)
            except OSError:
                await asyncio.sleep(_ACCEPT_AGAIN_SECONDS)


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
    proxied = socket_proxy.sockets if socket_proxy else set()
    capacity = Capacity(most_sockets, most_files, limits.address_connections, proxied.__len__)

    def make_socket(account: Account) -> asyncio.Protocol:
        answer_here = partial(WebSocket, services, sockets, capacity, handshake, account)
        if socket_proxy is None:
            return answer_here()
        return ProxiedSocket(socket_proxy, answer_here, capacity, account)

    def make_connection(**uvicorn_state: Any) -> asyncio.Protocol:
        return HttpConnection(port, **uvicorn_state)

    server = _Uvicorn(
        uvicorn.Config(
            app,
            http=cast(type[asyncio.Protocol], make_connection),
            ws=asyncio.Protocol,  # Allows upgrades. `HttpConnection` makes the socket.
            backlog=_BACKLOG,
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_CLOSING_SECONDS,
        )
    )
    port = Port(services, ClientAddresses(server.config.forwarded_allow_ips), capacity, make_socket)
    is_proactor = isinstance(asyncio.get_running_loop(), BaseProactorEventLoop)
    serving = asyncio.create_task(server.serve([] if is_proactor else [listening]))
    accepting_here = None
    if is_proactor:
        state = {"config": server.config, "server_state": server.server_state, "app_state": {}}
        accepting_here = asyncio.create_task(accept(listening, partial(make_connection, **state)))

    def stop_accepting() -> None:
        for accepting in server.servers if server.started else ():
            accepting.close()
        if accepting_here:
            accepting_here.cancel()

    try:
        yield stop_accepting
    finally:
        stop_accepting()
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
