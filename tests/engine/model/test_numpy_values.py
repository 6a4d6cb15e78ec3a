import pickle

import numpy
import pytest

from fogline.engine import Game, Knowledge, Navigator, Plan, head_for, route
from fogline.engine.model.plan_validation import PlanRejected, plan_data

INTEGERS = [numpy.int32, numpy.int64]


def plans(view, integer, text):
    """The same plans in each form that a bot may give, from the given types."""
    [worker] = view.workers
    target = integer(3), integer(-2)
    for cell in (target, list(target), numpy.array(target) if integer is not int else target):
        plan = Plan()
        plan.move_to(worker, cell)
        plan.spawn(text("WORKER"))
        yield plan
        yield {"unit_actions": {text(worker.id): {text("type"): text("MOVE_TO"), "target": cell}}}
    plan = Plan()
    plan.move(worker, text("UP"))
    yield plan


@pytest.mark.parametrize("integer", INTEGERS)
def test_numpy_values_in_a_plan_play_as_pythons_do(integer):
    game = Game(["red"], rules="frontier", seed="7")
    view = game.view("red")
    for given, plain in zip(plans(view, integer, numpy.str_), plans(view, int, str), strict=True):
        assert plan_data(given) == plan_data(plain)
        ours, theirs = game.clone(), game.clone()
        assert ours.step({"red": given}) == theirs.step({"red": plain}) == {}
        assert ours.view("red") == theirs.view("red")


@pytest.mark.parametrize("rules", ["contest", "frontier"])
@pytest.mark.parametrize("integer", INTEGERS)
def test_numpy_cells_are_looked_up_and_walked_to(rules, integer):
    view = Game(["red"], rules=rules, seed="7").view("red")
    [worker], knowledge = view.workers, Knowledge()
    knowledge.update(view)

    def results(cell):
        navigator = Navigator()
        navigator.go_to(worker, cell)
        routes = [find(knowledge, worker, cell) for find in (route, head_for)]
        known = view.ground(cell), knowledge.cost(cell), knowledge.is_explored(cell)
        return navigator.steer(view), routes, known

    for x, y in [(0, 0), *sorted(view.visible)[::9]]:
        assert results((integer(x), integer(y))) == results((x, y))


@pytest.mark.parametrize("rules", ["classic", "modern", "contest", "frontier"])
def test_a_view_can_be_pickled(rules):
    view = Game(["red"], rules=rules).view("red")
    assert pickle.loads(pickle.dumps(view)).as_state() == view.as_state()


@pytest.mark.parametrize("returned", [["UP"], "UP", 0, numpy.zeros(2), {"core_action": object()}])
def test_what_is_no_plan_is_malformed(returned):
    with pytest.raises(PlanRejected, match="MALFORMED"):
        plan_data(returned)
    assert Game(["red"]).step({"red": returned})["red"].error == "MALFORMED"
