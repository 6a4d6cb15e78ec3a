import random
from itertools import product

from fogline.engine.model.serialization import checksum
from fogline.engine.rulesets import CLASSIC
from fogline.engine.world_setup import WorldSetup
from tests.boards import play, random_plans


def test_forgetting_chunks_changes_no_outcome():
    rng, setup = random.Random(1), WorldSetup(CLASSIC, "seed", starting_units=8)
    world, forgetful = (setup.new_world(["red", "blue"]) for _ in range(2))
    for key in product(range(-12, 12), repeat=2):
        forgetful.terrain.chunk(key)
    play(world)
    play(forgetful)
    assert forgetful.terrain.chunk_if_made((11, 11)) is None
    for number in range(10):
        plans = random_plans(rng, world)
        world.admit(f"late{number}")
        forgetful.admit(f"late{number}")
        assert play(forgetful, plans) == play(world, plans)
    assert checksum(forgetful) == checksum(world)
    assert forgetful.terrain.chunk((11, 11)) == world.terrain.chunk((11, 11))
