import random

import msgspec
import pytest

from fogline.engine import Action, Plan
from fogline.engine.model.plan_validation import PlanRejected, check_actions, check_plan
from fogline.engine.rulesets import CLASSIC, FRONTIER, MODERN
from fogline.engine.views.fog import ViewBuilder
from fogline.protocol.client_messages import PlanMessage, ProtocolViolation, parse_client_message
from fogline.protocol.codec import pack
from fogline.protocol.compact_plans import RowEncoder, expand_rows, numbered_actions
from tests.boards import crowded_world, random_plans, uid, world_of
from tests.live import DUEL


def read(world, player, pieces, frame, text=False):
    message = parse_client_message(frame, text, allowed=(PlanMessage,))
    ids = {handle: piece.id for handle, piece in pieces.items()}
    sent = expand_rows(world.rules, player, message.actions, ids)
    return check_actions(world.rules, player, sent, message.tick)


def outcome(check, *arguments, **options):
    try:
        return check(*arguments, **options)
    except PlanRejected as rejection:
        return rejection.error, rejection.details


def pieces_of(world, player):
    return dict(enumerate(ViewBuilder(world).view(player).objects))


@pytest.mark.parametrize("rules", [CLASSIC, MODERN, FRONTIER], ids=lambda rules: rules.name)
def test_both_forms_of_a_plan_have_the_same_outcome(rules):
    actions, outcomes = numbered_actions(rules), set()
    for seed in range(40):
        rng = random.Random(seed)
        world = crowded_world(rng, rules)
        for name, data in random_plans(rng, world).items():
            player = world.players[name]
            plan, pieces = msgspec.convert(data, Plan), pieces_of(world, player)
            if pieces and rng.random() < 0.5:  # Any action for any object, an enemy's too.
                plan.unit_actions[rng.choice(pieces).id] = rng.choice(actions)
            if (rows := RowEncoder(actions).rows(plan, pieces)) is not None:
                text = rng.random() < 0.5
                compact = outcome(read, world, player, pieces, pack(["plan", 1, rows], text), text)
                assert compact == outcome(check_plan, rules, player, plan.as_data(), tick=1)
                outcomes.add(type(compact))
    assert outcomes == {Plan, tuple}


@pytest.mark.parametrize("text", [False, True])
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 0], [1, 0]], "repeats the handle 1"),
        ([[2, 0]], "no object has the handle 2"),
        ([[-1, 0]], "no object has the handle -1"),
        ([[1, 13, [0, 0], 9]], "no object has the handle 9"),
        ([[1, -1]], "no number -1"),
        ([[1, 99]], "no number 99"),
        ([[True, 0]], "each row must be"),
        ([[1]], "each row must be"),
        ([[1, 0, None, None, None]], "each row must be"),
        ([[1, 13, [2**63, 0], 0]], "two 64-bit integers"),
        ([[1, 0, [0, 0]]], "UNEXPECTED_ACTION_FIELDS"),
        ([[1, 0, None, 0]], "UNEXPECTED_ACTION_FIELDS"),
        ([[0, 3]], "UNKNOWN_CORE_ACTION_TYPE"),
    ],
)
def test_a_bad_row_is_refused_with_its_cause(rows, cause, text):
    world = world_of(DUEL)
    red = world.players["red"]
    with pytest.raises(PlanRejected, match=cause):
        read(world, red, pieces_of(world, red), pack(["plan", 1, rows], text), text)


@pytest.mark.parametrize(
    ("frame", "text"),
    [(b'["plan",1,' + b"[" * 100_000, True), (b"\x93\xa4plan\x01" + b"\x91" * 100_000, False)],
    ids=["json", "msgpack"],
)
def test_deep_nesting_is_malformed(frame, text):
    with pytest.raises(PlanRejected, match="MALFORMED"):
        parse_client_message(frame, text, allowed=(PlanMessage,))


@pytest.mark.parametrize("text", [False, True])
def test_rows_for_thousands_of_units_are_read(text):
    frame = pack(["plan", 1, [[handle, 0] for handle in range(5000)]], text)
    assert len(parse_client_message(frame, text, allowed=(PlanMessage,)).actions) == 5000


def test_only_a_player_may_send_one():
    with pytest.raises(ProtocolViolation, match="FORBIDDEN_FRAME"):
        parse_client_message(pack(["plan", 1, []]), False, allowed=())


@pytest.mark.parametrize(
    "actions",
    [
        {uid(1): Action("WAIT")},
        {uid(4): Action("WAIT")},
        {uid(2): Action("MOVE", "SIDEWAYS")},
        {uid(2): Action("SHOOT", target_id=uid(4), expected_cell=(0, 0))},
        {uid(2): Action("SHOOT", target=(0, 0))},
    ],
)
def test_what_rows_cannot_say_is_left_to_the_full_form(actions):
    world = world_of(DUEL)
    pieces = pieces_of(world, world.players["red"])
    assert RowEncoder(numbered_actions(world.rules)).rows(Plan(actions), pieces) is None
