"""Clients that ask too much of the benchmark's own server. Each function is one attempt."""

import asyncio
import json
import random
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from websockets.asyncio.client import ClientConnection, connect

from fogline.protocol.codec import VERSION

REPLAY_TICKS = 300


@dataclass(frozen=True)
class Target:
    port: int
    finished_match: str
    paused_match: str
    token: str
    """Of a player in the paused match."""

    def socket(self, match_id: str, role: str) -> connect:
        url = f"ws://127.0.0.1:{self.port}/matches/{match_id}/{role}"
        return connect(url, proxy=None, compression=None, max_size=None, close_timeout=0.1)

    async def request(self, line: str, *headers: str, body: bytes = b"") -> None:
        head = "\r\n".join([f"{line} HTTP/1.1", "Host: x", "Connection: close", *headers, "", ""])
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        with closing(writer):
            writer.write(head.encode() + body)
            await reader.read()


async def send(socket: ClientConnection, message_type: str, **fields: Any) -> None:
    await socket.send(json.dumps({"type": message_type, **fields}))


async def receive(socket: ClientConnection, *types: str) -> Any:
    while (message := json.loads(await socket.recv()))["type"] not in types:
        pass
    return message


async def greet(socket: ClientConnection, token: str | None = None) -> None:
    await send(socket, "hello", version=VERSION, token=token)
    await receive(socket, "welcome")


async def _nested_body(target: Target) -> None:
    body = (f'{{"{"k" * 58}":' * 400 + "[" + ",".join(["[]"] * 8000) + "]" + "}" * 400).encode()
    await target.request(
        "POST /api/v1/game/commands",
        f"Authorization: Bearer {target.token}",
        "Content-Type: application/json",
        "Idempotency-Key: 12345678",
        f"Content-Length: {len(body)}",
        body=body,
    )


async def _chunked_body(target: Target) -> None:
    body = b"1\r\nx\r\n" * 200_000
    await target.request("POST /api/matches", "Transfer-Encoding: chunked", body=body)


async def _large_frame(target: Target) -> None:
    async with target.socket(target.finished_match, "replay") as socket:
        await greet(socket)
        await socket.send("[" + "{}," * 87_000 + "{}]")
        await socket.wait_closed()


async def _players_large_frames(target: Target) -> None:
    frame = ("[" + "{}," * 10_000 + "{}]").ljust(260_000)
    async with target.socket(target.paused_match, "play") as socket:
        await greet(socket, target.token)
        while True:
            await socket.send(frame)
            await receive(socket, "rejected")


async def _listing(target: Target) -> None:
    await target.request("GET /api/matches?limit=200")


async def _download(target: Target) -> None:
    await target.request(f"GET /api/matches/{target.finished_match}/replay")


async def _seeks(target: Target) -> None:
    async with target.socket(target.finished_match, "replay") as socket:
        await greet(socket)
        while True:
            await send(socket, "seek", tick=random.randint(1, REPLAY_TICKS))
            await receive(socket, "plans")


async def _looks(target: Target) -> None:
    async with target.socket(target.paused_match, "watch") as socket:
        await greet(socket)
        while True:
            x = random.randrange(10**7)
            await send(socket, "look", region=[x, 1, x + 255, 256])
            await receive(socket, "snapshot", "rejected")
            await asyncio.sleep(0.1)


async def _idle_replay(target: Target) -> None:
    async with target.socket(target.finished_match, "replay") as socket:
        await greet(socket)
        await receive(socket, "end")


LOADS: dict[str, tuple[int, Callable[[Target], Awaitable[None]]]] = {
    "Nested gateway bodies": (4, _nested_body),
    "Bodies in 1-byte chunks": (4, _chunked_body),
    "Large frames, on replay sockets": (8, _large_frame),
    "Large frames, from a player": (8, _players_large_frames),
    "Listings of 200 matches": (100, _listing),
    "Replay downloads": (100, _download),
    "Replay seeks": (64, _seeks),
    "Looks in a paused match": (10, _looks),
    "Idle replay sockets": (100, _idle_replay),
}
"""How many clients there are, and what each does again and again."""
