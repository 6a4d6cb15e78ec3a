"""What an honest player gets while others at its address abuse the server."""

import asyncio
import json
import multiprocessing
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from bench.sections import Row
from fogline.protocol.codec import VERSION
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure, run
from fogline.scripts.swarm.server_under_test import own_server, read_metrics

_TICK_SECONDS, _TICKS, _LISTED_MATCHES, _REPLAY_PLAYERS = 0.1, 60, 200, 8
_LONGEST_ABUSE_SECONDS = 60
REPLAY_TICKS = 300


@dataclass(frozen=True)
class Target:
    port: int
    finished_match: str
    paused_match: str
    token: str
    """The token of a player in the paused match."""

    def socket(self, match_id: str, role: str) -> connect:
        url = f"ws://127.0.0.1:{self.port}/matches/{match_id}/{role}"
        return connect(url, proxy=None, compression=None, max_size=None, close_timeout=0.1)

    async def request(self, line: str, *headers: str, body: bytes = b"") -> None:
        head = "\r\n".join([f"{line} HTTP/1.1", "Host: x", "Connection: close", *headers, "", ""])
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        with closing(writer):
            writer.write(head.encode() + body)
            await reader.read()


def abuse() -> Iterator[Row]:
    """A match at 0.1 s a tick, beside abusers at the same address"""
    yield "Load", "Clients", "Plans acknowledged", "Peak memory growth MB", "Server CPU"
    for name, (clients, _) in LOADS.items():
        yield name, clients, *run(_measure(name))


async def _measure(load: str) -> Row:
    async with own_server() as admin:
        target = await _prepare(admin, has_many_matches=load.startswith("Listings"))
        before = await read_metrics(admin)
        context, loop = multiprocessing.get_context("spawn"), asyncio.get_running_loop()
        has_begun = context.Event()
        abusers = context.Process(target=_abuse, args=(load, target, has_begun.set), daemon=True)
        abusers.start()
        try:
            if not await asyncio.to_thread(has_begun.wait, _LONGEST_ABUSE_SECONDS):
                raise Failure("the abusers did not start")
            began = loop.time()
            acknowledged = await _play(admin, target)
            after, seconds = await read_metrics(admin), loop.time() - began
        finally:
            abusers.kill()
    grown = after["fogline_peak_memory_bytes"] - before["process_resident_memory_bytes"]
    cpu = after["process_cpu_seconds_total"] - before["process_cpu_seconds_total"]
    return f"{acknowledged:.0%}", round(grown / 2**20), f"{cpu / seconds:.0%}"


async def _prepare(admin: Admin, has_many_matches: bool) -> Target:
    for _ in range(_LISTED_MATCHES if has_many_matches else 0):
        await _start_match(admin, 1, ticks=1, tick_seconds=0.001)
    finished, _ = await _start_match(admin, _REPLAY_PLAYERS, ticks=REPLAY_TICKS, tick_seconds=0.001)
    paused, token = await _start_match(admin, 1, ticks=0, spectator_delay=0)
    await admin.control(paused, "pause")
    while (await admin.summary(finished))["status"] != "finished":  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    return Target(urlsplit(admin.url).port or 0, finished, paused, token)


async def _start_match(admin: Admin, players: int, **settings: float) -> tuple[str, str]:
    """Returns its id, and a player's token."""
    match_id = (await admin.create(settings | {"min_players": players}))["id"]
    seats = [await admin.register(match_id, f"player_{n}") for n in range(players)]
    await admin.control(match_id, "start")
    return match_id, seats[0]["token"]


async def _play(admin: Admin, target: Target) -> float:
    """The share of plans acknowledged, of those that were due by the clock."""
    match_id, token = await _start_match(admin, 1, ticks=0, tick_seconds=_TICK_SECONDS)
    acknowledged = 0
    async with target.socket(match_id, "play") as socket:
        await greet(socket, token)
        last_tick = (await receive(socket, "diff"))["tick"] + _TICKS
        with suppress(TimeoutError):
            async with asyncio.timeout((_TICKS + 0.5) * _TICK_SECONDS):
                while True:
                    message = await receive(socket, "diff", "ack")
                    if message["type"] == "ack":
                        acknowledged += 1
                    elif message["tick"] <= last_tick:
                        await send(socket, "plan", tick=message["tick"])
    return acknowledged / _TICKS


def _abuse(load: str, target: Target, on_start: Callable[[], None]) -> None:
    clients, attempt = LOADS[load]

    async def keep_trying() -> None:
        while True:
            try:
                await attempt(target)
            except (OSError, WebSocketException):
                await asyncio.sleep(0.1)

    async def all_clients() -> None:
        async with asyncio.timeout(_LONGEST_ABUSE_SECONDS):
            await asyncio.gather(*(keep_trying() for _ in range(clients)))

    on_start()
    run(all_clients())


async def send(socket: ClientConnection, message_type: str, **fields: Any) -> None:
    await socket.send(json.dumps({"type": message_type, **fields}))


async def receive(socket: ClientConnection, *types: str) -> Any:
    while (message := json.loads(await socket.recv()))["type"] not in types:
        pass
    return message


async def greet(socket: ClientConnection, token: str | None = None) -> None:
    await send(socket, "hello", version=VERSION, token=token)
    await receive(socket, "welcome")


# The abusers ask too much of the benchmark's own server. Each function is one attempt.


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
