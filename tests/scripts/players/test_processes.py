"""Bots that are commands: what they are given, and what becomes of them."""

import json
import shlex
import sys
from pathlib import Path

import psutil
import pytest

from fogline.scripts.contests.match import MatchJob, play_match
from fogline.scripts.players import processes
from fogline.scripts.players.specs import parse_bot_specs
from tests.commands import FOGLINE, error_of, fogline, fogline_json

FIXTURE = Path(__file__).parents[2] / "fixtures/replay-2-crashed-1.fogline"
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


def test_a_long_log_keeps_its_start_and_its_end(tmp_path):
    source = "print('first'); print('x' * (6 << 20)); print('last')\ndef act(view): pass"
    (tmp_path / "mine.py").write_text(source)
    assert run(tmp_path, "mine.py").returncode == 0
    log = (tmp_path / "fogline-logs/mine.log").read_text()
    assert log.startswith("first")
    assert log.endswith("last\n")
    assert "passed 4 MB" in log
    assert len(log) < (4 << 20) + 5000


@pytest.mark.parametrize(
    "command",
    [
        "run mine.py idle --ticks 1 --logs .",
        f"replay debug {FIXTURE} mine.py --player raider --tick 1 --no-stop",
    ],
    ids=["in its own process", "in ours"],
)
def test_no_bot_inherits_a_secret(tmp_path, command):
    source = "import os\nopen('seen', 'w').write(str(os.environ))\ndef act(view): pass"
    (tmp_path / "mine.py").write_text(source)
    names = "FOGLINE_ADMIN_TOKEN", "FOGLINE_DB", "FOGLINE_TOKEN", "FOGLINE_URL", "PGPASSWORD"
    fogline(*command.split(), cwd=tmp_path, MINE="kept", **dict.fromkeys(names, "made-up"))
    assert "'MINE': 'kept'" in (tmp_path / "seen").read_text()
    assert "made-up" not in (tmp_path / "seen").read_text()


def test_a_copied_bot_leaves_its_folder_as_it_was(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/bot.py").write_text("def act(view): open('state', 'w').close()")
    assert run(tmp_path, "mine=bot.py", "--copy", "mine=home").returncode == 0
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["bot.py"]
    assert not (tmp_path / "state").exists()


def test_each_match_gets_a_fresh_file_bot_that_saves_its_files_and_leaves_no_process(tmp_path):
    source = """
import builtins, os, random, time
builtins.matches = getattr(builtins, "matches", 0) + 1
if not (child := os.fork()):
    os.setsid()
    time.sleep(60)
    os._exit(0)
unflushed = open(f"saved-{os.getpid()}", "w")
print(builtins.matches, child, random.random(), file=unflushed)
def act(view): pass
"""
    (tmp_path / "mine.py").write_text(source)
    flags = "--seeds", 1, "--ticks", 1, "--jobs", 1
    fogline_json("compare", "mine.py", "idle", *flags, cwd=tmp_path)
    counts, children, chance = zip(
        *(p.read_text().split() for p in tmp_path.glob("saved-*")), strict=True
    )
    assert (counts, len(set(chance))) == (("1",) * 3, 3)
    alive = {p.pid for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"}
    assert alive.isdisjoint(map(int, children))
