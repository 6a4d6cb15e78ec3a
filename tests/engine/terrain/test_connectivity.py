import random
from functools import partial

import pytest

from fogline.engine.geometry.grid import HEX, ORIGIN, disc, ring
from fogline.engine.terrain.connectivity import ReachableLand
from fogline.engine.terrain.ground import OBSTACLE
from fogline.engine.terrain.terrain import LARGEST_RADIUS, Terrain, flat_hexes, painted
from tests.engine.mapgen.test_landscape import walkable_from


def walled(radius, mountains):
    return Terrain(painted(partial(flat_hexes, radius), dict.fromkeys(mountains, OBSTACLE), []))


@pytest.mark.parametrize("seed", range(8))
def test_reachable_land_is_what_a_plain_search_reaches_in_any_order_of_asking(seed):
    rng, cells = random.Random(seed), list(disc(HEX, 45))
    # With about half blocked, the land breaks into winding masses of every size.
    mountains = [cell for cell in cells if rng.random() < 0.48 and HEX.length(*cell) > 3]
    terrain = walled(44, mountains)
    reachable_land = ReachableLand(lambda key: terrain.chunk(key).ground, ORIGIN)
    rng.shuffle(cells)
    assert {cell for cell in cells if cell in reachable_land} == walkable_from(terrain, ORIGIN)


@pytest.mark.parametrize(("heart", "asked"), [(ORIGIN, (500, 0)), ((500, 0), ORIGIN)])
def test_a_closed_valley_is_told_apart_without_searching_the_whole_map(heart, asked):
    terrain, made = walled(LARGEST_RADIUS, ring(HEX, 3)), []
    reachable_land = ReachableLand(lambda key: made.append(key) or terrain.chunk(key).ground, heart)
    assert asked not in reachable_land
    assert len(made) < 50
