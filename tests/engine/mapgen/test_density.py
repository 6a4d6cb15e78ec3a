from dataclasses import replace
from itertools import product

import pytest

from fogline.engine import Density
from fogline.engine.rulesets import RULESETS
from fogline.engine.terrain.ground import OBSTACLE
from fogline.engine.world_setup import WorldSetup


def count(name, **density):
    """The obstacles and the resources near the origin, over a few maps."""
    rules = replace(RULESETS[name], density=Density(**density))
    obstacles = resources = 0
    for seed in "abcd":
        terrain = WorldSetup(rules, seed).new_world(["red"]).terrain
        for cell in product(range(-20, 21), repeat=2):
            obstacles += terrain.ground(cell) == OBSTACLE
            resources += terrain.has_resource(cell)
    return obstacles, resources


@pytest.mark.parametrize("name", RULESETS)
def test_resources_grow_in_step_with_their_density(name):
    none, half, full = (count(name, resources=percent)[1] for percent in (0, 500, 1000))
    assert none <= 4 * 4 * getattr(RULESETS[name].map, "home_resources", 0)
    assert (full - none) / (half - none) == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize("name", ["classic", "modern", "contest"])
def test_obstacles_grow_in_step_with_their_density(name):
    none, half, full = (count(name, obstacles=percent)[0] for percent in (0, 50, 100))
    assert none == 0
    assert full / half == pytest.approx(2, rel=0.2)
