"""The one way out of a command bot's sandbox: a port in there that leads to its match's server."""

import asyncio
import ipaddress
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import urlsplit

from fogline.scripts.common.runtime import first_of

_PORT = 8750
_MOST_CONNECTIONS = 32
_CHUNK_BYTES = 2**16
# It runs in the sandbox, hands us a port of the sandbox's own network, and becomes the bot.
_LAUNCHER = f"""
import os, socket, sys
with socket.socket(fileno=int(sys.argv[1])) as outside:
    port = socket.create_server(("127.0.0.1", {_PORT}))
    socket.send_fds(outside, [b"."], [port.fileno()])
os.execv("/bin/sh", ["sh", "-c", 'exec "$@"', "sandbox", *sys.argv[2:]])
"""


def inside_host(url: str) -> str:
    """A server keeps its name in the sandbox, where it means loopback, since TLS checks it."""
    host = urlsplit(url).hostname or ""
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return host
    return "127.0.0.1"


def inside_url(url: str) -> str:
    return urlsplit(url)._replace(netloc=f"{inside_host(url)}:{_PORT}").geturl()


@asynccontextmanager
async def relay_to(url: str) -> AsyncIterator[tuple[list[str], int]]:
    """Yields the words to put before the bot's command, and a descriptor that they need."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        serving = asyncio.create_task(_serve(ours, url))
        try:
            yield [sys.executable, "-ISc", _LAUNCHER, str(theirs.fileno())], theirs.fileno()
        finally:
            serving.cancel()
            await asyncio.wait([serving])


async def _serve(launcher: socket.socket, url: str) -> None:
    loop, has_port = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(launcher, has_port.set)
    try:
        await has_port.wait()
    finally:
        loop.remove_reader(launcher)
    [descriptor] = socket.recv_fds(launcher, 1, 1)[1]
    places = asyncio.Semaphore(_MOST_CONNECTIONS)
    with socket.socket(fileno=descriptor) as port:
        port.setblocking(False)
        async with asyncio.TaskGroup() as connections:
            while await places.acquire():
                accepted, _ = await loop.sock_accept(port)
                relaying = connections.create_task(_relay(accepted, url))
                relaying.add_done_callback(lambda _: places.release())


async def _relay(accepted: socket.socket, url: str) -> None:
    server = urlsplit(url)
    port = server.port or (443 if server.scheme == "https" else 80)
    from_bot, to_bot = await asyncio.open_connection(sock=accepted)
    with closing(to_bot), suppress(OSError):
        from_server, to_server = await asyncio.open_connection(server.hostname, port)
        with closing(to_server):
            await first_of(_copy(from_bot, to_server), _copy(from_server, to_bot))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while (chunk := await reader.read(_CHUNK_BYTES)) and not writer.is_closing():
        writer.write(chunk)
        await writer.drain()
