import json

import pytest
from hypothesis import given

from fogline.engine import Plan
from fogline.engine.model.plan_validation import NIL_ID, PlanRejected, as_sent, check_plan
from fogline.engine.model.plans import Action
from fogline.engine.phases.tick import resolve
from fogline.engine.strict_json import read_json
from tests.boards import act, board, piece, plan, shoot, uid
from tests.engine.fuzzing import damaged, quick

VALID = plan(
    {1: shoot(9, (1, 0)), 2: act("MOVE", direction="UP")}, act("SPAWN", unit_type="WORKER")
)


def new_world():
    return board({"red": [piece(1, "RANGER", (0, 0)), piece(2, "WORKER", (0, 1))]})


def check(body, tick=1, world=None):
    world = world or new_world()
    return check_plan(world.rules, world.players["red"], body, tick=tick)


def rejection(body, tick=1):
    with pytest.raises(PlanRejected) as caught:
        check(body, tick)
    return caught.value


def test_a_valid_plan_keeps_its_json_form():
    assert check(VALID).as_data() == VALID


def test_null_action_fields_count_as_absent():
    assert check({"unit_actions": None, "core_action": None}) == Plan()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ([], "a plan must be a map"),
        ({"actions": {}}, "no key 'actions'"),
        ({"unit_actions": []}, "unit_actions must be a map"),
        ({"core_action": "WAIT"}, "must be a map, not 'WAIT'"),
        ({"unit_actions": {"7": act("WAIT")}}, "'7' in unit_actions"),
        ({"unit_actions": {uid(0xAB).upper(): act("WAIT")}}, "lower-case UUID"),
        (plan({1: None}), "must be a map, not None"),
        (plan({1: act(7)}), "type in the action"),
        (plan({1: act("MOVE", direction=1)}), "direction in the action"),
        (plan({77: act("MOVE", direction=1)}), "direction in the action"),
        (plan(core=act("SPAWN", unit_type=["WORKER"])), "unit_type in the action"),
        (plan({1: act("SHOOT", target_id="")}), "target_id in the action"),
        *(
            (plan({1: shoot(9, cell)}), "two 64-bit integers")
            for cell in ([1], [1, 2, 3], [1.0, 2], [True, 2], [2**63, 0], ["1", "2"])
        ),
        (read_json('{"core_action": null, "core_action": null}'), "repeats the key 'core_action'"),
        (read_json('{"core_action": {"type": "WAIT", "type": "WAIT"}}'), "repeats the key 'type'"),
        (read_json(json.dumps(VALID).replace(uid(2), uid(1))), "unit_actions repeats the key"),
    ],
)
def test_a_plan_of_the_wrong_shape_is_malformed(body, cause):
    refusal = rejection(body)
    assert (refusal.error, refusal.details) == ("MALFORMED", [])
    assert cause in refusal.message


def test_details_list_the_tick_then_units_in_id_order_then_the_core():
    body = plan({9: act("WAIT"), 2: act("WAIT", direction=5), 1: act("HARVEST")}, act("MOVE"))
    refusal = rejection(body, tick=0)
    assert refusal.error == "INVALID_COMMAND"
    assert refusal.details == [
        {"reason": "TICK_MUST_BE_POSITIVE"},
        {"unit_id": uid(1), "reason": "RANGER_CANNOT_HARVEST"},
        {"unit_id": uid(2), "reason": "UNEXPECTED_ACTION_FIELDS"},
        {"unit_id": uid(9), "reason": "UNIT_NOT_OWNED"},
        {"reason": "UNKNOWN_CORE_ACTION_TYPE"},
    ]


@pytest.mark.parametrize(
    ("unit", "changes", "reason"),
    [
        (2, {}, "WORKER_CANNOT_SHOOT"),
        (1, {"type": "MOVE"}, "UNEXPECTED_ACTION_FIELDS"),
        (1, {"direction": "UP"}, "UNEXPECTED_ACTION_FIELDS"),
        (1, {"target_id": NIL_ID}, "TARGET_ID_REQUIRED"),
        (1, {"expected_cell": None}, "EXPECTED_CELL_REQUIRED"),
    ],
)
def test_a_shot_with_one_fault_is_refused(unit, changes, reason):
    refusal = rejection(plan({unit: shoot(9, (1, 0)) | changes}))
    assert refusal.details == [{"unit_id": uid(unit), "reason": reason}]


def test_a_valid_core_action_without_a_core_is_ignored():
    world = board({})
    world.admit("red")
    assert check(plan(core=act("REPAIR_SHIELD")), world=world) == Plan()


@quick
@given(damaged(VALID))
def test_any_plan_is_either_rejected_or_playable(body):
    world = new_world()
    try:
        checked = check(body, world=world)
    except PlanRejected as refusal:
        message = str(refusal)
    else:
        resolve(world, {"red": checked})
        return
    assert message.isprintable()


@pytest.mark.parametrize("unit", [1, 2, 3])
@pytest.mark.parametrize(
    "action",
    [
        Action("MOVE", "UP"),
        Action("MOVE", "NORTH"),
        Action("MOVE", ["UP"]),
        Action("HARVEST"),
        Action("WAIT", target=(1, 2)),
        Action("SHOOT", target_id=uid(9), expected_cell=(1, 0)),
        {"type": "SHOOT", "target_id": uid(9), "expected_cell": (1, 0)},
        (("type", "WAIT"),),
    ],
)
def test_a_plan_is_judged_like_its_json_form(unit, action):
    def verdict(body):
        try:
            return check(body)
        except PlanRejected as rejected:
            return str(rejected)

    made = Plan({uid(unit): action})
    assert verdict(as_sent(made)) == verdict(made.as_data())
