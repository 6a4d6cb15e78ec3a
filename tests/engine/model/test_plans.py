from fogline.engine import Action, Plan
from fogline.engine.model.plans import overridden

UP, WAIT, REPAIR = Action("MOVE", "UP"), Action("WAIT"), Action("REPAIR_SHIELD")


def test_a_manual_action_beats_the_agents_for_that_object_alone():
    played = overridden(Plan({"a": UP, "b": UP}, REPAIR), Plan({"a": WAIT, "c": UP}))
    assert played == Plan({"a": WAIT, "b": UP, "c": UP}, REPAIR)


def test_a_manual_wait_holds_the_core():
    assert overridden(Plan({}, REPAIR), Plan({}, WAIT)).core_action == WAIT


def test_overriding_leaves_both_slots_as_they_were():
    agent, manual = Plan({"a": UP}), Plan({"b": WAIT})
    overridden(agent, manual)
    assert (agent, manual) == (Plan({"a": UP}), Plan({"b": WAIT}))
