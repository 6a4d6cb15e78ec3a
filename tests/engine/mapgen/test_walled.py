from dataclasses import replace
from hashlib import sha256
from itertools import product
from random import Random

import pytest

from fogline.engine import Density, WalledMap
from fogline.engine.geometry.grid import ORIGIN, SQUARE
from fogline.engine.rulesets import CLASSIC, rules_named
from fogline.engine.terrain.ground import EMPTY
from fogline.engine.world_setup import WorldSetup


def cells_of(rules, seed, reach):
    """The passable cells and the resources, up to `reach` on each axis."""
    terrain = WorldSetup(rules, str(seed)).empty_world().terrain
    cells = list(product(range(-reach, reach + 1), repeat=2))
    passable = {cell for cell in cells if terrain.ground(cell) == EMPTY}
    return passable, set(filter(terrain.has_resource, cells))


def steps_from(start, passable):
    steps, edge = {}, {start}
    for count in range(len(passable)):
        steps |= dict.fromkeys(edge, count)
        edge = {near for cell in edge for near in SQUARE.neighbours(cell) if near in passable}
        edge = {cell for cell in edge if cell not in steps}
    return steps


def random_rules(rng):
    radius = rng.choice([8, 9, 20, 31, 32, 33])
    walled = WalledMap(radius, rng.randint(6, radius - 2), rng.randint(1, 8))
    density = Density(rng.choice([0, 100, 200]), rng.choice([0, 100, 1000]))
    return replace(CLASSIC, map=walled, density=density)


@pytest.mark.parametrize("seed", range(40))
def test_a_quarter_turn_changes_nothing_and_every_start_reaches_the_centre(seed):
    rules = random_rules(Random(seed)) if seed % 2 else rules_named("contest")
    passable, resources = cells_of(rules, seed, rules.map.radius + 3)
    starts = {
        p.core.position for p in WorldSetup(rules, str(seed)).new_world("abcd").players.values()
    }
    for cells in (passable, resources, starts):
        assert cells == {(-y, x) for x, y in cells}
    assert starts == set(rules.map.starts)
    assert all(map(rules.map.contains, passable))
    steps = steps_from(min(starts), passable)
    assert steps.keys() == passable >= {ORIGIN, *starts, *resources}
    assert min(steps[cell] for cell in resources) <= 5


def test_walled_1_still_gives_the_terrain_that_stored_matches_were_played_on():
    digest = sha256()
    for walled, density in (
        (WalledMap(20, 14, 2), Density()),
        (WalledMap(9, 7, 5), Density(200, 900)),
    ):
        for seed in range(5):
            cells = cells_of(replace(CLASSIC, map=walled, density=density), seed, 21)
            digest.update(repr(list(map(sorted, cells))).encode())
    assert digest.hexdigest()[:16] == "8050fe32003f06e5"
