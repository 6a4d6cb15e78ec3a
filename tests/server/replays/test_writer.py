"""A `Game` against a server, and the way from each to a replay and back."""

import pickle
import subprocess
import sys
from random import Random

import pytest

from fogline.engine import Game
from fogline.engine.game import world_of
from fogline.engine.rulesets import RULESETS
from fogline.server import Replay, save_replay
from tests.boards import random_plans
from tests.simulation import DUEL, Simulation, settle, simulated

NAMES = ["red", "blue"]


def play_randomly(game, ticks):
    """Returns the checksum at the start of each tick, and after the last."""
    rng, checksums = Random(1), [game.checksum]
    for _ in range(ticks):
        assert game.step(random_plans(rng, world_of(game))) == {}
        checksums.append(game.checksum)
    return checksums


def saved(game, folder):
    save_replay(game, folder / "game.fogline")
    return Replay(folder / "game.fogline")


@pytest.mark.parametrize("rules", [*RULESETS, "scenario"])
@simulated
async def test_a_game_and_a_server_give_the_same_views_and_result(rules):
    settings = {"seed": 7, "ticks": 12}
    if rules == "scenario":
        settings["scenario"] = DUEL
        game = Game.from_scenario(**settings)
    else:
        settings |= {"rules": rules, "starting_units": 6}
        game = Game(NAMES, **settings)
    sim, rng = await Simulation().boot(), Random(0)
    await sim.create(*NAMES, pacing="lockstep", **settings)
    clients = {name: sim.connect(name) for name in NAMES}
    await settle()
    while not game.is_over:
        plans = random_plans(rng, world_of(game))
        for name, client in clients.items():
            assert client.views[game.tick] == game.view(name)
            client.submit(plans.get(name))
        game.step(plans)
        await settle()
    result = await sim.result()
    assert (result.checksum, result.standings) == (game.checksum, game.standings)


@pytest.mark.parametrize("rules", RULESETS)
def test_a_saved_game_verifies_and_branches_at_its_ticks(rules, tmp_path):
    game = Game(["a", "синий"], rules, seed=3, ticks=105, starting_units=2)
    checksums = play_randomly(game, 105)
    replay = saved(game, tmp_path)
    assert (replay.result.reason, replay.result.checksum) == ("COMPLETED", game.checksum)
    branches = {m.tick: m.game() for m in replay if m.tick in (1, 50, 106)}
    assert {t: g.checksum for t, g in branches.items()} == {t: checksums[t - 1] for t in branches}
    assert [branch.is_over for branch in branches.values()] == [False, False, True]


@pytest.mark.parametrize("ticks", [0, 3])
def test_an_unfinished_game_is_saved_as_stopped(ticks, tmp_path):
    game = Game.from_scenario(DUEL | {"tick": 9})
    checksums = play_randomly(game, ticks)
    replay = saved(game, tmp_path)
    assert (replay.result.reason, replay.result.ticks) == ("STOPPED", ticks)
    assert [moment.game().checksum for moment in replay] == checksums


def test_copies_are_saved_from_the_start_with_their_own_ticks(tmp_path):
    game = Game.from_scenario(DUEL)
    shared = play_randomly(game, 2)[:-1]
    for ticks, copy in enumerate([game.clone(), pickle.loads(pickle.dumps(game)), game], 1):
        own = play_randomly(copy, ticks)
        assert [moment.game().checksum for moment in saved(copy, tmp_path)] == shared + own


def test_a_forward_model_cannot_be_saved(tmp_path):
    with pytest.raises(ValueError, match="made from a view"):
        saved(Game.from_view(Game(NAMES).view("red")), tmp_path)
    assert list(tmp_path.iterdir()) == []


@simulated
async def test_a_branch_follows_its_match_through_a_late_join_and_can_be_saved(tmp_path):
    sim = await Simulation().boot()
    clients = await sim.duel(pacing="lockstep", ticks=3)
    for late in ("green", "gold", None):
        if late:
            await sim.register(late)
        for client in clients:
            client.submit(random_plans(Random(2), sim.match.world)[client.views[1].player])
        await settle()
    (tmp_path / "match.fogline").write_bytes(await sim.replay())
    branch = None
    for moment in Replay(tmp_path / "match.fogline"):
        if branch:
            assert [branch.view(n) for n in branch.players] == list(
                map(moment.view, branch.players)
            )
        branch = moment.game()
        assert list(branch.players) == moment.players
        if not branch.is_over:
            branch.step({name: moment.plan(name) for name in moment.players})
            ticks = [again.tick for again in saved(branch, tmp_path)]
            assert ticks == [moment.tick, moment.tick + 1]
    assert (len(branch.players), branch.checksum) == (4, (await sim.result()).checksum)


def test_reading_a_replay_loads_no_web_server(tmp_path):
    saved(Game(NAMES), tmp_path)
    program = (
        "import sys; from fogline.server import Replay; list(Replay(sys.argv[1]));"
        "print(sorted({'starlette', 'uvicorn', 'fogline.server.app'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", program, tmp_path / "game.fogline"]
    assert subprocess.check_output(command, text=True) == "[]\n"


@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_a_replay_of_objects_far_apart_needs_no_trust(rules, tmp_path):
    objects = [{"type": "WORKER", "position": (100 * n + 31, 0)} for n in range(700)]
    objects[0]["type"] = "CORE"
    game = Game.from_scenario({"rules": rules, "players": {"red": {"objects": objects}}})
    step = {"type": "MOVE", "direction": "UP"}
    assert not game.step({"red": {"unit_actions": {u.id: step for u in game.view("red").units}}})
    save_replay(game, tmp_path / "far.fogline")
    *_, last = Replay(tmp_path / "far.fogline")
    assert last.game().checksum == game.checksum
