"""What an honest player gets while others at its address abuse the server."""

import asyncio
import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from websockets.exceptions import WebSocketException

from bench.abusers import LOADS, REPLAY_TICKS, Target, greet, receive, send
from bench.sections import Row
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure, run
from fogline.scripts.swarm.server_under_test import own_server, read_metrics

_TICK_SECONDS, _TICKS, _LISTED_MATCHES, _REPLAY_PLAYERS = 0.1, 60, 200, 8
_LONGEST_ABUSE_SECONDS = 60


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
