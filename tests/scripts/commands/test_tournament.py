import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

from fogline.server import Replay
from tests.commands import FOGLINE, PATIENCE_SECONDS, error_of, fogline, fogline_json

CRASHES_WHILE_LEADING = """
from fogline.scripts.bots import BUILT_IN

champion = BUILT_IN["champion"]("0")

def act(view):
    if view.tick == 28:
        raise ValueError("broken")
    return champion.act(view)
"""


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


def test_a_bot_that_crashes_while_leading_forfeits_everywhere(tmp_path):
    (tmp_path / "frail.py").write_text(CRASHES_WHILE_LEADING)
    flags = "--seeds", 1, "--seed", "s", "--ticks", 30, "--rules", "contest", "--out", "out"
    done = fogline("tournament", "frail.py", "idle", *flags, "--no-sandbox", cwd=tmp_path)
    assert "Forfeited by frail, and counted as lost: matches 1, 2." in done.stdout
    assert "ValueError: broken" in done.stderr
    results = json.loads((tmp_path / "out/results.json").read_text())
    last = results["ratings"][-1]
    assert (last["name"], last["troubles"], last["mean_place"]) == ("frail", 2, 2)
    for match in results["matches"]:
        winner, loser = match["standings"]
        assert (match["forfeits"], loser["name"], loser["rank"]) == (["frail"], "frail", 2)
        assert loser["beacon_ticks"] > winner["beacon_ticks"]
    assert "idle,frail,2,0,0" in (tmp_path / "out/head-to-head.csv").read_text()


def test_ctrl_c_keeps_the_results_so_far_and_resuming_finishes_as_if_unbroken(tmp_path):
    arguments = ["tournament", "idle", "champion", "random", "--seats", "2", "--ticks", "25"]
    arguments += ["--rules", "contest", "--seed", "s", "--matches", "12", "--jobs", "1"]
    command = [*FOGLINE, *arguments, "--out", "out", "--json"]
    playing = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE)
    results = tmp_path / "out/results.json"
    while not results.exists():
        assert playing.poll() is None
        time.sleep(0.01)
    playing.send_signal(signal.SIGINT)
    printed = json.loads(playing.communicate(timeout=PATIENCE_SECONDS)[0])
    assert printed == json.loads(results.read_text())
    assert 0 < len(printed["matches"]) < printed["planned"] == 12
    assert playing.returncode == 130

    resuming = *arguments, "--out", "out", "--resume"
    assert "other values of: --ticks" in error_of(fogline(*resuming, "--ticks", 9, cwd=tmp_path))
    resumed, unbroken = (
        fogline_json(*resuming, cwd=tmp_path),
        fogline_json(*arguments, cwd=tmp_path),
    )
    assert resumed["matches"][0] == printed["matches"][0]
    assert resumed["ratings"] == unbroken["ratings"]


def test_a_stored_tournament_of_version_1_resumes_and_plays_its_void_match_again(tmp_path):
    shutil.copytree(Path(__file__).with_name("tournament-1"), tmp_path / "cup")
    arguments = "tournament", "idle", "random", "--ticks", 2, "--seeds", 1, "--out", "cup"
    before = json.loads((tmp_path / "cup/results.json").read_text())["matches"]
    after = fogline_json(*arguments, "--resume", cwd=tmp_path)["matches"]
    assert [match["void"] for match in before + after] == [False, True, False, False]
    assert after[0]["checksum"] == before[0]["checksum"]
    assert after[1]["seed"] == before[1]["seed"]
    assert [path.name for path in tmp_path.glob("cup/*.fogline")] == ["match-0002.fogline"]


def test_a_tournament_that_played_nothing_can_be_tried_again_in_its_folder(tmp_path):
    arguments = "tournament", "idle", "idle", "--ticks", 1, "--seeds", 1, "--out", "cup"
    assert "--tick-seconds" in error_of(fogline(*arguments, "--tick-seconds", 0, cwd=tmp_path))
    assert len(fogline_json(*arguments, cwd=tmp_path)["matches"]) == 2


def test_a_stored_tournament_keeps_its_revision_of_the_rules(tmp_path):
    shutil.copytree(Path(__file__).with_name("tournament-1"), tmp_path / "cup")
    plan = json.loads((tmp_path / "cup/tournament.json").read_text())
    plan["arguments"]["--rules"] = "contest"
    (tmp_path / "cup/tournament.json").write_text(json.dumps(plan))
    arguments = "tournament", "idle", "random", "--ticks", 2, "--rules", "contest", "--out", "cup"
    for seeds in (1, 2):
        fogline_json(*arguments, "--seeds", seeds, "--resume", cwd=tmp_path)
        first = next(iter(Replay(tmp_path / f"cup/match-000{2 * seeds}.fogline")))
        assert first.view("idle").rules.revision == 1
