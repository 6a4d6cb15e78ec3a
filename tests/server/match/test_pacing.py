import asyncio
from asyncio import sleep
from itertools import pairwise

import pytest

from fogline.server.match.state import Match
from tests.simulation import Simulation, now, settle, simulated, slow_down


def about(value):
    return pytest.approx(value, abs=0.005)


async def lockstep(**settings):
    sim = await Simulation().boot()
    return sim, *await sim.duel(**{"pacing": "lockstep", "tick_seconds": 60} | settings)


@simulated
async def test_slow_ticks_cause_no_drift(monkeypatch):
    slow_down(monkeypatch, Match, "resolve", lambda record: 0.6)
    red, _ = await (await Simulation().boot()).duel()
    await sleep(100.9)
    assert red.frames_at[101] == about(100.6)
    assert red.heard("diff")[-1]["left_ms"] == pytest.approx(400, abs=5)


@simulated
async def test_an_overrun_leaves_a_third_of_the_period_and_skips_no_tick(monkeypatch):
    slow_down(monkeypatch, Match, "resolve", lambda record: 10 if record.tick == 1 else 0)
    sim = await Simulation().boot()
    red, _ = await sim.duel(tick_seconds=3)
    await sleep(18)
    assert red.frames_at == about({1: 0, 2: 13, 3: 14, 4: 17})
    assert red.heard("diff")[0]["left_ms"] == pytest.approx(1000, abs=5)
    assert sim.metrics.registry.get_sample_value("fogline_tick_overruns_total") == 1


@simulated
async def test_matches_that_began_moments_apart_come_to_share_one_commit_per_tick():
    sim, reds = await Simulation().boot(), []
    for _ in range(4):
        reds.append((await sim.duel())[0])
        await sleep(0.01)
    await sleep(1.5)
    commits = []
    sim.fault = commits.append
    await sleep(3)
    assert [red.frames_at[2] - red.frames_at[1] for red in reds] == about([1] * 4)
    assert ([red.frames_at[5] for red in reds], len(commits)) == (about([4] * 4), 3)


@pytest.mark.parametrize("period", [0.02, 0.37, 1, 7.77, 600])
@simulated
async def test_sharing_deadlines_changes_one_period_a_little_and_the_others_not_at_all(period):
    await sleep(123.456)
    red, _ = await (await Simulation().boot()).duel(tick_seconds=period)
    await sleep(period * 6.5)
    first, second, *later = (b - a for a, b in pairwise(red.frames_at.values()))
    assert [first, *later] == pytest.approx([period] * 5, abs=0.002)
    assert second == pytest.approx(period, abs=min(0.05, period / 20) + 0.002)


@simulated
async def test_a_timer_that_fires_early_does_not_close_the_window_early():
    asyncio.get_running_loop().early_seconds = 0.2
    red, _ = await (await Simulation().boot()).duel()
    await sleep(4)
    assert all(tick - 1 <= red.frames_at[tick] < tick - 0.99 for tick in (2, 3, 4))


@simulated
async def test_a_plan_after_the_deadline_is_refused_even_if_the_timer_is_late():
    red, _ = await (await Simulation().boot()).duel()
    asyncio.get_running_loop().now += 1.01
    red.submit()
    assert [message["error"] for message in red.heard("rejected")] == ["COMMAND_WINDOW_CLOSED"]


@simulated
async def test_a_fixed_beat_does_not_hurry_for_final_plans():
    red, blue = await (await Simulation().boot()).duel()
    red.submit()
    blue.submit()
    await sleep(1.5)
    assert red.frames_at == about({1: 0, 2: 1})


@simulated
async def test_lockstep_resolves_with_the_last_final_plan():
    _, red, blue = await lockstep()
    red.submit()
    await sleep(5)
    blue.submit()
    await sleep(1)
    assert red.frames_at == about({1: 0, 2: 5})


@simulated
async def test_lockstep_waits_until_the_deadline_for_a_plan_that_is_not_final():
    _, red, blue = await lockstep()
    blue.submit()
    blue.submit(final=False)
    red.submit()
    await sleep(61)
    assert red.frames_at == about({1: 0, 2: 60})


@simulated
async def test_lockstep_waits_for_each_connected_source():
    sim, red, blue = await lockstep()
    manual = sim.connect("red", "MANUAL")
    red.submit()
    blue.submit()
    await sleep(5)
    manual.submit()
    await sleep(1)
    assert red.frames_at == about({1: 0, 2: 5})


@simulated
async def test_lockstep_waits_absent_seconds_for_a_player_who_left_and_then_no_more():
    _, red, blue = await lockstep(absent_seconds=7)
    blue.hang_up()
    red.submit()
    await sleep(8)
    red.submit()
    await sleep(1)
    assert red.frames_at == about({1: 0, 2: 7, 3: 8})


@simulated
async def test_a_source_stays_present_while_one_of_its_sockets_is_open():
    sim, red, blue = await lockstep(absent_seconds=1)
    sim.connect("blue")
    blue.hang_up()
    red.submit()
    await sleep(59)
    assert red.tick == 1


@simulated
async def test_grace_counts_from_the_last_final_plan():
    _, red, blue = await lockstep(grace_seconds=2)
    red.submit()
    blue.submit()
    await sleep(1.5)
    red.submit()
    await sleep(5)
    assert red.frames_at == about({1: 0, 2: 3.5})


@pytest.mark.parametrize("absent_seconds", [0, 10])
@simulated
async def test_lockstep_with_nobody_present_does_not_race_ahead(absent_seconds):
    sim, red, blue = await lockstep(absent_seconds=absent_seconds)
    watcher = sim.watch(sim.watch_token)
    red.hang_up()
    blue.hang_up()
    await sleep(130)
    assert watcher.frames_at == about({1: 0, 2: 60, 3: 120})


@pytest.mark.parametrize("pacing", ["deadline", "lockstep"])
@simulated
async def test_a_pause_takes_plans_passes_no_tick_and_ends_with_a_whole_window(pacing):
    sim = await Simulation().boot()
    red, _ = await sim.duel(pacing=pacing)
    await sleep(0.9)
    await sim.runner.pause()
    await sleep(50)
    red.submit()
    await settle()
    await sim.runner.resume()
    resumed_at = now()
    await sleep(2.5)
    assert len(red.heard("ack")) == 1
    assert red.frames_at == about({1: 0, 2: resumed_at + 1, 3: resumed_at + 2})
    assert [message["status"] for message in red.heard("status")[-2:]] == ["paused", "running"]
