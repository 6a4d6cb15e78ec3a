from itertools import product

from fogline.engine import Budget, head_for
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
