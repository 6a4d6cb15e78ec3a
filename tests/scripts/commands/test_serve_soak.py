"""A world without end, on a real server process."""

import asyncio
import re

import httpx
import pytest

from fogline.engine import Plan
from fogline.protocol import connect, watch
from fogline.scripts.common.admin_client import Admin
from tests.commands import ServerProcess

WARM, LAST = 5_000, 20_000
HEADINGS = {"north": "UP", "east": "RIGHT", "south": "DOWN", "west": "LEFT"}
SETTINGS = {
    "seed": "soak",
    "ticks": 0,
    "pacing": "lockstep",
    "tick_seconds": 60,
    "min_players": len(HEADINGS),
    "starting_units": 10,
    "spectator_delay": 5,
    "keep_ticks": 200,
}


def footprint(server):
    metrics = httpx.get(f"{server.url}/metrics", trust_env=False).text
    memory = float(re.search(r"^process_resident_memory_bytes (.+)", metrics, re.MULTILINE)[1])
    return memory, (server.folder / "fogline.db").stat().st_size


async def walk_outwards(seat, on_tick):
    """For ever onwards, into new terrain, with a second connection now and then."""
    heading = HEADINGS[seat["name"]]
    directions = list(HEADINGS.values())
    async with connect(seat["url"], seat["token"]) as connection:
        async for view in connection:
            if view.tick % 100 == 0:
                async with connect(seat["url"], seat["token"]):
                    pass
            plan = Plan()
            for number, unit in enumerate(view.units):
                roll = hash((view.tick, number)) % 7
                plan.move(unit, directions[roll] if roll < len(directions) else heading)
            await connection.submit(plan)
            on_tick(view)
            if view.tick == LAST:
                break
    return view


@pytest.mark.soak
@pytest.mark.timeout(3600)
async def test_memory_and_disk_stay_steady(tmp_path):
    with ServerProcess(tmp_path) as server:
        async with Admin(server.url, server.admin_token) as admin:
            match = await admin.create(SETTINGS)
            seats = [await admin.register(match["id"], name) for name in HEADINGS]
        sizes = {}

        def measure(view):
            if view.tick in (WARM, LAST):
                sizes[view.tick] = footprint(server)

        async with watch(match["watch_url"]):
            views = await asyncio.gather(*(walk_outwards(seat, measure) for seat in seats))
    print(f"memory and disk by tick: {sizes}")
    assert [len(view.units) for view in views] == [10] * len(HEADINGS)
    assert max(abs(x) + abs(y) for view in views for x, y in [view.units[0].position]) > 2000
    (memory_then, disk_then), (memory_now, disk_now) = sizes[WARM], sizes[LAST]
    assert memory_now < 1.05 * memory_then
    assert disk_now < 1.25 * disk_then
