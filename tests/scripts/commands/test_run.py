import json
import signal
import subprocess
import time
from contextlib import contextmanager

import psutil
import pytest

from fogline.server import Replay
from tests.boards import piece, scenario
from tests.commands import FOGLINE, PATIENCE_SECONDS, error_of, fogline, fogline_json


def test_a_seed_decides_the_checksum_whatever_the_hash_seed(tmp_path):
    def checksum(seed, hash_seed):
        arguments = "run", "farmer", "raider", "--ticks", 40, "--seed", seed
        return fogline_json(*arguments, cwd=tmp_path, PYTHONHASHSEED=hash_seed)["checksum"]

    assert checksum(7, "1") == checksum(7, "2") != checksum(8, "1")


def test_names_are_tidied_and_numbered_and_prints_stay_out_of_the_json(tmp_path):
    (tmp_path / "engine.py").write_text("WORD = 'thinking'")
    (tmp_path / "My-Bot.py").write_text("import engine\ndef act(view): print(engine.WORD)")
    result = fogline_json("run", "idle", "idle", "My-Bot.py", "--ticks", 3, cwd=tmp_path)
    assert [row["name"] for row in result["standings"]] == ["idle", "idle_2", "my_bot"]
    assert result["ticks"] == 3


def test_a_crashing_bot_is_named_with_its_line_and_the_match_goes_on(tmp_path):
    (tmp_path / "frail.py").write_text("def act(view):\n    1 / (3 - view.tick)\n")
    done = fogline("run", "frail.py", "idle", "idle", "--ticks", 10, "--json", cwd=tmp_path)
    assert "frail.py:2: ZeroDivisionError: division by zero (in tick 3)" in done.stderr
    assert "frail" in error_of(done)
    assert json.loads(done.stdout)["ticks"] == 10


def test_an_invalid_plan_costs_one_tick_without_a_wait(tmp_path):
    (tmp_path / "odd.py").write_text("def act(view): return {'core_action': {'type': 'FLY'}}")
    done = fogline("run", "odd.py", "--ticks", 20, "--tick-seconds", 600, cwd=tmp_path)
    assert done.returncode == 0
    log = (tmp_path / "fogline-logs/odd.log").read_text()
    assert "odd, tick 2: INVALID_COMMAND: UNKNOWN_CORE_ACTION_TYPE" in log
    assert "20 UNKNOWN_CORE_ACTION_TYPE" in done.stdout


def test_bots_take_the_seats_of_a_scenario(tmp_path):
    start = scenario(
        {"red": [piece(1, "VANGUARD", [0, 1])], "blue": []}, beacon={"position": [0, 2]}
    )
    (tmp_path / "start.json").write_text(json.dumps(start))
    arguments = "run", "champion", "idle", "--scenario", "start.json", "--ticks", 10
    first, second = fogline_json(*arguments, cwd=tmp_path)["standings"]
    assert (first["name"], second["name"]) == ("red", "blue")
    assert first["beacon_ticks"] > 0


def test_a_saved_replay_verifies_and_a_cut_one_says_so(tmp_path):
    played = fogline_json("run", "random", "farmer", "--ticks", 30, "--replay", "a", cwd=tmp_path)
    verified = fogline_json("replay", "verify", "a", cwd=tmp_path)
    assert (verified["ticks"], verified["checksum"]) == (30, played["checksum"])
    (tmp_path / "b").write_bytes((tmp_path / "a").read_bytes()[:-40])
    assert "b is truncated" in error_of(fogline("replay", "verify", "b", cwd=tmp_path))


def test_the_demo_plays_a_match_and_leaves_no_file(tmp_path):
    result = fogline_json("demo", "--ticks", 10, "--tick-seconds", 0.05, "--bots", 3, cwd=tmp_path)
    assert (result["ticks"], len(result["standings"])) == (10, 3)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("flag", ["--replay", "--logs"])
def test_a_place_that_cannot_be_written_is_refused_before_the_match(tmp_path, flag):
    (tmp_path / "calm.py").write_text("def act(view): pass")
    done = fogline("run", "calm.py", "idle", "--ticks", 2, flag, "/proc/a", cwd=tmp_path)
    assert error_of(done).startswith("fogline: /proc/a: ")
    assert done.stdout == ""


@contextmanager
def playing(folder, source, *flags):
    """A long match, once its bot has made the file `playing`. Yields it and its processes."""
    (folder / "calm.py").write_text(source)
    with subprocess.Popen(
        [*FOGLINE, "run", "calm.py", "--ticks", "100000", *flags],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as running:
        wait_until((folder / "playing").exists)
        yield running, psutil.Process(running.pid).children(recursive=True)


def wait_until(is_done):
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not is_done():
        assert time.monotonic() < give_up
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_ctrl_c_or_closing_the_terminal_saves_the_ticks_so_far_and_leaves_no_bot(tmp_path, number):
    source = "def act(view):\n    if view.tick == 3: open('playing', 'w').close()"
    with playing(tmp_path, source, "--replay", "cut") as (running, bots):
        running.send_signal(number)
        assert "They are saved in cut." in running.stderr.read()
    assert {bot.is_running() for bot in bots} == {False}
    result = Replay(tmp_path / "cut").result
    assert (result.reason, running.returncode) == ("STOPPED", 130)
    assert result.ticks >= 2


def test_a_busy_bot_ends_when_the_command_is_killed(tmp_path):
    source = "import time\ndef act(view):\n    open('playing', 'w').close()\n    time.sleep(200)"
    with playing(tmp_path, source) as (running, bots):
        running.kill()
    assert bots
    wait_until(lambda: all(map(has_ended, bots)))


def test_a_busy_bot_ends_when_a_second_ctrl_c_cuts_its_time_to_exit_short(tmp_path):
    source = """
import select, time
def act(view):
    open("playing", "w").close()
    closing = select.poll()
    closing.register(3, select.POLLHUP)  # The pipe that brings its views.
    closing.poll()
    open("asked to exit", "w").close()
    time.sleep(200)
"""
    with playing(tmp_path, source) as (running, bots):
        running.send_signal(signal.SIGINT)
        wait_until((tmp_path / "asked to exit").exists)
        running.send_signal(signal.SIGINT)
        running.stderr.read()
    wait_until(lambda: all(map(has_ended, bots)))


def test_a_breakpoint_gets_a_prompt_under_debug_and_otherwise_names_that_flag(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def act(view):\n    if view.tick == 2: breakpoint()\n    pass"
    )
    arguments = "run", "mine.py", "idle", "--ticks", "3", "--json"
    assert "--debug" in fogline(*arguments, cwd=tmp_path).stderr
    done = subprocess.run(
        [*FOGLINE, *arguments, "--debug", "--tick-seconds", "0.001"],
        cwd=tmp_path,
        input="p view.tick * 111\nc\n",
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=True,
    )
    assert "(Pdb) 222" in done.stderr
    assert json.loads(done.stdout)["bots"]["mine"]["missed_ticks"] == 0


def test_every_command_gives_the_one_result_of_a_leader_that_crashes(tmp_path):
    source = "from fogline.scripts import load_bot\nfarmer = load_bot('farmer')\n"
    source += "def act(view): return 1 / 0 if view.scores.deposited else farmer.act(view)"
    (tmp_path / "leader.py").write_text(source)
    done = fogline(
        "run", "leader.py", "idle", "--seed", "s", "--replay", "a", "--json", cwd=tmp_path
    )
    played, shown = json.loads(done.stdout), fogline_json("replay", "show", "a", cwd=tmp_path)
    verified = fogline_json("replay", "verify", "a", cwd=tmp_path)["result"]
    assert [row["name"] for row in played["standings"]] == ["idle", "leader"]
    assert played["standings"] == shown["standings"] == verified["standings"]
    assert played["causes"] == shown["causes"] == verified["forfeits"] == {"leader": "CRASHED"}
    assert "idle wins." in fogline("replay", "show", "a", cwd=tmp_path).stdout


def test_a_time_bank_is_kept_and_starting_up_does_not_use_it(tmp_path):
    (tmp_path / "slow.py").write_text("import time\ndef act(view): time.sleep(60)")
    (tmp_path / "late").write_text("sleep 2\nwhile read -r line; do echo '{}'; done")
    clock = "--time-bank-seconds", 1.5, "--time-increment-seconds", 0
    done = fogline("run", "slow.py", "late=stdio:sh late", *clock, "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["causes"] == {"slow": "OUT_OF_TIME"}
    assert error_of(done).endswith("ran out of time: its time bank is empty")
