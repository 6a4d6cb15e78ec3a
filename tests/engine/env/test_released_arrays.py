"""Trained policies depend on every number. The digests are those that release 59f9ffe gives."""

import random
import tracemalloc
from zlib import crc32

import numpy as np
import pytest

from fogline.engine import Game
from fogline.engine.env import action_mask, decode_action, encode_view
from fogline.engine.rulesets import RULESETS
from tests.boards import crowded_scenario, piece, scenario

DIGESTS = {
    "classic": 1764376429,
    "frontier": 2302131903,
    "modern": 4204365894,
    "contest": 3322482753,
}


def digest_of(rules):
    rng, digest = random.Random(1), 0
    games = [Game(["red", "blue"], rules, 1, starting_units=units) for units in (1, 10, 20)]
    games += [Game.from_scenario(crowded_scenario(rng, RULESETS[rules])) for _ in range(8)]
    for game in games:
        for view in map(game.view, game.players):
            mask = action_mask(view)
            for array in mask, *encode_view(view, radius=rng.choice([0, 2, 5, 17])).values():
                digest = crc32(array.tobytes(), digest)
            plan = decode_action(view, [rng.choice(np.flatnonzero(row)) for row in mask])
            digest = crc32(repr(plan.as_data()).encode(), digest)
    return digest


@pytest.mark.parametrize("rules", DIGESTS)
def test_arrays_and_plans_are_as_released(rules):
    assert digest_of(rules) == DIGESTS[rules]


@pytest.mark.parametrize("far", [40, 2**63 - 4])
def test_objects_far_apart_see_what_each_would_see_alone(far):
    def arrays(*workers):
        data = scenario({"red": workers}, obstacles=[[far - 1, far]], resources=[[-far, 1 - far]])
        return encode_view(Game.from_scenario(data).view("red"))

    workers = piece(1, "WORKER", (far, far)), piece(2, "WORKER", (-far, -far))
    together = arrays(*workers)
    for slot, worker in enumerate(workers, 1):
        assert np.array_equal(together["windows"][slot], arrays(worker)["windows"][1])
    assert together["objects"][1:3, 10] == pytest.approx([-1, 1 / 3], abs=0.03)


def test_scattered_units_without_slots_take_little_memory():
    workers = [piece(n, "WORKER", (50 * n, -50 * n)) for n in range(1, 200)]
    view = Game.from_scenario(scenario({"red": workers})).view("red")
    tracemalloc.start()
    encode_view(view)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000
