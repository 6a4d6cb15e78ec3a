"""`--param`, and `fogline tune`."""

import json
import shlex
import sys

import pytest

from tests.commands import error_of, fogline, fogline_json
from tests.hand_ins import write

PRINTS = """
PARAMS = {"n": 1, "share": 0.5, "on": False, "word": "a", "cells": (1, 2), "kept": 3}
TWICE = 2 * PARAMS["n"]
print(PARAMS, TWICE)
def act(view): pass
"""
STDIO = """
import json, sys
for line in sys.stdin:
    print(json.loads(line).get("params"), file=sys.stderr)
    print("{}", flush=True)
"""
PLANTED = """
PARAMS = {"key": 1, "unused": 0.5}
def act(view):
    assert view.tick < 2 or PARAMS["key"] == 3
"""


def test_a_value_takes_its_defaults_type_as_soon_as_the_bot_defines_it(tmp_path):
    write(tmp_path, {"v1.py": PRINTS, "piped.py": STDIO})
    values = "n=4.0", "share=1", "on=True", "word=007", "cells=[3, 4]"
    flags = [f"--param=v1.py.{value}" for value in values] + ["--param=two.n=2", "--param=two.w=x"]
    piped = f"two=stdio:{shlex.quote(sys.executable)} -S piped.py"
    fogline_json("run", "v1.py", piped, *flags, "--ticks", 2, cwd=tmp_path)
    assert (tmp_path / "fogline-logs/bot_v1.log").read_text() == (
        "{'n': 4, 'share': 1.0, 'on': True, 'word': '007', 'cells': (3, 4), 'kept': 3} 8\n"
    )
    assert (tmp_path / "fogline-logs/two.log").read_text() == "{'n': 2, 'w': 'x'}\nNone\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run mine.py idle --param mine.m=1", "no parameter 'm'; its PARAMS has n, share"),
        ("tournament mine.py idle --no-sandbox --param mine.n=1.5", "must be a whole number"),
        ("compare mine.py idle --param idle.n=1", "idle takes no parameters"),
        ("compare mine.py idle --param n=1", "NAME.KEY=VALUE"),
        ("tune mine.py idle --param n=5:1", "two rising numbers"),
    ],
)
def test_a_wrong_parameter_is_refused_before_any_match(tmp_path, command, cause):
    write(tmp_path, {"mine.py": PRINTS})
    assert cause in error_of(fogline(*command.split(), cwd=tmp_path))
    assert not list(tmp_path.glob("fogline-tune-*")) + list(tmp_path.rglob("*.fogline"))


def test_tune_finds_a_planted_value_across_a_resume(tmp_path):
    write(tmp_path, {"mine.py": PLANTED})
    arguments = "tune", "mine.py", "idle", "--param", "key=1:4", "--ticks", 2, "--out", "out"
    arguments += "--seed", "s", "--jobs", 1
    fogline(*arguments, "--matches", 2, "--seeds", 1, cwd=tmp_path)
    first = json.loads((tmp_path / "out/tune.json").read_text())
    assert "add --resume" in error_of(fogline(*arguments, cwd=tmp_path))
    found = fogline_json(*arguments, "--matches", 20, "--resume", cwd=tmp_path)
    assert (found["best"], found["verdict"], found["search_matches"]) == ({"key": 3}, "BETTER", 20)
    assert found["trials"][0] == first["trials"][0]
    searched = {f"s-{trial['map']}" for trial in found["trials"]}
    assert searched.isdisjoint(match["seed"] for match in found["matches"])
    assert len(list(tmp_path.glob("out/*.fogline"))) == len(found["matches"])


def test_tune_is_undecided_about_a_parameter_that_does_nothing(tmp_path):
    write(tmp_path, {"mine.py": PLANTED})
    flags = "--param", "unused=0:1", "--ticks", 1, "--matches", 2, "--seeds", 9
    found = fogline_json("tune", "mine.py", "idle", *flags, cwd=tmp_path)
    assert (found["verdict"], found["pairs"]) == ("UNDECIDED", 9)
    assert 0 < found["best"]["unused"] < 1


def test_replay_debug_takes_the_matchs_parameters(tmp_path):
    write(tmp_path, {"mine.py": PRINTS})
    fogline_json("run", "mine.py", "idle", "--ticks", 1, "--replay", "m", cwd=tmp_path)
    flags = "--player", "mine", "--param", "n=5"
    assert "} 10\n" in fogline("replay", "debug", "m", "mine.py", *flags, cwd=tmp_path).stdout
