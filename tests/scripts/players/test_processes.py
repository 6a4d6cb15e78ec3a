"""Bots that are commands: what they are given, and what becomes of them."""

import json
import shlex
import sys

import psutil

from fogline.scripts.contests.match import MatchJob, play_match
from fogline.scripts.players import processes
from fogline.scripts.players.specs import parse_bot_specs
from tests.commands import FOGLINE, error_of, fogline, fogline_json

NATIVE = shlex.join([*FOGLINE, "bot"])


def script(folder, source, *arguments):
    (folder / "program").write_text(source)
    return "mine=" + shlex.join([sys.executable, "program", *arguments])


def failure_of(done):
    assert "mine" in error_of(done)
    outcome = json.loads(done.stdout)
    assert (outcome["reason"], outcome["forfeits"]) == ("FORFEIT", ["mine"])
    return outcome["bots"]["mine"]["trouble"]


def run(folder, *arguments, **env):
    return fogline("run", *arguments, "idle", "--ticks", 8, "--json", cwd=folder, **env)


def test_a_command_plays_the_same_game_as_the_built_in_bot(tmp_path):
    flags = "raider", "--seed", 3, "--ticks", 30
    inside = fogline_json("run", "mine=farmer", *flags, cwd=tmp_path)
    outside = fogline_json("run", f"mine={NATIVE} farmer", *flags, cwd=tmp_path)
    assert inside["checksum"] == outside["checksum"]
    report = outside["bots"]["mine"]
    assert 0 < report["think_ms_median"] <= report["think_ms_worst"]
    assert (report["missed_ticks"], report["rejections"], report["trouble"]) == (0, {}, None)


def test_failed_actions_are_counted_by_reason(tmp_path):
    source = "def act(view): return {'unit_actions': {view.units[0].id: {'type': 'DEPOSIT'}}}"
    (tmp_path / "mine.py").write_text(source)
    report = json.loads(run(tmp_path, "mine.py").stdout)["bots"]["mine"]
    assert report["failed_actions"] == {"WORKER_EMPTY": 8}


def test_a_command_gets_its_addresses_and_proxy_variables_that_block_the_network(tmp_path):
    source = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"
    bot = script(tmp_path, source, "{url}", "--key={token}", "$HOME;")
    done = run(tmp_path, bot, NO_PROXY="*", ALL_PROXY="socks5://proxy.invalid")
    assert failure_of(done)["what"] == "exited early, with status 0"
    (url, key, word), env = json.loads((tmp_path / "fogline-logs/mine.log").read_text())
    assert (url, word) == (env["ARENA_HERO_BASE_URL"], "$HOME;")
    assert key == f"--key={env['ARENA_HERO_API_KEY']}" == f"--key={env['FOGLINE_TOKEN']}"
    assert env["FOGLINE_URL"].startswith(url.replace("http", "ws") + "/matches/")
    assert env["HTTPS_PROXY"].startswith("http://127.0.0.1:")
    assert (env["NO_PROXY"], env.get("ALL_PROXY")) == ("127.0.0.1,localhost,::1", None)


async def test_a_bot_that_may_use_the_network_sees_the_systems_proxy(tmp_path, monkeypatch):
    # As on Windows and macOS, where the proxy is a setting and no variable.
    monkeypatch.setattr(processes, "getproxies", lambda: {"https": "http://proxy.invalid"})
    bot = tmp_path / "mine.py"
    bot.write_text("import os\nprint(os.environ['HTTPS_PROXY'])\ndef act(view): pass")
    options = processes.ProcessOptions(tmp_path, allows_network=True)
    await play_match(MatchJob(parse_bot_specs([str(bot), "idle"]), {"ticks": 1}, options))
    assert (tmp_path / "mine.log").read_text() == "http://proxy.invalid\n"


def test_a_bot_that_never_connects_is_ended_with_all_that_it_started(tmp_path):
    source = """
import signal, subprocess, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(subprocess.Popen(["sleep", "100"], start_new_session=True).pid)
print(subprocess.Popen(["sleep", "100"], env={"PATH": "/bin:/usr/bin"}).pid)
time.sleep(100)
"""
    failure = failure_of(run(tmp_path, script(tmp_path, source), "--connect-seconds", 2))
    assert failure["what"] == "did not connect in 2 s"
    children = set(map(int, failure["last_lines"]))
    alive = {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"}
    assert (len(children), children & alive) == (2, set())


def test_a_bot_that_hangs_is_reported_with_its_last_lines(tmp_path):
    source = "import time\ndef act(view):\n    print('pondering')\n    time.sleep(100)"
    (tmp_path / "mine.py").write_text(source)
    done = run(tmp_path, "mine.py", "--tick-seconds", 0.5)
    assert failure_of(done)["what"].startswith("hung")
    assert "| pondering" in done.stderr


def test_a_command_that_does_not_exist_is_named(tmp_path):
    assert (
        "no-such-program: No such file" in failure_of(run(tmp_path, "mine=no-such-program"))["what"]
    )


def test_a_copied_bot_leaves_its_folder_as_it_was(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/bot.py").write_text("def act(view): open('state', 'w').close()")
    assert run(tmp_path, "mine=bot.py", "--copy", "mine=home").returncode == 0
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["bot.py"]
    assert not (tmp_path / "state").exists()
