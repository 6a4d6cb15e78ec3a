import json

import pytest
from hypothesis import given

from fogline.engine.scenario_runner import run_scenario
from fogline.engine.scenarios.schema import ScenarioError, read_scenario
from tests.boards import act, piece, plan, scenario, uid
from tests.engine.fuzzing import damaged, quick

CORE = piece(0xA, "CORE", (0, 0), hp=4, shield=7, migration={"direction": "UP", "progress": 2})
DATA = scenario(
    {"réd": [CORE, piece(1, "WORKER", (0, 1), cargo=1)]},
    rules="classic",
    tick=3,
    obstacles=[[1, 0]],
    resources=[[0, 2]],
    beacon={"carrier_id": uid(0xA)},
    plans=[{"réd": plan({1: act("MOVE", direction="DOWN")})}, {}],
)
TEXT = json.dumps(DATA, indent=1, ensure_ascii=False)


def run(source):
    return [outcome.as_data() for outcome in run_scenario(read_scenario(source))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_file_may_have_a_byte_order_mark_crlf_or_a_wide_encoding(encoding):
    assert run(TEXT.replace("\n", "\r\n").encode(encoding)) == run(TEXT.encode())


def test_a_whole_number_may_have_a_decimal_point():
    position = json.loads(json.dumps(DATA | {"seed": 7}), parse_int=float)
    assert run(json.dumps(position)) == run(json.dumps(DATA | {"seed": 7}))


@pytest.mark.parametrize("word", ["classic", "WORKER", "UP", uid(0xA)])
def test_the_position_may_use_the_other_letter_case(word):
    assert run(TEXT.replace(word, word.swapcase()).encode()) == run(TEXT.encode())


@pytest.mark.parametrize(
    ("source", "cause", "place"),
    [
        (b"", "Expecting value", "line 1, column 1"),
        (b'{"players": {},\n}', "no trailing comma", "line 1, column 15"),
        (b'{"players": {},\n"plans": [{}, ]}', "no trailing comma", "line 2, column 13"),
        (b'{"players": {"r\xe9d": {}}}', "not utf-8", "byte 15"),
        pytest.param(b"[" * 200_000, "nested too deeply", "", id="deep"),
        pytest.param(b"1" * 5000, "too many digits", "", id="long"),
        (b"[]", "Expected `object`", ""),
        (b"{}", "missing required field `players`", ""),
        (b'{"Players": {}}', "unknown field `Players`", ""),
        (b'{"$.players[...]": 1}', "unknown field `$.players[...]`", ""),
        (b'{"a\\u001b[2J": 1}', r"unknown field `a\x1b[2J`", ""),
        (b'{"players": {}, "version": 2}', "format version 2", ""),
        (b'{"players": {}, "tick": 1.5}', "Expected `int`", "$.tick"),
        (b'{"players": {}, "tick": 0}', ">= 1", "$.tick"),
        (b'{"players": {}, "rules": "chess"}', "unknown rules 'chess'", "$.rules"),
        (b'{"players": {}, "obstacles": [[0, 0], [1]]}', "length 2", "$.obstacles[1]"),
        (b'{"players": {}, "plans": [{"red": {}}]}', "no player 'red'", "$.plans[0]"),
        (b'{"players": {"a": {}, "a": {}}}', "'a' is repeated", "players"),
        (b'{"players": {"": {"objects": []}}}', "printable name", "$.players"),
        (
            b'{"players": {"a": {"objects": [{}]}}}',
            "`id`",
            "the player 'a'",
        ),
    ],
)
def test_a_bad_file_is_refused_with_the_cause_and_the_place(source, cause, place):
    with pytest.raises(ScenarioError) as caught:
        run(source)
    assert cause in str(caught.value)
    assert place in str(caught.value)


def test_a_repeated_key_in_a_plan_rejects_that_plan_alone():
    first, _ = run(TEXT.replace('"type": "MOVE"', '"type": "MOVE", "type": "MOVE"').encode())
    assert first["rejected"] == {"réd": {"error": "MALFORMED", "details": []}}


@quick
@given(damaged(DATA))
def test_any_scenario_is_either_refused_or_played(data):
    try:
        ticks = run(json.dumps(data).encode())
    except ScenarioError as error:
        message = str(error)
    else:
        assert len(ticks) == len(data["plans"])
        return
    assert message.isprintable()
