import json
import sys
import textwrap

import psutil
import pytest

from fogline.engine import Game
from fogline.protocol import PlanRejected
from fogline.scripts import BotError, load_bot

PRELUDE = """
import json, os, sys, time
def plan(tick, **more):
    print(json.dumps({"core_action": {"type": f"FOR_{tick}"}, **more}))
for line in sys.stdin:
    message = json.loads(line)
    tick = message["tick"]
"""


@pytest.fixture
def views():
    game, views = Game(["red", "blue"], rules="contest"), []
    for _ in range(4):
        views.append(game.view("red"))
        game.step({})
    return views


@pytest.fixture
def program(tmp_path):
    """Starts a program that runs these statements in each tick."""

    def start(statements):
        file = tmp_path / "my bot.py"
        file.write_text(PRELUDE + textwrap.indent(statements, "    "), encoding="utf-8")
        return load_bot(f'stdio:"{sys.executable}" -S "{file}"')

    return start


def tick_of(answer):
    return answer.plan and int(answer.plan["core_action"]["type"].removeprefix("FOR_"))


def test_each_line_has_the_whole_state_and_the_first_has_the_rules(program, views):
    bot = program('print(json.dumps({"core_action": {"echo": line}}))')
    first, second = (
        json.loads(bot.answer(view, 30).plan["core_action"]["echo"]) for view in views[:2]
    )
    assert first.pop("rules")["zone_radius"] == 4
    assert first == {"tick": 1, "left_ms": 30_000, "state": views[0].as_state()}
    assert second == {"tick": 2, "left_ms": 30_000, "state": views[1].as_state()}


def test_a_late_answer_is_not_taken_for_the_next_tick(program, views):
    # It answers tick 1 only once it has been told of tick 2.
    bot = program("if tick == 2: plan(1)\nif tick > 1: plan(tick)")
    assert bot.answer(views[0], 0.05) == (None, [])
    assert [tick_of(bot.answer(view, 30)) for view in views[1:]] == [2, 3, 4]


def test_a_plan_that_names_its_tick_may_skip_earlier_ones(program, views):
    bot = program("if tick > 1: print(json.dumps({'tick': tick}))")
    assert bot.answer(views[0], 0.05) == (None, [])
    assert bot.answer(views[1], 30) == ({}, [])


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("'思考 ✅'", "'思考 ✅' is no plan: it is not JSON"),
        ("[1]", "a plan must be a map"),
        ("""'{"moves": 1}'""", "has no key 'moves'"),
        ("""'{"tick": 9}'""", "answers no tick"),
        ("'x' * 999_999", "longer than 256 KiB"),
        ("'[' * 100", "nested too deeply"),
    ],
)
def test_a_stray_line_is_counted_and_the_plan_after_it_is_played(program, views, printed, cause):
    bot = program(f"print({printed})\nprint()\nplan(tick)")
    for view in views:
        answer = bot.answer(view, 30)
        [rejection] = answer.rejections
        assert (tick_of(answer), rejection.error) == (view.tick, "MALFORMED")
        assert cause in rejection.message


def test_a_bad_answer_costs_only_its_own_tick(program, views):
    bot = program("print('oops') if tick in (2, 3) else plan(tick)")
    assert tick_of(bot.answer(views[0], 30)) == 1
    plan, [rejection] = bot.answer(views[1], 1)
    assert plan is None
    assert "'oops'" in rejection.message
    with pytest.raises(PlanRejected, match="MALFORMED"):
        bot.act(views[2])
    assert tick_of(bot.answer(views[3], 30)) == 4


def test_a_byte_order_mark_and_crlf_are_accepted(program, views):
    bot = program(r"os.write(1, b'\xef\xbb\xbf{}\r\n')")
    assert bot.answer(views[0], 30) == ({}, [])


def test_a_program_that_ends_or_cannot_start_is_an_error(program, views):
    with pytest.raises(BotError, match=r"exited with code 3 \(in tick 1\).*'Usage'"):
        program("print('Usage'); sys.exit(3)").act(views[0])
    for command, cause in [("", "empty"), ("missing", "No such file"), ('"a', "quot")]:
        with pytest.raises(BotError, match=f"cannot be started: .*{cause}"):
            load_bot(f"stdio:{command}")


def test_a_program_that_stops_reading_neither_blocks_nor_outlives_its_bot(program, views):
    bot = program("plan(os.getpid()); time.sleep(60)")
    process = psutil.Process(tick_of(bot.answer(views[0], 30)))
    assert all(bot.answer(views[1], 0) == (None, []) for _ in range(500))
    del bot
    assert not process.is_running()
