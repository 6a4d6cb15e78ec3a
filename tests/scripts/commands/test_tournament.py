import json
import signal
import subprocess
import time

from fogline.server import Replay
from tests.commands import FOGLINE, PATIENCE_SECONDS, error_of, fogline, fogline_json


def test_seats_rotate_and_the_better_bot_is_rated_higher(tmp_path):
    flags = "--seeds", 2, "--seed", "s", "--ticks", 40, "--out", "out"
    results = fogline_json("tournament", "idle", "champion", *flags, cwd=tmp_path)
    assert [(match["seed"], match["seats"][0]) for match in results["matches"]] == [
        (seed, first) for seed in ("s-1", "s-2") for first in ("idle", "champion")
    ]
    best, worst = results["ratings"]
    assert (best["name"], best["wins"], worst["wins"]) == ("champion", 4, 0)
    assert best["rating"] > worst["rating"]
    assert 0 < best["uncertainty"] < 25 / 3
    assert json.loads((tmp_path / "out/results.json").read_text()) == results
    for match in results["matches"]:
        assert Replay(tmp_path / "out" / match["replay"]).result.checksum == match["checksum"]
    again = fogline("tournament", "idle", "champion", *flags, cwd=tmp_path)
    assert "holds the results of another tournament" in error_of(again)


def test_a_bot_that_crashes_comes_last(tmp_path):
    (tmp_path / "frail.py").write_text("raise ValueError('broken')")
    flags = "--seeds", 1, "--ticks", 3, "--json"
    done = fogline("tournament", "frail.py", "idle", *flags, cwd=tmp_path)
    last = json.loads(done.stdout)["ratings"][-1]
    assert (last["name"], last["troubles"], last["mean_place"]) == ("frail", 2, 2)
    assert "ValueError: broken" in done.stderr


def test_ctrl_c_keeps_the_results_so_far(tmp_path):
    flags = "--seeds", "50", "--seats", "2", "--ticks", "5", "--out", "out", "--json"
    command = [*FOGLINE, "tournament", "idle", "idle", "random", *flags]
    playing = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE)
    results = tmp_path / "out/results.json"
    while not (results.exists() and json.loads(results.read_text())["matches"]):
        assert playing.poll() is None
        time.sleep(0.05)
    playing.send_signal(signal.SIGINT)
    printed = json.loads(playing.communicate(timeout=PATIENCE_SECONDS)[0])
    assert printed == json.loads(results.read_text())
    assert 0 < len(printed["matches"]) < printed["planned"] == 300
    assert playing.returncode == 130


def test_a_tournament_that_played_nothing_can_be_tried_again_in_its_folder(tmp_path):
    arguments = "tournament", "idle", "idle", "--ticks", 1, "--seeds", 1, "--out", "cup"
    assert "--tick-seconds" in error_of(fogline(*arguments, "--tick-seconds", 0, cwd=tmp_path))
    assert len(fogline_json(*arguments, cwd=tmp_path)["matches"]) == 2
