from asyncio import sleep

import pytest

from fogline.protocol.codec import Close
from fogline.server.hosting.game_cursor import GameCursor
from tests.boards import piece, scenario
from tests.simulation import Simulation, simulated, slow_down

SIEGE = scenario(
    {
        "red": [piece(1, "CORE", (0, 0)), piece(2, "VANGUARD", (2, 0))],
        "blue": [piece(3, "CORE", (3, 0))],
    }
)


async def besiege(sim, **settings):
    """Red strikes blue's Core each tick, so the standings change and there is news."""
    await sim.duel(scenario=SIEGE, **settings)
    keep_striking(sim)


def keep_striking(sim):
    red = sim.connect("red")
    sweep = {
        "unit_actions": {
            piece(2, "VANGUARD", (2, 0))["id"]: {"type": "SWEEP", "direction": "RIGHT"}
        }
    }
    red.on_message = lambda message: message["type"] in ("snapshot", "diff") and red.submit(sweep)


def present(spectator):
    """The recap, and red's view with the standings, as the spectator gets them now."""
    spectator.say(type="look", player="red", recap=True)
    recap, frame = spectator.messages[-2:]
    return recap, frame | {"left_ms": None}


@pytest.mark.parametrize("seconds", [3.5, 4.5, 9.5, 14.5])
@simulated
async def test_a_first_spectator_who_comes_late_sees_what_an_early_one_does(seconds):
    seen = []
    for comes_early in True, False:
        sim = await Simulation(checkpoint_ticks=4).boot()
        await besiege(sim, spectator_delay=3)
        early = comes_early and sim.watch()
        await sleep(seconds)
        spectator = early or sim.watch()
        await sleep(0.1)
        assert spectator.tick == sim.match.world.tick - 3
        seen.append(present(spectator))
    assert seen[0] == seen[1]


@pytest.mark.parametrize("restarts", [False, True])
@simulated
async def test_the_standings_lag_while_nobody_watches(restarts):
    sim = await Simulation(checkpoint_ticks=2).boot()
    await besiege(sim, spectator_delay=3)
    await sleep(0.5)
    live = {}
    for tick in range(1, 12):
        if restarts and tick == 5:
            await sim.restart()
            keep_striking(sim)
            sim.connect("blue")
            await sleep(0.5)
        assert sim.match.world.tick == tick
        live[tick] = sim.runner.standings(sim.watch_token)
        assert sim.runner.standings(None) == live[max(1, tick - 3)]
        await sleep(1)
    assert live[2] != live[3] != live[4] != live[5]


@pytest.mark.parametrize("seconds_away", [1, 10])
@simulated
async def test_ticks_are_played_again_only_while_somebody_watches(monkeypatch, seconds_away):
    played = []
    slow_down(monkeypatch, GameCursor, "play", lambda _: played.append(1) or 0)
    sim = await Simulation(checkpoint_ticks=4).boot()
    await sim.duel(spectator_delay=2)
    await sleep(20.5)
    assert not played
    first = sim.watch()
    await sleep(2)
    first.hang_up()
    assert (list(first.frames_at), len(played)) == ([19, 20, 21], 4)
    await sleep(seconds_away)
    assert len(played) == 4
    second = sim.watch()
    await sleep(0.1)
    assert list(second.frames_at) == [21 + seconds_away]


@simulated
async def test_the_match_keeps_its_beat_while_the_view_is_rebuilt(monkeypatch):
    slow_down(monkeypatch, GameCursor, "play", lambda _: 0.05)
    sim = await Simulation().boot()
    red, _ = await sim.duel(spectator_delay=2)
    await sleep(80.5)
    public = sim.watch()
    await sleep(10)
    gaps = [red.frames_at[tick + 1] - red.frames_at[tick] for tick in range(80, 90)]
    assert max(gaps) < 1.6
    assert min(public.frames_at) > 81
    assert public.tick == red.tick - 2


@simulated
async def test_a_view_that_is_still_being_rebuilt_at_the_end_is_played_out(monkeypatch):
    slow_down(monkeypatch, GameCursor, "play", lambda _: 0.05)
    sim = await Simulation().boot()
    await sim.duel(ticks=80, spectator_delay=2)
    await sleep(79.5)
    public = sim.watch()
    await sleep(20)
    assert list(public.frames_at)[-3:] == [79, 80, 81]
    assert public.messages[-1]["type"] == "end"


@simulated
async def test_a_view_that_cannot_be_rebuilt_costs_only_its_spectators(monkeypatch):
    slow_down(monkeypatch, GameCursor, "play", lambda _: 1 / 0)
    sim = await Simulation().boot()
    red, _ = await sim.duel(ticks=8, spectator_delay=2)
    await sleep(5.5)
    public = sim.watch()
    await sleep(5)
    assert public.close_code == Close.SERVER_ERROR
    assert red.heard("end")[0]["reason"] == "COMPLETED"
