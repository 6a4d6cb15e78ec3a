import json
import uuid

from fogline.server import Replay
from tests.commands import error_of, fogline, fogline_json


def test_it_stops_at_the_verdict_and_keeps_only_the_matches_that_count(tmp_path):
    flags = "--seed", "s", "--ticks", 25, "--out", "out", "--jobs", 2
    results = fogline_json("compare", "champion", "idle", *flags, cwd=tmp_path)
    counts = [results[key] for key in ("verdict", "wins", "draws", "losses", "score", "pairs")]
    assert counts == ["BETTER", 16, 0, 0, 1, 8]
    assert 0.5 < results["interval"][0] < results["interval"][1] == 1
    assert [(match["seed"], match["seats"][0]) for match in results["matches"][:3]] == [
        ("s-1", "champion"),
        ("s-1", "idle"),
        ("s-2", "champion"),
    ]
    assert json.loads((tmp_path / "out/results.json").read_text()) == results
    replays = sorted((tmp_path / "out").glob("*.fogline"))
    assert [path.name for path in replays] == [match["replay"] for match in results["matches"]]
    assert Replay(replays[0]).rules == "contest"


def test_too_few_maps_decide_nothing_and_the_losses_are_listed(tmp_path):
    flags = "--seed", "s", "--seeds", 1, "--ticks", 25, "--out", "out", "--jobs", 1
    printed = fogline("compare", "新版=idle", "champion", *flags, cwd=tmp_path).stdout
    assert "UNDECIDED: these maps do not show whether 新版" in printed
    assert "won 0, drew 0 and lost 2" in printed
    assert ".fogline  lost this map from both seats" in printed


def test_forfeits_stand_beside_the_verdict_and_a_rejection_is_shown(tmp_path):
    (tmp_path / "listy.py").write_text("def act(view): return []")
    (tmp_path / "frail.py").write_text("def act(view): return {} if view.tick < 3 else 1 / 0")
    flags = "--seeds", 1, "--ticks", 3, "--jobs", 1
    printed = fogline("compare", "listy.py", "frail.py", *flags, cwd=tmp_path).stdout
    assert "may tell.\nBeware: frail forfeited 2 of the 2 matches." in printed
    assert "Rejected plans of listy: 6. The first: MALFORMED" in printed


def test_two_broken_bots_get_no_verdict(tmp_path):
    (tmp_path / "frail.py").write_text("raise ValueError('broken')")
    done = fogline("compare", "frail.py", "frail.py", "--seeds", 1, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "ValueError: broken" in done.stderr
    assert "no map could be counted" in done.stderr


def test_it_takes_exactly_two_bots(tmp_path):
    assert "NEW and OLD, not 1" in error_of(fogline("compare", "idle", cwd=tmp_path))


def test_a_scenario_is_one_map_and_forfeits_are_counted(tmp_path):
    def player(number):
        core = {"id": str(uuid.UUID(int=number)), "type": "CORE", "position": [9 * number, 0]}
        return {"objects": [core]}

    (tmp_path / "two.json").write_text(
        json.dumps({"players": {"red": player(1), "blue": player(2)}})
    )
    (tmp_path / "frail.py").write_text("def act(view): return {} if view.tick < 5 else 1 / 0")
    flags = "--scenario", "two.json", "--ticks", 5
    results = fogline_json("compare", "idle", "frail.py", *flags, cwd=tmp_path)
    assert (results["verdict"], results["pairs"], results["wins"]) == ("UNDECIDED", 1, 2)
    assert results["forfeits"] == {"idle": 0, "frail": 2}


def test_it_plays_on_to_the_least_number_of_maps_and_gives_the_mean_margin(tmp_path):
    flags = "--seed", "s", "--ticks", 25, "--min-seeds", 9
    results = fogline_json("compare", "champion", "idle", *flags, cwd=tmp_path)
    held = [match["standings"][0]["beacon_ticks"] for match in results["matches"]]
    assert (results["pairs"], results["margin"]) == (9, round(sum(held) / 18, 2))
    assert results["margin"] > 0
