import random

import pytest

from fogline.engine.geometry.grid import HEX, ORIGIN, disc
from fogline.engine.model.explored import explored_since
from fogline.engine.rulesets import FRONTIER
from fogline.engine.terrain.ground import GROUNDS, Ground
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.world_setup import WorldSetup
from tests.boards import (
    act,
    board,
    crowded_world,
    ground,
    hex_board,
    move_to,
    piece,
    plan,
    play,
    random_plans,
)

WORKER = {"red": [piece(1, "WORKER", (0, 0))]}


def known(view):
    return set(explored_since({}, view.explored))


def around(*cells):
    return {(q + dq, r + dr) for q, r in cells for dq, dr in disc(HEX, 3)}


def test_initial_players_and_late_joiners_have_explored_what_they_see():
    world = WorldSetup(FRONTIER, "s", 3).new_world(["red"])
    initial = ViewBuilder(world).view(world.players["red"])
    world.admit("late")
    for view in (initial, play(world)["late"]):
        assert view.core
        assert known(view) == set(view.newly_explored) == view.visible


def test_cells_seen_on_the_way_are_explored_and_reach_the_next_state():
    world = hex_board(WORKER, explored=[], terrain=[ground((3, 1), "DESERT", "HILLS")])
    view = play(world, {"red": plan({1: move_to((0, 3))})})["red"]
    assert set(view.newly_explored) == around((0, 1), (0, 2), (0, 3)) - around(ORIGIN)
    assert (3, 1) in view.newly_explored
    assert view.ground((3, 1)) == Ground("DESERT", ("HILLS",), 3)
    [cells] = [item["cells"] for item in view.as_state()["objects"] if item["kind"] == "TERRAIN"]
    assert ground((3, 1), "DESERT", "HILLS") in cells
    assert [tuple(c["position"]) for c in cells] == sorted(view.visible | {*view.newly_explored})
    assert play(world)["red"].newly_explored == ()


def test_a_view_keeps_what_was_explored_when_it_was_made():
    world = hex_board(WORKER, explored=[])
    before = play(world)["red"]
    after = play(world, {"red": plan({1: act("MOVE", direction="DOWN")})})["red"]
    assert (before.ground((0, 4)), after.ground((0, 4)).base) == (None, "GRASSLAND")


def test_nothing_beyond_the_map_is_explored():
    world = hex_board({"red": [piece(1, "CORE", (2, 0))]}, explored=[], map_radius=3)
    assert known(play(world)["red"]) == set(disc(HEX, 3))


def test_classic_keeps_no_explored_ground():
    assert play(board(WORKER))["red"].explored == {}


@pytest.mark.parametrize("seed", range(8))
def test_what_is_explored_is_true_covers_the_sight_and_grows_by_what_is_new(seed):
    rng = random.Random(seed)
    world = crowded_world(rng, FRONTIER)
    before = known(play(world)["red"])
    for _ in range(6):
        view = play(world, random_plans(rng, world))["red"]
        assert view.visible | before <= known(view)
        assert sorted(known(view) - before) == list(view.newly_explored)
        before = known(view)
        assert all(view.ground(cell) == GROUNDS[world.terrain.ground(cell)] for cell in before)
