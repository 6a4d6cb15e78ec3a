import random
from itertools import product

import pytest

from fogline.engine.terrain.ground import OBSTACLE
from fogline.engine.terrain.terrain import Terrain, flat_chunk, painted
from fogline.engine.views.fog import ViewBuilder
from tests.boards import board, crowded_world, piece, play, uid


def by_the_book(world, viewer):
    """The cells that one object sees, by the rules page word for word."""
    (left, top), radius = viewer.position, viewer.kind.sight
    square = list(product(range(-radius, radius + 1), repeat=2))
    rocks = [(x, y) for x, y in square if world.terrain.ground((left + x, top + y)) == OBSTACLE]
    return {
        (left + dx, top + dy)
        for dx, dy in square
        if abs(dx) + abs(dy) <= radius
        and not any(
            (x, y) != (dx, dy)
            and min(0, dx) <= x <= max(0, dx)
            and min(0, dy) <= y <= max(0, dy)
            and 2 * abs(x * dy - y * dx) <= abs(dx) + abs(dy)
            for x, y in rocks
        )
    }


@pytest.mark.parametrize("seed", range(30))
def test_sight_on_crowded_boards_follows_the_rules_to_the_letter(seed):
    rng = random.Random(seed)
    world = crowded_world(rng)
    if seed % 2:  # With every Unit in place, little is hidden from all of them.
        for entity in list(world.entities.values()):
            if not entity.is_core and entity is not world.beacon_carrier and rng.random() < 0.9:
                world.remove(entity)
    view_builder = ViewBuilder(world)
    for player in world.players.values():
        seen = set().union(*(by_the_book(world, viewer) for viewer in player.entities()))
        view = view_builder.view(player)
        assert view.visible == seen
        assert view.obstacles == {c for c in seen if world.terrain.ground(c) == OBSTACLE}
        assert view.resource_cells == set(filter(world.terrain.has_resource, seen))
        in_sight = [entity.id for entity in world.entities.values() if entity.position in seen]
        assert sorted(item.id for item in view.objects) == sorted(in_sight)
        assert (view.beacon.status is not None) == (world.beacon_position in seen)
        assert all((e.cargo, e.sight, e.owner) == (0, b"", None) for e in view.enemies)


def test_a_state_lists_terrain_then_own_objects_then_enemies_with_cores_first():
    players = {
        "red": [piece(8, "WORKER", (0, 1)), piece(9, "CORE", (0, 0)), piece(7, "RANGER", (0, 2))],
        "blue": [piece(6, "CORE", (1, 0)), piece(1, "WORKER", (1, 1)), piece(3, "WORKER", (1, 2))],
        "green": [piece(5, "CORE", (2, 0)), piece(2, "WORKER", (2, 1))],
    }
    world = board(players, obstacles=[[0, -2], [-1, 2], [-1, 0]], resources=[[3, 0]])
    obstacles, resources, *objects = play(world)["red"].as_state()["objects"]
    assert obstacles == {"kind": "OBSTACLE", "positions": [[-1, 0], [-1, 2], [0, -2]]}
    assert resources == {"kind": "RESOURCE", "positions": [[3, 0]]}
    assert [item["id"] for item in objects] == [uid(n) for n in (9, 7, 8, 5, 6, 1, 2, 3)]


def test_nothing_is_seen_beyond_the_edge_of_the_world():
    x, y = 2**63 - 1, -(2**63)
    view = play(board({"red": [piece(1, "CORE", (x, y))]}))["red"]
    assert view.visible == {(x - dx, y + dy) for dx in range(6) for dy in range(6 - dx)}


def test_an_object_that_stands_still_sees_the_terrain_change():
    world = board({"red": [piece(1, "WORKER", (0, 0))]})
    assert (1, 0) not in ViewBuilder(world).view(world.players["red"]).resource_cells
    world.terrain = Terrain(painted(flat_chunk, {}, [(1, 0)]))
    assert (1, 0) in ViewBuilder(world).view(world.players["red"]).resource_cells


@pytest.mark.parametrize("beacon", [(0, 0), (4, 27), (-5, 31), (-28, -33)])
def test_the_beacon_is_seen_across_the_borders_of_chunks(beacon):
    world = board({"red": [piece(1, "CORE", (0, 0))]})
    world.beacon_rests_at = beacon
    red = world.players["red"]
    for dx, dy in product(range(-6, 7), repeat=2):
        world.relocate(red.core, (beacon[0] + dx, beacon[1] + dy))
        view = ViewBuilder(world).view(red)
        assert view.beacon.status == ("GROUND" if abs(dx) + abs(dy) <= 5 else None)
        assert view.enemies == ()
