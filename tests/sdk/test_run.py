import json
import shlex

from tests.commands import fogline
from tests.sdk.sdk_process import PROGRAMS


def run(sdk_python, rules, folder):
    bot = "mine=" + shlex.join([sdk_python, str(PROGRAMS / "no_address.py")])
    return fogline("run", "--rules", rules, bot, "idle", "--ticks", 5, "--json", cwd=folder)


def test_a_bot_that_names_no_server_plays_on_the_local_one(rules, sdk_python, tmp_path):
    done = run(sdk_python, rules, tmp_path)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)["bots"]["mine"]
    assert (report["missed_ticks"], report["failed_actions"]) == (0, {"WORKER_EMPTY": 5})


def test_the_wrong_ruleset_gets_a_hint(rules, sdk_python, tmp_path):
    done = run(sdk_python, "classic" if rules == "modern" else "modern", tmp_path)
    assert done.returncode != 0
    assert "ProtocolError" in done.stderr
    assert f"try --rules {rules}" in done.stderr
