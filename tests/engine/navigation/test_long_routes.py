from itertools import product
from random import Random

import pytest

from fogline.engine import Budget, Navigator, head_for
from tests.engine.navigation.boards import knowledge_of, square_world, walls_around, with_known_map


def test_a_target_deep_in_fog_gives_a_route_to_the_most_promising_edge():
    knowledge = knowledge_of(square_world([("WORKER", (0, 0))]))
    found = head_for(knowledge, knowledge.view.units[0], (90, 0))
    assert [step.cell for step in found.steps] == [(1, 0), (2, 0), (3, 0), (4, 0)]


def test_a_mover_that_is_walled_in_has_no_route():
    knowledge = knowledge_of(square_world([("WORKER", (0, 0))], obstacles=walls_around([(0, 0)])))
    assert head_for(knowledge, knowledge.view.units[0], (90, 0)).reason == "NO_ROUTE"


def test_a_spent_budget_still_gives_steps_towards_the_target():
    knowledge, worker = with_known_map(dict.fromkeys(product(range(20), repeat=2), 1), 20)
    assert head_for(knowledge, worker, (19, 0), budget=Budget(5)).steps[-1].cell == (5, 0)


@pytest.mark.parametrize("seed", range(5))
def test_a_navigator_enters_near_fog_as_head_for_does(seed):
    random = Random(seed)
    walls = [cell for cell in product(range(-9, 10), repeat=2) if random.random() < 0.3]
    world = square_world([("WORKER", (0, 0))], obstacles=[cell for cell in walls if cell != (0, 0)])
    knowledge = knowledge_of(world)
    view, worker = knowledge.view, knowledge.view.units[0]
    for target in product(range(-12, 13, 3), repeat=2):
        navigator = Navigator()
        navigator.go_to(worker, target)
        action = navigator.steer(view).action_of(worker)
        taken = [view.rules.grid.step(worker.position, action.direction)] if action else []
        assert taken == [step.cell for step in head_for(knowledge, worker, target).steps[:1]]
