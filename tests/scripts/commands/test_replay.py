"""`fogline replay show` and `fogline replay debug`."""

import json
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from fogline.engine import Game
from fogline.scripts.commands.replay import command
from fogline.scripts.players.loading import load_bot
from fogline.server import save_replay
from tests.commands import FOGLINE, PATIENCE_SECONDS, environment

FIXTURES = Path(__file__).parents[2] / "fixtures"
BOT = """
from fogline.engine import Plan
seen = []
def act(view):
    seen.append(view.tick)
    plan = Plan()
    plan.move(view.workers[0], "UP" if len(seen) % 2 else "DOWN")
    return plan
"""


def replay(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)))


def test_show_tells_the_turning_points_and_failures():
    told = replay("show", FIXTURES / "replay-1-custom-1.fogline").output
    for line in [
        "blue beats red on Beacon ticks, 20 to 13.",
        "tick 18: red loses 12 Units by tick 34",
        "tick 19: blue takes the lead on damage",
        "tick 24: blue holds the Beacon until tick 43",
        "tick 55: blue loses its Core and 13 Units to red",
        "SHOT_MISSED (10): ticks 26-29, 47-49",
    ]:
        assert line in told


def test_show_says_why_ticks_had_no_plan():
    file = FIXTURES / "replay-1-missed-1.fogline"
    story = json.loads(replay("show", file, "--json").output)
    missed = [(each["reason"], each["ticks"]) for each in story["players"]["red"]["missed_ticks"]]
    assert missed == [("REJECTED", [[2, 2]]), ("LATE", [[3, 3]]), ("CRASHED", [[4, 4]])]
    assert story["turning_points"] == [{"tick": 4, "kind": "CRASHED", "player": "red"}]
    assert story["forfeits"] == ["red"]
    assert [(row["rank"], row["name"]) for row in story["standings"]] == [(1, "blue"), (2, "red")]
    told = replay("show", file).output
    assert "red crashed in tick 4, and forfeits." in told
    assert "No plan, REJECTED (1): tick 2\n    MALFORMED: a plan must be a map" in told


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    game, bot = Game(["red", "blue"], ticks=5), load_bot(tmp_path / "bot.py")
    while not game.is_over:
        game.step({"red": bot.act(game.view("red"))})
    save_replay(game, tmp_path / "match.fogline")
    return tmp_path


def debug(folder, typed, source=BOT):
    (folder / "bot.py").write_text(source)
    arguments = ["replay", "debug", "match.fogline", "bot.py", "--player", "red", "--tick", "4"]
    return subprocess.run(
        [*FOGLINE, *arguments],
        input=typed,
        cwd=folder,
        env=environment(),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def test_debug_stops_in_the_tick_with_the_memory_of_those_before(folder):
    done = debug(folder, "p view.tick, seen\nc\n")
    assert "bot.py(5)act()" in done.stdout
    assert "(4, [1, 2, 3])" in done.stdout
    assert done.stdout.endswith("MOVE DOWN\nThat is the same as in the match.\n")
    assert "otherwise" not in done.stdout


def test_debug_ignores_earlier_breakpoints_and_quits_without_a_plan(folder):
    done = debug(folder, "p view.tick\nq\n", BOT.replace("    seen.a", "    breakpoint(); seen.a"))
    assert (done.returncode, done.stderr) == (0, "")
    assert "(Pdb) 4\n" in done.stdout
    assert "Its plan" not in done.stdout


def test_debug_opens_where_the_bot_fails(folder):
    done = debug(folder, "p seen\nq\n", BOT.replace("% 2", "/ (view.tick - 2)"))
    assert "(Pdb) [1, 2]" in done.stdout
    assert done.returncode == 1
    assert "bot.py:7: ZeroDivisionError" in done.stderr


def test_debug_shows_where_another_bot_differs(folder):
    file = folder / "match.fogline"
    told = replay("debug", file, "idle", "--player", "red", "--tick", 3, "--no-stop").output
    assert "In tick 1 the bot first plans otherwise" in told
    assert told.endswith(": no order  (in the match: MOVE UP)\n")


def test_debug_takes_a_stdio_bot_without_its_name(folder):
    done = replay("debug", folder / "match.fogline", "a=stdio:b", "--player", "red", "--tick", 3)
    assert 'without "a="' in str(done.exception)


@pytest.mark.parametrize(
    ("player", "tick", "cause"),
    [("农夫", 1, "choose from red, blue"), ("red", 6, "ticks 1 to 5"), ("red", 0, "ticks 1 to 5")],
)
def test_debug_names_the_players_and_ticks_to_choose_from(folder, player, tick, cause):
    done = replay("debug", folder / "match.fogline", "idle", "--player", player, "--tick", tick)
    assert cause in str(done.exception)
