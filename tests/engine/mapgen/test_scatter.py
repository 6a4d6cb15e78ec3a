from functools import partial
from hashlib import sha256
from itertools import product

import pytest

from fogline.engine.dice import Dice
from fogline.engine.geometry.grid import ORIGIN, SQUARE
from fogline.engine.mapgen.scatter import scatter_chunk
from fogline.engine.terrain.ground import EMPTY, OBSTACLE
from fogline.engine.terrain.terrain import Density, Terrain


def terrain_of(seed):
    return Terrain(partial(scatter_chunk, Density(), Dice(seed)))


@pytest.mark.parametrize("seed", "abcdef")
def test_every_passable_cell_is_reachable_across_chunks(seed):
    terrain = terrain_of(seed)
    unreached = {c for c in product(range(-64, 64), repeat=2) if terrain.ground(c) == EMPTY}
    frontier = {ORIGIN}
    while frontier:
        unreached -= frontier
        frontier = {near for cell in frontier for near in SQUARE.neighbours(cell)} & unreached
    assert unreached == set()


def test_the_origin_is_empty():
    assert all(terrain_of(str(seed)).can_hold_core(ORIGIN) for seed in range(300))


def test_the_order_of_generation_changes_nothing():
    keys = list(product(range(-2, 2), repeat=2))
    forwards, backwards = terrain_of("seed"), terrain_of("seed")
    assert [forwards.masks(k) for k in keys] == [backwards.masks(k) for k in keys[::-1]][::-1]


@pytest.mark.parametrize(("key", "percent"), [((0, 0), 1.89), ((-5, 3), 1.5), ((10**9, 0), 1.0)])
def test_obstacles_cover_a_sixth_and_resources_thin_out_with_distance(key, percent):
    chunks = [scatter_chunk(Density(), Dice(str(seed)), key) for seed in range(300)]
    cells = 1024 * len(chunks)
    assert sum(c.obstacles.bit_count() for c in chunks) / cells == pytest.approx(0.16, abs=0.004)
    assert 100 * sum(c.resources.bit_count() for c in chunks) / cells == pytest.approx(
        percent, 0.05
    )
    assert not any(chunk.resources & chunk.obstacles for chunk in chunks)


def test_no_row_or_column_is_a_corridor():
    terrain, span = terrain_of("seed"), range(-64, 64)
    assert all(any(terrain.ground((x, y)) == OBSTACLE for x in span) for y in span)
    assert all(any(terrain.ground((x, y)) == OBSTACLE for y in span) for x in span)


def test_scatter_1_still_gives_the_terrain_that_stored_matches_were_played_on():
    terrain = terrain_of("pinned")
    spans = [range(-32, 32), range(2**63 - 32, 2**63)]
    cells = [cell for span in spans for cell in product(span, repeat=2)]
    picture = bytes(terrain.ground(cell) + 2 * terrain.has_resource(cell) for cell in cells)
    assert sha256(picture).hexdigest()[:32] == "f94d6e0330f639ce9f48967b1e9aeb1f"
