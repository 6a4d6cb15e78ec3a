from collections import Counter
from itertools import combinations

import pytest

from fogline.engine.geometry.grid import ORIGIN, SQUARE, disc
from fogline.engine.rulesets import CLASSIC
from fogline.engine.terrain.ground import EMPTY
from fogline.engine.world_setup import WorldSetup
from tests.boards import play


def founded(count, seed="seed", starting_units=1):
    return WorldSetup(CLASSIC, seed, starting_units).new_world([f"p{n}" for n in range(count)])


def legal_sites(world):
    sites = [player.core.position for player in world.players.values()]
    for site in sites:
        assert world.terrain.ground(site) == EMPTY
        assert not world.terrain.has_resource(site)
        assert sum(world.terrain.ground(near) == EMPTY for near in SQUARE.neighbours(site)) >= 2
    return sites


def gaps_to_earlier(sites):
    return {min(SQUARE.distance(sites[n], s) for s in sites[:n]) for n in range(1, len(sites))}


@pytest.mark.parametrize("count", range(1, 17))
def test_initial_players_stand_on_a_ring_and_twenty_apart(count):
    sites = legal_sites(founded(count, seed=str(count)))
    reaches = [SQUARE.distance(site, ORIGIN) for site in sites]
    assert max(reaches) - min(reaches) <= 2
    assert all(SQUARE.distance(a, b) >= 20 for a, b in combinations(sites, 2))


@pytest.mark.parametrize("count", [17, 200])
def test_more_than_sixteen_initial_players_are_placed_one_after_another(count):
    sites = legal_sites(founded(count))
    assert 10 <= SQUARE.distance(sites[0], ORIGIN) <= 15
    assert gaps_to_earlier(sites) <= set(range(20, 31))


def test_players_who_join_an_empty_world_together_keep_their_distances():
    world = founded(0)
    for number in range(30):
        world.admit(f"late{number}")
    play(world)
    sites = legal_sites(world)
    assert 10 <= SQUARE.distance(sites[0], ORIGIN) <= 15
    assert gaps_to_earlier(sites) <= set(range(20, 31))


def test_a_core_prefers_a_place_with_a_resource_nearby():
    world = founded(40)
    for x, y in legal_sites(world):
        assert any(world.terrain.has_resource((x + dx, y + dy)) for dx, dy in disc(SQUARE, 5))


def test_an_initial_player_starts_with_twenty_resources_and_a_worker_on_its_core():
    view = play(founded(2))["p0"]
    assert view.resources == 20
    assert [(unit.type, unit.position) for unit in view.units] == [("WORKER", view.core.position)]


def test_more_starting_units_make_a_mixed_fleet_on_open_ground():
    world = founded(4, starting_units=50)
    for player in world.players.values():
        kinds = Counter(unit.kind.name for unit in player.units.values())
        assert kinds == {"WORKER": 30, "VANGUARD": 10, "RANGER": 10}
    for cell, present in world.occupants.items():
        assert world.terrain.ground(cell) == EMPTY
        assert len(present) == (2 if any(entity.is_core for entity in present) else 1)


def test_a_players_ids_tell_nothing_of_other_players():
    def ids(world):
        return [entity.id for entity in world.players["p0"].entities()]

    assert ids(founded(1)) == ids(founded(5)) != ids(founded(1, seed="other"))
