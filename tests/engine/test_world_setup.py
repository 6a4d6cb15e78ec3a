from dataclasses import replace
from itertools import pairwise, product

import pytest

from fogline.engine.model.serialization import event_rows, restore, state_rows
from fogline.engine.rulesets import CLASSIC
from fogline.engine.scenarios.schema import scenario_from
from fogline.engine.terrain.ground import OBSTACLE
from fogline.engine.world_setup import WorldSetup
from tests.boards import board, piece, play, scenario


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


FAR_APART = [[100 * n, 0] for n in range(8)]
FLEET = [piece(n + 1, "WORKER" if n else "CORE", at) for n, at in enumerate(FAR_APART)]
ELSEWHERE = [[x, 300] for x, _ in FAR_APART]
SPREAD_OUT = {
    "classic": {},
    "modern": {"piles": [{"position": at, "amount": 1} for at in ELSEWHERE]},
    "frontier": {"players": {"red": {"objects": FLEET, "explored": ELSEWHERE}}},
}


def most_chunks_in_a_step(world, steps):
    counts = [0, *(len(world.terrain.made_chunks()) for _ in steps)]
    return max(b - a for a, b in pairwise([*counts, len(world.terrain.made_chunks())]))


@pytest.mark.parametrize("rules", SPREAD_OUT)
def test_building_and_restoring_yield_as_they_generate_and_leave_nothing_to_the_first_tick(rules):
    data = {"rules": rules, "players": {"red": {"objects": FLEET}}} | SPREAD_OUT[rules]
    setup = WorldSetup.of_scenario(scenario_from(data))
    built, restored = setup.empty_world(), setup.empty_world()
    assert most_chunks_in_a_step(built, setup.populate(built, [])) <= 2
    rows = list(state_rows(built)), list(event_rows(built))
    assert most_chunks_in_a_step(restored, restore(restored, *rows)) <= 2
    for world in (built, restored):
        made = world.terrain.made_chunks()
        play(world)
        assert world.terrain.made_chunks() == made
