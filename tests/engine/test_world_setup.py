from dataclasses import replace
from itertools import product

import pytest

from fogline.engine.rulesets import CLASSIC
from fogline.engine.scenarios.schema import scenario_from
from fogline.engine.terrain.ground import OBSTACLE
from fogline.engine.world_setup import WorldSetup
from tests.boards import board, play, scenario


@pytest.mark.parametrize("seed", [0, 7])
def test_a_scenarios_numeric_seed_is_read_as_its_digits(seed):
    worlds = board({}, seed=seed), WorldSetup(CLASSIC, str(seed)).new_world()
    for world in worlds:
        world.admit("red")
    assert play(worlds[0]) == play(worlds[1])


def test_named_cells_replace_generated_terrain():
    cells = list(product(range(-6, 6), repeat=2))
    named = [list(cell) for cell in cells]
    rock = board({}, seed="s", obstacles=named).terrain
    ore = board({}, seed="s", resources=named).terrain
    assert all(rock.ground(cell) == OBSTACLE and not rock.has_resource(cell) for cell in cells)
    assert all(ore.ground(cell) != OBSTACLE and ore.has_resource(cell) for cell in cells)


def test_initial_players_whom_a_scenario_does_not_name_join_late():
    setup = replace(WorldSetup(CLASSIC, "s"), scenario=scenario_from(scenario({"red": []})))
    world = setup.new_world(["blue", "red"])
    assert {n: p.respawn_at_tick for n, p in world.players.items()} == {"red": None, "blue": 1}
