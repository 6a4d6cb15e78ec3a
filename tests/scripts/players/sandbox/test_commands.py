"""`--sandbox` as organisers use it. Every file, token and listener is the test's own."""

import json
import shlex
import socket
import sys

import httpx
import pytest

from tests.commands import ServerProcess, error_of, fogline, fogline_json
from tests.hand_ins import WAITS, write

SEED = "the-secret-seed"
# It prints what it can find, and then plays. `sought.json` has the paths and port to try.
SPY = """
import glob, json, pathlib, socket
sought = json.loads(pathlib.Path(__file__).with_name("sought.json").read_text())

def look():
    found = [path for path in sought["paths"] if pathlib.Path(path).exists()]
    for path in glob.glob("/proc/[0-9]*/environ") + glob.glob("/proc/[0-9]*/cmdline"):
        text = pathlib.Path(path).read_bytes()
        found += [word for word in ("FOGLINE_TOKEN", "secret-seed") if word.encode() in text]
    if socket.socket().connect_ex(("127.0.0.1", sought["port"])) == 0:
        found.append("listener")
    return found

def act(view):
    print("found", look())
"""
STDIO_SPY = """
import sys, spy
for line in sys.stdin:
    print("found", spy.look(), file=sys.stderr)
    print("{}", flush=True)
"""
EATS = "import time\ndef act(view):\n    held = b'x' * (120 << 20)\n    time.sleep(20)"
SMALL = "--sandbox", "--sandbox-memory-mb", 100


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def test_bots_find_no_token_seed_file_or_listener(tmp_path, port):
    paths = [str(tmp_path / name) for name in ("marks.txt", "rival/bot.py", "fogline-logs")]
    sought = json.dumps({"paths": paths, "port": port})
    write(tmp_path, {"marks.txt": "", "rival/bot.py": WAITS, "a/main.py": STDIO_SPY})
    write(tmp_path, {"a/spy.py": SPY, "a/sought.json": sought})
    write(tmp_path, {"b/spy.py": SPY, "b/sought.json": sought})
    python = shlex.quote(sys.executable)
    bots = f"piped=stdio:{python} a/main.py", "b/spy.py"
    # The rival is a command, so that it has a token, in its environment and its arguments.
    rival = f"rival={python} -m fogline.scripts bot rival/bot.py --token {{token}}"
    flags = "--sandbox", "--seed", SEED, "--ticks", 2
    result = fogline_json("run", *bots, rival, *flags, cwd=tmp_path, COURSE_SEED=SEED)
    assert (result["ticks"], result["forfeits"]) == (2, [])
    for name in ("piped", "spy"):
        assert (tmp_path / f"fogline-logs/{name}.log").read_text() == "found []\n" * 2


def test_a_bot_that_eats_memory_forfeits_alone(tmp_path):
    write(tmp_path, {"eater/eater.py": EATS, "calm/calm.py": WAITS})
    bots = "eater/eater.py", "calm/calm.py", "idle"
    done = fogline("run", *bots, *SMALL, "--ticks", 5, "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (result["ticks"], result["forfeits"]) == (5, ["eater"])
    assert result["bots"]["eater"]["trouble"]["what"] == "used more than 100 MB of memory"
    assert result["bots"]["calm"]["missed_ticks"] == 0


def test_a_tournament_hides_its_results_and_rivals_that_share_a_folder(tmp_path, port):
    sought = json.dumps({"paths": ["out", "rival.py", "absent.py", "notes.txt"], "port": port})
    write(tmp_path, {"spy.py": SPY, "sought.json": sought, "notes.txt": ""})
    write(tmp_path, {"rival.py": WAITS, "absent.py": WAITS})
    flags = "--seeds", 1, "--seats", 2, "--ticks", 1, "--out", "out", "--seed", SEED
    fogline_json("tournament", "spy.py", "rival.py", "absent.py", *flags, cwd=tmp_path)
    logs = {log.read_text() for log in tmp_path.glob("out/*/spy.log")}
    assert logs == {"found ['notes.txt']\n"}


def test_a_bot_on_a_server_plays_without_its_token_or_a_network(tmp_path):
    with ServerProcess(tmp_path) as server:
        sought = json.dumps({"paths": ["fogline.admin-token", "fogline.db"], "port": server.port})
        write(tmp_path, {"spy.py": SPY + "    print('\\x1b[2J')", "sought.json": sought})
        headers = {"Authorization": f"Bearer {server.admin_token}"}
        with httpx.Client(base_url=f"{server.url}/api", headers=headers, trust_env=False) as admin:
            settings = {"ticks": 2, "pacing": "lockstep", "min_players": 1}
            match = admin.post("/matches", json=settings).json()
            seat = admin.post(f"/matches/{match['id']}/players", json={"name": "spy"}).json()
        seat = {"FOGLINE_URL": seat["url"], "FOGLINE_TOKEN": seat["token"]}
        done = fogline("bot", "spy.py", "--sandbox", "--json", cwd=tmp_path, **seat)
    assert json.loads(done.stdout)["ticks"] == 2
    assert done.stderr.count("found []\n") == 2
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize(
    "command", ["run idle", "compare idle --out x", "check", "bot --url ws://127.0.0.1:1/play"]
)
def test_without_bubblewrap_no_bot_is_run(tmp_path, command):
    write(tmp_path, {"mine.py": "open('ran', 'w')"})
    done = fogline(*command.split(), "mine.py", "--sandbox", cwd=tmp_path, PATH=str(tmp_path))
    assert "the sandbox needs bubblewrap" in error_of(done)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.py"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--sandbox --debug", "cannot be used with --debug"),
        ("--sandbox --logs .", "a folder of its own"),
        ("--sandbox-memory-mb 200", "needs --sandbox"),
    ],
)
def test_flags_that_would_weaken_the_sandbox_are_refused(tmp_path, flags, cause):
    write(tmp_path, {"mine.py": WAITS})
    assert cause in error_of(fogline("run", "mine.py", "idle", *flags.split(), cwd=tmp_path))


def test_without_bubblewrap_a_tournament_names_the_way_out_and_check_says_so(tmp_path):
    write(tmp_path, {"mine.py": WAITS})
    arguments, path = ("tournament", "mine.py", "idle", "--ticks", 1, "--seeds", 1), str(tmp_path)
    assert "--no-sandbox" in error_of(fogline(*arguments, cwd=tmp_path, PATH=path))
    assert len(fogline_json(*arguments, "--no-sandbox", cwd=tmp_path, PATH=path)["matches"]) == 2
    checked = fogline("check", "mine.py", cwd=tmp_path, PATH=path)
    assert (checked.returncode, "without a sandbox" in checked.stderr) == (0, True)


def test_a_command_reaches_its_own_match_and_no_other_port(tmp_path, port):
    write(tmp_path, {"a/spy.py": SPY, "a/sought.json": json.dumps({"paths": [], "port": port})})
    command = f"mine={shlex.quote(sys.executable)} -m fogline.scripts bot a/spy.py"
    result = fogline_json("run", command, "idle", "--sandbox", "--ticks", 2, cwd=tmp_path)
    assert result["bots"]["mine"]["valid_plans"] == 2
    assert "listener" not in (log := (tmp_path / "fogline-logs/mine.log").read_text())
    assert log.count("found [") == 2


def test_a_build_and_a_debugged_bot_see_no_file_or_listener(tmp_path, port):
    sought = json.dumps({"paths": [str(tmp_path / "marks.txt")], "port": port})
    build = 'build = """python3 -c "import bot; print(bot.look(), file=open(\'seen\', \'w\'))" """'
    bot = SPY + "    print('built', open('seen').read())"
    write(
        tmp_path, {"marks.txt": "", "a/bot.py": bot, "a/sought.json": sought, "a/bot.toml": build}
    )
    fogline_json("run", "one=idle", "idle", "--ticks", 1, "--replay", "r", cwd=tmp_path)
    flags = "--player", "one", "--tick", 1, "--sandbox"
    done = fogline("replay", "debug", "r", "a", *flags, cwd=tmp_path)
    assert "found []\nbuilt []" in done.stderr
    assert "That is the same as in the match." in done.stdout
