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
        (2.4, ("FORFEIT", {"blue": "OUT_OF_TIME"}), 16),
        (999, ("FORFEIT", {"blue": "HUNG"}), 3),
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
    assert [(row.rank, row.name) for row in (await sim.result()).standings] == [
        (1, "red"),
        (2, "blue"),
    ]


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
    answer_after(red, 0.1)
    blue.hang_up()
    await sleep(15)
    await sim.runner.pause()
    await sleep(100)
    await sim.runner.resume()
    answer_after(sim.connect("blue"), 0.1)
    assert await ending(sim) == ("COMPLETED", {})


@pytest.mark.parametrize("bank", [10, 30])
@simulated
async def test_players_who_are_cut_off_together_both_forfeit(bank):
    sim = await Simulation().boot()
    for client in await sim.duel(**STRICT | {"time_bank_seconds": bank}):
        client.hang_up()
        await sleep(2)
    assert await ending(sim) == ("FORFEIT", {"red": "LEFT", "blue": "LEFT"})
    assert (await sim.result()).void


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


@pytest.mark.parametrize("crashes", [False, True])
@simulated
async def test_a_bot_that_is_back_after_a_restart_but_cannot_plan_does_not_forfeit(crashes):
    sim = await Simulation().boot()
    await sim.duel(**STRICT)
    await sim.restart()
    answer_after(sim.connect("red"), 0.1)
    blue = sim.connect("blue")
    if crashes:
        blue.hang_up()
        sim.runner.report_crash("blue")
    assert await ending(sim) == ("INTERRUPTED", {})


@simulated
async def test_the_tick_that_a_restart_interrupted_costs_no_time():
    sim = await Simulation().boot()
    for client in await sim.duel(**STRICT | {"time_bank_seconds": 2}):
        answer_after(client, 0.1)
    await sleep(0.55)
    await sim.restart()
    answer_after(sim.connect("red"), 0.1)
    blue = sim.connect("blue")
    await sleep(4.5)
    answer_after(blue, 0.1)
    assert await ending(sim) == ("COMPLETED", {})


@pytest.mark.parametrize(
    ("plans_again", "expected"),
    [(False, ("INTERRUPTED", {})), (True, ("FORFEIT", {"blue": "HUNG"}))],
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
    await sim.runner.access.register_bot("farmer")
    sim.connect("red")
    assert await ending(sim) == ("INTERRUPTED", {})


async def three_seats(sim, **settings):
    await sim.create("red", "blue", "green", **STRICT | {"ticks": 20} | settings)
    clients = [sim.connect(name) for name in ("red", "blue", "green")]
    await sleep(0.01)
    return clients


@pytest.mark.parametrize("restarts", [False, True])
@simulated
async def test_with_three_seats_the_others_play_on_and_do_not_wait(restarts, tmp_path):
    sim = await Simulation().boot()
    red, blue, green = await three_seats(sim)
    for client in blue, green:
        answer_after(client, 0.1)
    await sleep(15.5)
    assert red.heard("status")[-1] == {"type": "status", "status": "forfeited", "reason": "HUNG"}
    if restarts:
        await sim.restart()
        for name in "blue", "green":
            answer_after(sim.connect(name), 0.1)
        red = sim.connect("red")
    red.say(type="plan", tick=sim.match.world.tick)
    assert await ending(sim) == ("COMPLETED", {"red": "HUNG"})
    assert now() < 18
    assert "forfeited" in red.heard("rejected")[0]["message"]
    assert max(red.frames_at, default=0) <= 3
    result = await sim.result()
    assert [(r.rank, r.name) for r in result.standings] == [(1, "blue"), (1, "green"), (3, "red")]
    (tmp_path / "match").write_bytes(await sim.replay())
    replay = Replay(tmp_path / "match")
    assert [m.missed("red").reason for m in replay if m.tick < 5] == ["LATE"] * 2 + ["HUNG"] * 2
    assert replay.result == result


@simulated
async def test_a_brief_absence_is_no_forfeit_because_a_third_player_has_left():
    sim = await Simulation().boot()
    red, blue, green = await three_seats(sim)
    red.hang_up()
    for client in blue, green:
        answer_after(client, 0.1)
    await sleep(19)
    blue.hang_up()
    await sleep(2)
    answer_after(sim.connect("blue"), 0.1)
    assert await ending(sim) == ("COMPLETED", {"red": "LEFT"})


@pytest.mark.parametrize("pacing", ["lockstep", "deadline"])
@simulated
async def test_a_crash_ends_a_duel_once_the_rival_has_planned(pacing):
    sim = await Simulation().boot()
    red, blue = await sim.duel(**STRICT | {"pacing": pacing})
    answer_after(red, 1)
    blue.hang_up()
    sim.runner.report_crash("blue")
    assert await ending(sim) == ("FORFEIT", {"blue": "CRASHED"})
    assert now() == pytest.approx(1, abs=0.2)


@simulated
async def test_without_forfeits_a_crash_is_only_the_reason_for_missed_ticks(tmp_path):
    sim = await Simulation().boot()
    _, blue = await sim.duel(ticks=3)
    blue.hang_up()
    sim.runner.report_crash("blue")
    await sleep(1.5)
    await sim.restart()
    sim.connect("blue")
    assert await ending(sim) == ("COMPLETED", {})
    (tmp_path / "match").write_bytes(await sim.replay())
    missed = [moment.missed("blue") for moment in Replay(tmp_path / "match")]
    assert [why.reason for why in missed[:-1]] == ["CRASHED", "LATE", "LATE"]


@simulated
async def test_a_player_is_told_the_lesser_of_the_deadline_and_its_bank():
    sim = await Simulation().boot()
    red, blue = await sim.duel(**STRICT | {"time_bank_seconds": 6})
    answer_after(red, 0.1)
    answer_after(blue, 2)
    await sleep(4.5)
    assert [f["left_ms"] for f in red.heard("snapshot", "diff")] == pytest.approx(
        [5000] * 3, abs=20
    )
    told = [frame["left_ms"] for frame in blue.heard("snapshot", "diff")]
    assert told == pytest.approx([5000, 5000, 3500], abs=20)
    await sim.runner.pause()
    await sim.runner.resume()
    assert blue.heard("status")[-1]["left_ms"] == pytest.approx(3000, abs=20)
    assert red.heard("status")[-1]["left_ms"] == pytest.approx(5000, abs=20)


@simulated
async def test_a_restart_does_not_refill_a_bank():
    sim = await Simulation().boot()
    for client in await sim.duel(**STRICT | {"time_bank_seconds": 6}):
        answer_after(client, 2)
    await sleep(4.5)
    await sim.restart()
    assert sim.connect("blue").heard("snapshot")[0]["left_ms"] == pytest.approx(3500, abs=20)


@simulated
async def test_a_reopened_tick_lasts_one_window_from_the_last_return():
    sim = await Simulation().boot()
    await sim.duel(**STRICT)
    await sim.restart()
    red = sim.connect("red")
    await sleep(3)
    sim.connect("blue")
    await sleep(6)
    assert red.heard("snapshot")[0]["left_ms"] <= 5000
    assert red.frames_at[2] == pytest.approx(8, abs=0.1)


@simulated
async def test_a_player_who_has_forfeited_cannot_make_the_match_void():
    sim = await Simulation().boot()
    red, *others = await three_seats(sim)
    red.hang_up()
    sim.runner.report_crash("red")
    for client in others:
        answer_after(client, 0.1)
    await sleep(0.55)
    sim.runner.excuse_players()
    sim.runner.report_crash("red")
    assert await ending(sim) == ("COMPLETED", {"red": "CRASHED"})


@simulated
async def test_a_crash_of_a_second_bot_does_not_end_the_match_of_one_that_plays():
    sim = await Simulation().boot()
    red, blue = await sim.duel(**STRICT)
    for client in red, blue:
        answer_after(client, 0.1)
    sim.runner.report_crash("blue")
    await sleep(1)
    blue.hang_up()
    await sleep(1)
    answer_after(sim.connect("blue"), 0.1)
    assert await ending(sim) == ("COMPLETED", {})


@simulated
async def test_a_restart_does_not_make_a_forfeit_of_a_second_bots_crash():
    sim = await Simulation().boot()
    red, _ = await sim.duel(**STRICT)
    answer_after(red, 0.1)
    sim.runner.report_crash("blue")
    await sleep(5.5)  # Blue is still connected, and is only late for the first tick.
    await sim.restart()
    for name in "red", "blue":
        answer_after(sim.connect(name), 0.1)
    assert await ending(sim) == ("COMPLETED", {})
