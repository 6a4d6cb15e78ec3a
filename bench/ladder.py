"""How many matches a ladder plays, and what each costs its server."""

import asyncio
import time
from collections.abc import Iterator

from bench.sections import Row
from fogline.protocol import MatchResult, enter
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure, first_of, run
from fogline.scripts.ladder.playing import play_matches
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import BotSpec
from fogline.scripts.swarm.server_under_test import own_server, read_metrics

_NAME = "bench"


def ladder() -> Iterator[Row]:
    """A ladder with the default settings, on which every entrant plays `farmer`"""
    yield (
        *("Entrants", "Matches per hour", "Server CPU ms per match", "against 20 entrants"),
        *("Server CPU", "Bots' CPU", "Peak MB", "Forfeits and void"),
    )
    few, many = (run(_measure(entrants, matches=120)) for entrants in (20, 200))
    for entrants, (per_hour, cpu_ms, *others) in (20, few), (200, many):
        yield entrants, round(per_hour), cpu_ms, cpu_ms / few[1], *others


async def _measure(entrants: int, matches: int) -> tuple[float, float, str, str, int, int]:
    results: asyncio.Queue[MatchResult] = asyncio.Queue()
    samples: list[tuple[float, float, float]] = []
    spoiled = set()

    async def sample_after(admin: Admin, count: int) -> None:
        for _ in range(2 * count):  # Both seats report each match.
            result = await results.get()
            if result.forfeits or result.outcome == "void":
                spoiled.add(result.match)
        server_cpu = (await read_metrics(admin))["process_cpu_seconds_total"]
        samples.append((time.monotonic(), server_cpu, time.process_time()))

    async def sample(admin: Admin, at_once: int) -> None:
        await sample_after(admin, at_once)  # The first matches overlap with connecting.
        await sample_after(admin, matches)
        online = sum(row["online"] for row in (await admin.ladder("GET", _NAME))["ranking"])
        if online != entrants:
            raise Failure(f"only {online} of {entrants} entrants are connected")

    async with own_server() as admin:
        created = await admin.ladder("POST", body={"name": _NAME, "matches_per_hour": None})
        signed_up = [
            await admin.ladder("POST", _NAME, "entrants", body={"name": f"entrant_{number}"})
            for number in range(entrants)
        ]
        playing = (_play(each, results) for each in signed_up)
        await first_of(sample(admin, created["max_matches"]), *playing)
        peak_mb = round((await read_metrics(admin))["fogline_peak_memory_bytes"] / 2**20)
    seconds, server_cpu, bots_cpu = (end - start for start, end in zip(*samples, strict=True))
    shares = f"{server_cpu / seconds:.0%}", f"{bots_cpu / seconds:.0%}"
    return 3600 * matches / seconds, 1000 * server_cpu / matches, *shares, peak_mb, len(spoiled)


async def _play(signed_up: dict[str, str], results: asyncio.Queue[MatchResult]) -> None:
    spec = BotSpec(signed_up["name"], "farmer", seed=signed_up["name"])
    async with enter(signed_up["url"], signed_up["token"]) as entrant:
        async for _, result in play_matches(spec, ProcessOptions(), entrant):
            results.put_nowait(result)
