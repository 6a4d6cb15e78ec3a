import json
import random

import msgpack
import pytest

from fogline.engine.model.plan_validation import PlanRejected, check_actions
from fogline.protocol.client_messages import (
    Hello,
    Look,
    PlanMessage,
    ProtocolViolation,
    parse_client_message,
)
from fogline.protocol.codec import pack, unpack_from_client
from fogline.protocol.compact_plans import expand_rows
from fogline.protocol.server_messages import Rejected
from tests.boards import act, plan, shoot, world_of
from tests.live import DUEL

WORLD = world_of(DUEL)
MESSAGES = [
    {"type": "hello", "version": 1, "token": "t", "source": "MANUAL"},
    {"type": "look", "region": [0, 0, 5, 5], "player": "red"},
    {"type": "plan", "tick": 1, "final": False, "ref": "r"}
    | plan({2: act("MOVE", direction="UP"), 9: shoot(3, (1, 2))}, act("SPAWN", unit_type="WORKER")),
    ["plan", 1, [[0, 14], [1, 3], [2, 13, [1, 2], 3]], "r", False],
]
ODD = [None, True, -1, 2**63, 2**64 - 1, 1.5, float("nan"), "", "é" * 300, [], [[1], {}], {"": {}}]
ODD_IN_JSON = ["\ud800", {"\ud800": 1}, 2**64, 10**400]
ODD_IN_MSGPACK = [b"\xff", {b"k": 1}, {1: 1}, msgpack.ExtType(5, b"x"), msgpack.Timestamp(1)]


def read_as_the_server_does(frame, text):
    message = parse_client_message(frame, text, allowed=(Hello, Look, PlanMessage))
    if isinstance(message, PlanMessage):
        pack(message.ref, text)
        red, sent = WORLD.players["red"], message.actions
        if isinstance(sent, list):
            sent = expand_rows(WORLD.rules, red, sent, dict(enumerate(WORLD.entities)))
        check_actions(WORLD.rules, red, sent, message.tick)


def with_odd_values(rng, value, odd):
    if rng.random() < 0.08:
        return rng.choice(odd)
    if isinstance(value, dict):
        mutated = {key: with_odd_values(rng, item, odd) for key, item in value.items()}
        return mutated | (
            rng.choice([x for x in odd if type(x) is dict]) if rng.random() < 0.05 else {}
        )
    return [with_odd_values(rng, item, odd) for item in value] if type(value) is list else value


@pytest.mark.parametrize("text", [False, True])
def test_only_rejections_that_can_be_sent_come_out_of_the_reader(text):
    rng, outcomes = random.Random(text), set()
    odd = ODD + (ODD_IN_JSON if text else ODD_IN_MSGPACK)
    for _ in range(8000):
        message = with_odd_values(rng, rng.choice(MESSAGES), odd)
        frame = bytearray(json.dumps(message).encode() if text else msgpack.packb(message))
        for _ in range(rng.choice([0, 0, 1, 3])):
            at = rng.randrange(len(frame) + 1)
            frame[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
        try:
            read_as_the_server_does(bytes(frame), text)
            outcomes.add("read")
        except PlanRejected as rejection:
            outcomes.add(rejection.error)
            answer = Rejected(rejection.error, rejection.message, rejection.details)
            assert len(pack(answer, text)) < 2000
    assert outcomes == {"read", "MALFORMED", "INVALID_COMMAND"}


@pytest.mark.parametrize("key", ["tick", "unit", "direction"])
def test_a_repeated_key_is_refused_at_any_depth_of_a_tightly_packed_plan(key):
    def packed_map(*pairs):
        pairs += tuple(pair for pair in pairs if pair[0] == repeated)
        return bytes([0x80 + len(pairs)]) + b"".join(pack(name) + value for name, value in pairs)

    unit_id = next(iter(WORLD.players["red"].units))
    repeated = unit_id if key == "unit" else key
    action = packed_map(("type", pack("MOVE")), ("direction", pack("UP")))
    frame = packed_map(
        ("type", pack("plan")), ("tick", pack(1)), ("unit_actions", packed_map((unit_id, action)))
    )
    with pytest.raises(PlanRejected, match=f"repeats the key '{repeated}'"):
        read_as_the_server_does(frame, text=False)


def test_a_number_packed_wider_than_it_needs_is_read():
    assert unpack_from_client(b"\x81\xa4tick\xd3" + (7).to_bytes(8), text=False) == {"tick": 7}


@pytest.mark.parametrize("action", [{}, act("WAIT"), shoot(3, (1, 2))])
def test_a_plan_for_thousands_of_units_is_read(action):
    message = {"unit_actions": {f"{number:036}": action for number in range(3000)}}
    assert unpack_from_client(pack(message), text=False) == message


@pytest.mark.parametrize("filler", [{}, [], None])
def test_a_frame_stuffed_with_tiny_values_is_refused(filler):
    with pytest.raises(PlanRejected, match="more values than any message"):
        unpack_from_client(pack({"ref": [[[filler] * 60] * 60] * 60}), text=False)


@pytest.mark.parametrize("fault", [{"tick": "1"}, {"final": 1}, {"unit_actions": []}, {"x": 1}])
def test_a_malformed_plan_keeps_its_ref(fault):
    frame = pack({"type": "plan", "tick": 1, "ref": "mine"} | fault)
    with pytest.raises(PlanRejected) as caught:
        parse_client_message(frame, False, allowed=(PlanMessage,))
    assert (caught.value.error, caught.value.ref) == ("MALFORMED", "mine")


def test_a_type_that_is_not_allowed_is_a_violation_whatever_its_fields():
    with pytest.raises(ProtocolViolation, match="FORBIDDEN_FRAME"):
        parse_client_message(pack({"type": "look", "region": 5}), False, allowed=(PlanMessage,))
