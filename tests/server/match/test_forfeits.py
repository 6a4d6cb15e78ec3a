import asyncio
from asyncio import sleep

import pytest

from fogline.server import Replay
from fogline.server.replays.story import story_of
from tests.simulation import DUEL, Simulation, now, simulated

STRICT = {
    "pacing": "lockstep",
    "ticks": 50,
    "tick_seconds": 5,
    "forfeits": True,
    "absent_seconds": 20,
    "time_bank_seconds": 30,
    "time_increment_seconds": 0.5,
}


def answer_after(client, seconds):
    def on_message(message):
        if message["type"] in ("snapshot", "diff"):
            asyncio.get_running_loop().call_later(seconds, client.submit)

    client.on_message = on_message
    on_message({"type": "snapshot"})


async def ending(sim):
    while True:
        if result := await sim.result():
            return result.reason, result.forfeits
        await sleep(0.1)


@pytest.mark.parametrize(
    ("seconds", "expected", "ticks"),
    [
        (1.05, ("COMPLETED", {}), 50),
        (2.4, ("FORFEIT", {"blue": "OUT_OF_TIME"}), 15),
        (999, ("FORFEIT", {"blue": "OUT_OF_TIME"}), 6),
    ],
)
@simulated
async def test_a_player_forfeits_when_its_time_bank_is_empty(seconds, expected, ticks):
    sim = await Simulation().boot()
    red, blue = await sim.duel(**STRICT)
    answer_after(red, 0.4)
    answer_after(blue, seconds)
    assert await ending(sim) == expected
    assert red.heard("end")[0]["ticks"] == ticks


@simulated
async def test_a_silent_second_socket_uses_up_the_bank_too():
    sim = await Simulation().boot()
    for client in await sim.duel(**STRICT):
        answer_after(client, 0.1)
    sim.connect("blue", source="MANUAL")
    assert await ending(sim) == ("FORFEIT", {"blue": "OUT_OF_TIME"})


@simulated
async def test_a_no_show_forfeits():
    sim = await Simulation().boot()
    await sim.create("red", "blue", scenario=DUEL, **STRICT)
    sim.connect("red")
    assert await ending(sim) == ("FORFEIT", {"blue": "NO_SHOW"})
    assert now() == pytest.approx(20, abs=0.5)


@pytest.mark.parametrize(("ticks", "reason"), [(50, "FORFEIT"), (2, "COMPLETED")])
@simulated
async def test_a_leaver_forfeits_even_if_the_ticks_run_out_first(ticks, reason, tmp_path):
    sim = await Simulation().boot()
    red, blue = await sim.duel(**STRICT | {"ticks": ticks})
    answer_after(red, 0.1)
    blue.hang_up()
    assert await ending(sim) == (reason, {"blue": "LEFT"})
    (tmp_path / "match").write_bytes(await sim.replay())
    assert story_of(Replay(tmp_path / "match")).forfeits == ["blue"]


@simulated
async def test_neither_a_short_absence_nor_a_pause_nor_a_stall_is_a_forfeit():
    sim = await Simulation().boot()
    red, blue = await sim.duel(**STRICT)
    asyncio.get_running_loop().now += 100
    await sleep(0.5)
    blue.hang_up()
    await sleep(15)
    await sim.runner.pause()
    await sleep(100)
    await sim.runner.resume()
    for client in (red, sim.connect("blue")):
        answer_after(client, 0.1)
    assert await ending(sim) == ("COMPLETED", {})


@pytest.mark.parametrize("bank", [10, 30])
@simulated
async def test_players_who_are_cut_off_together_both_forfeit(bank):
    sim = await Simulation().boot()
    for client in await sim.duel(**STRICT | {"time_bank_seconds": bank}):
        client.hang_up()
        await sleep(2)
    assert await ending(sim) == ("FORFEIT", {"red": "LEFT", "blue": "LEFT"})


@pytest.mark.parametrize(
    ("comes_back", "expected"),
    [(False, ("INTERRUPTED", {})), (True, ("FORFEIT", {"blue": "LEFT"}))],
)
@simulated
async def test_a_player_whom_a_restart_lost_does_not_forfeit(comes_back, expected):
    sim = await Simulation().boot()
    await sim.duel(**STRICT)
    await sim.restart(down_seconds=100)
    answer_after(sim.connect("red"), 0.1)
    if comes_back:
        sim.connect("blue").hang_up()
    assert await ending(sim) == expected


@simulated
async def test_the_tick_that_a_restart_interrupted_costs_no_time():
    sim = await Simulation().boot()
    for client in await sim.duel(**STRICT | {"time_bank_seconds": 2}):
        answer_after(client, 0.1)
    await sleep(0.55)
    await sim.restart()
    answer_after(sim.connect("red"), 0.1)
    blue = sim.connect("blue")
    await sleep(24)
    answer_after(blue, 0.1)
    assert await ending(sim) == ("COMPLETED", {})


@pytest.mark.parametrize(
    ("plans_again", "expected"),
    [(False, ("INTERRUPTED", {})), (True, ("FORFEIT", {"blue": "OUT_OF_TIME"}))],
)
@simulated
async def test_a_socket_that_falls_silent_with_a_lost_node_does_not_forfeit(plans_again, expected):
    sim = await Simulation().boot()
    red, blue = await sim.duel(**STRICT)
    answer_after(red, 0.1)
    sim.runner.excuse_players()
    if plans_again:
        blue.submit()
    assert await ending(sim) == expected


@simulated
async def test_a_built_in_bot_that_fails_gives_nobody_a_win():
    sim = await Simulation().boot()
    await sim.create("red", **STRICT)
    await sim.runner.register_bot("farmer")
    sim.connect("red")
    assert await ending(sim) == ("INTERRUPTED", {})
