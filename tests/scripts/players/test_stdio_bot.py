import json
import sys
import textwrap

import psutil
import pytest

from fogline.engine import Game
from fogline.engine.views.player_view import with_seconds_left
from fogline.protocol import PlanRejected
from fogline.scripts import BotError, load_bot
from fogline.scripts.players.processes import ProcessOptions, started_process
from fogline.scripts.players.specs import BotSpec
from fogline.scripts.players.stdio_bot import StdioBot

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
def command(tmp_path):
    """Names a program that runs these statements in each tick."""

    def write(statements):
        file = tmp_path / "my bot.py"
        file.write_text(PRELUDE + textwrap.indent(statements, "    "), encoding="utf-8")
        return f'stdio:"{sys.executable}" -S "{file}"'

    return write


@pytest.fixture
def program(command):
    return lambda statements: load_bot(command(statements))


def tick_of(plan):
    return int(plan["core_action"]["type"].removeprefix("FOR_"))


def test_each_line_has_all_of_the_view_and_the_first_has_the_rules(program, views):
    bot = program('print(json.dumps({"core_action": {"echo": line}}))')
    lines = [json.loads(bot.act(with_seconds_left(v, 30))["core_action"]["echo"]) for v in views]
    assert lines[0].pop("rules")["zone_radius"] == 4
    assert lines[0].pop("params") == {}
    for view, line in zip(views, lines, strict=True):
        assert set(map(tuple, line.pop("visible"))) == view.visible
        assert line == {
            "tick": view.tick,
            "left_ms": 30_000,
            "state": view.as_state(),
            "player": "red",
            "last_tick": 1000,
            "map_radius": None,
            "scores": {"beacon_ticks": 0, "cores_destroyed": 0, "damage": 0, "deposited": 0},
        }


def test_a_program_may_open_its_input_by_name(tmp_path, views):
    (tmp_path / "bot").write_text("for line in open('/dev/stdin'): print('{}')")
    assert load_bot(f'stdio:"{sys.executable}" -S "{tmp_path / "bot"}"').act(views[0]) == {}


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        ("'思考 ✅'", "'思考 ✅' is no plan: it is not JSON"),
        ("[1]", "a plan must be a map"),
        ("""'{"moves": 1}'""", "has no key 'moves'"),
        ("""'{"tick": 9}'""", "answers no tick"),
        ("'x' * 999_999", "longer than 256 KiB"),
        ("'[' * 70 + ']' * 70", "nested too deeply"),
    ],
)
async def test_a_stray_line_is_counted_and_the_plan_after_it_is_played(
    command, views, printed, cause
):
    spec = BotSpec("red", command(f"print({printed})\nprint()\nplan(tick)"))
    async with started_process("red", spec, ProcessOptions(None)) as process:
        bot = StdioBot(process, {})
        await bot.wait_until_started()
        for view in views:
            answer = await bot.answer(view)
            [problem] = answer.malformed
            assert (tick_of(answer.plan), cause in problem) == (view.tick, True)


def test_a_bad_answer_costs_only_its_own_tick(program, views):
    bot = program("print('oops') if tick in (2, 3) else plan(tick)")
    assert tick_of(bot.act(views[0])) == 1
    for view in with_seconds_left(views[1], 0.1), views[2]:
        with pytest.raises(PlanRejected, match="MALFORMED: the line 'oops'"):
            bot.act(view)
    assert tick_of(bot.act(views[3])) == 4


def test_a_byte_order_mark_and_crlf_are_accepted(program, views):
    assert program(r"os.write(1, b'\xef\xbb\xbf{}\r\n')").act(views[0]) == {}


def test_a_program_that_ends_or_cannot_start_is_an_error(program, views):
    with pytest.raises(BotError, match=r"exited early, with status 3.*'Usage'"):
        program("print('Usage'); sys.exit(3)").act(views[0])
    causes = {"": "empty", "missing": "not found", '"a': "quot", "echo Usage": "'Usage'"}
    for command, cause in causes.items():
        with pytest.raises(BotError, match=cause):
            load_bot(f"stdio:{command}")


async def test_a_program_does_not_outlive_its_bot_and_needs_no_event_loop_of_ours(program, views):
    bot = program("plan(os.getpid()); time.sleep(60)")
    process = psutil.Process(tick_of(bot.act(views[0])))
    del bot
    assert not process.is_running()
