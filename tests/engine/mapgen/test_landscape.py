import random
from collections import Counter
from hashlib import sha256
from itertools import combinations, product

import pytest

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import cells_in
from fogline.engine.geometry.grid import HEX, ORIGIN, disc, ring
from fogline.engine.mapgen.landscape import landscape, radius_for
from fogline.engine.model.serialization import checksum, event_rows, restore, state_rows
from fogline.engine.rulesets import FRONTIER
from fogline.engine.terrain.ground import BASES, FEATURES, GROUNDS, IMPASSABLE, OUTSIDE, code_of
from fogline.engine.terrain.terrain import Density, Terrain
from fogline.engine.world_setup import WorldSetup
from tests.boards import play


def terrain_of(seed, radius):
    return Terrain(landscape(Density(), Dice(str(seed)), radius))


def founded(count, seed="seed", radius=None):
    setup = WorldSetup(FRONTIER, str(seed), map_radius=radius)
    return setup.new_world([f"p{n}" for n in range(count)])


def sites_in(world):
    return [player.core.position for player in world.players.values() if player.core]


def walkable_from(terrain, start):
    reached, queue = {start}, [start]
    for cell in queue:
        for near in HEX.neighbours(cell):
            if near not in reached and terrain.ground(near) not in IMPASSABLE:
                reached.add(near)
                queue.append(near)
    return reached


def test_landscape_1_never_changes():
    digest = sha256()
    for radius, corner in [(20, -1), (58, -2), (1500, -2), (1500, 36)]:
        generate = landscape(Density(), Dice("pinned"), radius)
        for dx, y in product(range(4), range(-2, 2)):
            chunk = generate((corner + dx, y))
            # A layout of its own, so that the digest does not depend on the masks' margin.
            bits = sum(1 << (r + 5) * 42 + q + 5 for q, r in cells_in((0, 0), chunk.resources))
            digest.update(chunk.ground + hex(bits).encode())
    assert digest.hexdigest()[:32] == "56925502ad9aa0baae2f1b7b7b76b661"


def test_the_order_of_generation_changes_nothing():
    keys = list(product(range(-3, 3), repeat=2))
    first, second = terrain_of(1, 90), terrain_of(1, 90)
    shuffled = {key: second.chunk(key) for key in random.Random(1).sample(keys, len(keys))}
    assert {key: first.chunk(key) for key in keys} == shuffled


@pytest.mark.parametrize("radius", [2, 20, 31, 32, 33, 70])
def test_the_map_ends_in_ocean_exactly_at_its_radius(radius):
    terrain = terrain_of(radius, radius)
    assert terrain.ground(ORIGIN) not in IMPASSABLE
    assert OUTSIDE not in map(terrain.ground, disc(HEX, radius))
    assert set(map(terrain.ground, ring(HEX, radius))) == {code_of("OCEAN")}
    for beyond in (1, 2, 40):
        assert set(map(terrain.ground, ring(HEX, radius + beyond))) == {OUTSIDE}


def test_the_coast_is_the_land_beside_the_ocean():
    terrain, ocean = terrain_of(2, 58), code_of("OCEAN")
    for cell in disc(HEX, 58):
        is_beside = ocean in map(terrain.ground, HEX.neighbours(cell))
        if terrain.ground(cell) != ocean:
            assert (terrain.ground(cell) == code_of("COAST")) == is_beside


def test_most_maps_for_four_have_every_base_and_feature():
    def is_complete(seed):
        terrain = terrain_of(seed, radius_for(4))
        grounds = [GROUNDS[code] for code in set(map(terrain.ground, disc(HEX, radius_for(4))))]
        features = {name for ground in grounds for name in ground.features}
        return {ground.base for ground in grounds} == set(BASES) and features == set(FEATURES)

    assert sum(map(is_complete, range(20))) >= 18


def test_neighbours_mostly_share_their_base():
    terrain = terrain_of(3, 58)
    pairs = [(terrain.ground((q, r)), terrain.ground((q + 1, r))) for q, r in disc(HEX, 40)]
    assert sum(GROUNDS[a].base == GROUNDS[b].base for a, b in pairs) > 0.7 * len(pairs)


def test_resources_lie_on_about_one_passable_cell_in_fifty():
    terrain = terrain_of(4, 90)
    cells = Counter(
        (terrain.ground(cell) in IMPASSABLE, terrain.has_resource(cell)) for cell in disc(HEX, 90)
    )
    assert cells[True, True] == 0
    assert 0.015 < cells[False, True] / cells[False, False] < 0.022


@pytest.mark.parametrize("count", [1, 2, 3, 4, 8, 16])
def test_initial_players_stand_on_a_ring_and_twenty_hexes_apart(count):
    sites = sites_in(founded(count, seed=count))
    reaches = [HEX.distance(site, ORIGIN) for site in sites]
    assert len(sites) == count
    assert max(reaches) - min(reaches) <= 2
    assert all(HEX.distance(a, b) >= 20 for a, b in combinations(sites, 2))


@pytest.mark.parametrize(("seed", "count"), list(enumerate([2, 2, 4, 4, 4, 9, 16, 17, 40])))
def test_initial_players_and_late_joiners_share_the_beacons_land_mass(seed, count):
    world = founded(count, seed)
    assert len(sites_in(world)) == count
    for number in range(2 + count // 5):
        world.admit(f"late{number}")
    play(world)
    assert len(sites_in(world)) == len(world.players)
    assert set(sites_in(world)) <= walkable_from(world.terrain, ORIGIN)


@pytest.mark.parametrize("count", [16, 300])
def test_initial_players_for_whom_the_map_is_too_small_are_told_to_wait(count):
    world = founded(count, radius=20)
    waiting = [view for view in play(world).values() if view.core is None]
    assert 0 < len(waiting) < count
    for view in waiting:
        assert [event.event_type for event in view.events] == ["RESPAWN_DELAYED"]
    assert all(HEX.distance(a, b) >= 20 for a, b in combinations(sites_in(world), 2))


def test_a_restored_world_keeps_the_radius_that_its_initial_players_gave_it():
    world, twin = founded(6), WorldSetup(FRONTIER, "seed").empty_world()
    for number in range(3):
        world.admit(f"late{number}")
    list(restore(twin, list(state_rows(world)), list(event_rows(world))))
    assert twin.map_radius == world.map_radius == radius_for(6)
    assert play(twin) == play(world)
    assert checksum(twin) == checksum(world)
