"""A real server process, killed in the middle of a match."""

import asyncio
import random
import signal

import pytest

from fogline.engine import Plan
from fogline.protocol import PlanRejected, connect
from fogline.scripts.bots import BUILT_IN
from fogline.scripts.common.admin_client import Admin
from fogline.server import Replay
from tests.commands import ServerProcess

BOTS = ("champion", "farmer", "random")
TICKS = 60
SETTINGS = {
    "seed": "crash",
    "ticks": TICKS,
    "pacing": "lockstep",
    "tick_seconds": 120,
    "absent_seconds": 120,
    "min_players": len(BOTS),
    "starting_units": 4,
}


async def play(seat, acknowledged, on_tick):
    bot = BUILT_IN[seat["name"]]("crash")
    async with connect(seat["url"], seat["token"]) as connection:
        async for view in connection:
            on_tick(view.tick)
            plan = bot.act(view)
            try:
                await connection.submit(plan)
                acknowledged[view.tick, view.player] = plan
            except PlanRejected as rejection:
                # The ack died with the server, and the tick was over when the plan came again.
                assert rejection.error in ("TICK_MISMATCH", "COMMAND_WINDOW_CLOSED")  # noqa: PT017
        return connection.result


async def play_match(server, kill_after):
    """`kill_after` maps a tick to the seconds between its opening and a SIGKILL."""
    acknowledged, due = {}, asyncio.Queue()

    def on_tick(tick):
        if tick in kill_after:
            due.put_nowait(kill_after.pop(tick))

    async def kill_and_restart(times):
        for _ in range(times):
            await asyncio.sleep(await due.get())
            assert server.stop(signal.SIGKILL) == -signal.SIGKILL
            await asyncio.to_thread(server.start)

    async with Admin(server.url, server.admin_token) as admin:
        match = await admin.create(SETTINGS)
        seats = [await admin.register(match["id"], name) for name in BOTS]
    players = [play(seat, acknowledged, on_tick) for seat in seats]
    _, *results = await asyncio.gather(kill_and_restart(len(kill_after)), *players)
    async with Admin(server.url, server.admin_token) as admin:
        (server.folder / "replay").write_bytes(await admin.replay(match["id"]))
    return results, acknowledged


@pytest.mark.parametrize(
    "kills", [3, pytest.param(20, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])]
)
async def test_sigkill_loses_no_acknowledged_plan_and_changes_no_outcome(tmp_path, kills):
    rng = random.Random(kills)
    kill_after = {tick: rng.uniform(0, 0.008) for tick in rng.sample(range(1, TICKS), kills)}
    with ServerProcess(tmp_path, "--limit-checkpoint-ticks", 7) as server:
        [undisturbed, *_], _ = await play_match(server, {})
        results, acknowledged = await play_match(server, kill_after)
    assert results == [undisturbed] * len(BOTS)
    played = {(m.tick, name): m.plan(name) for m in Replay(tmp_path / "replay") for name in BOTS}
    assert acknowledged.items() <= played.items()
    assert sum(plan != Plan() for plan in acknowledged.values()) > TICKS
