from itertools import product
from random import Random

import pytest

from fogline.engine import exploration_target, route
from fogline.engine.geometry.grid import SQUARE, disc
from tests.engine.navigation.boards import knowledge_of, square_world, with_known_map


def score(knowledge, cell):
    area = {(dx, dy): (cell[0] + dx, cell[1] + dy) for dx, dy in disc(SQUARE, 3)}
    walls = [o for o, c in area.items() if knowledge.is_explored(c) and not knowledge.cost(c)]
    seen = [c for o, c in area.items() if not any(w != o and SQUARE.hides(w, o) for w in walls)]
    new = sum(not knowledge.is_explored(c) for c in seen)
    return 1000 * new + 500 * (not knowledge.is_explored(cell)) + 2 * len(seen)


@pytest.mark.parametrize("seed", range(10))
def test_the_target_has_the_best_score_then_is_cheapest_then_nearest(seed):
    rng, area = Random(seed), [cell for cell in disc(SQUARE, 3) if cell != (0, 0)]
    knowledge = knowledge_of(square_world([("WORKER", (0, 0))], obstacles=rng.sample(area, 5)))
    worker = knowledge.view.units[0]
    ranked = [
        (-score(knowledge, cell), found.cost, SQUARE.length(*cell), cell)
        for cell in area
        if (found := route(knowledge, worker, cell)).steps
    ]
    assert exploration_target(knowledge, worker) == min(ranked)[-1]


def test_another_explorers_target_is_avoided():
    knowledge = knowledge_of(square_world([("WORKER", (0, 0))]))
    worker = knowledge.view.units[0]
    first = exploration_target(knowledge, worker)
    assert SQUARE.distance(first, exploration_target(knowledge, worker, [first])) > 3


def test_a_known_map_has_no_target():
    knowledge, worker = with_known_map(dict.fromkeys(product(range(6), repeat=2), 1), 6)
    assert exploration_target(knowledge, worker) is None
