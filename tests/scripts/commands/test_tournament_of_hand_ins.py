import csv
import gzip
import json
import os
import sys

import pytest

from fogline.server import Replay
from tests.commands import error_of, fogline, fogline_json, needs
from tests.hand_ins import WAITS, write, write_class

COURSE = 'name = "course"\nbase = "contest"\n[match]\nticks = 6\ntick_seconds = 20'
CRASHES = "def act(view):\n    if view.tick == 6: raise ValueError('frail secret')"


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_a_folder_of_hand_ins_gives_a_ranking_and_a_folder_for_each_author(tmp_path):
    needs("bwrap", "g++", "node")
    write_class(tmp_path / "entries")
    write(tmp_path, {"course.toml": COURSE, "entries/slow/bot.py": CRASHES, "entries/<b>.rar": ""})
    entries = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.glob("entries/*"))
    flags = "--rules", "course.toml", "--seats", 2, "--matches", 14, "--out", "final"
    done = fogline("tournament", *entries, *flags, cwd=tmp_path)
    assert "Played 14 of 14 matches, under the rules course." in done.stdout
    assert "--resume" not in done.stdout

    final = tmp_path / "final"
    ranking = rows_of(final / "ranking.csv")
    assert ",".join(ranking[0]) == (
        "rank,name,label,rating,uncertainty,matches,wins,draws,losses,forfeits,sha256"
    )
    played = {row["label"]: (row["matches"], row["forfeits"]) for row in ranking if row["rank"]}
    labels = "'007", "ada", "cpp", "lin", "loud", "农夫"
    assert played == dict.fromkeys(labels, ("4", "0")) | {"slow": ("4", "4")}
    assert [row["label"] for row in ranking[-2:]] == ["'<b>", "broken"]
    assert "not_installed" in (final / "entrants/broken/summary.txt").read_text()
    page = (final / "index.html").read_text()
    assert ("<b>" in page, "&lt;b&gt;" in page, page.count("<line ")) == (False, True, 7)

    assert (final / "entrants/slow/summary.txt").read_text().count("was forfeited") == 4
    for file in final.glob("entrants/*/*"):
        content = file.read_bytes()
        if file.suffix == ".fogline":
            assert sum(1 for _ in Replay(file)) == 7
            assert b"secret" not in gzip.decompress(content)
        is_adas_log = file.parent.name == "ada" and file.name.endswith((".log", ".notes.json"))
        assert (b"ada's secret" in content) == is_adas_log
        assert b"frail secret" not in content or file.parent.name == "slow"


@pytest.fixture
def tournament(tmp_path):
    def play(*arguments):
        flags = "--ticks", 1, "--out", "cup", "--no-sandbox", "--json"
        done = fogline("tournament", *arguments, *flags, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout), done.stderr

    return play


def test_resuming_plays_only_what_a_change_a_late_entrant_or_more_seeds_need(tmp_path, tournament):
    def written():
        return {path.name: path.stat().st_ino for path in tmp_path.glob("cup/*.fogline")}

    write(tmp_path, {"新.py": WAITS, "旧.py": "import helper\n" + WAITS, "helper.py": ""})
    first, _ = tournament("新.py", "旧.py", "idle", "--seats", 2, "--seeds", 1)
    names, before = {r["label"]: r["name"] for r in first["ratings"]}, written()
    write(tmp_path, {"helper.py": "x = 1", "notes.txt": "", "一.py": WAITS})
    second, said = tournament("一.py", "idle", "旧.py", "新.py", "--seeds", 1, "--resume")
    assert "旧.py (bot_2) has changed, so its matches are played again." in said
    assert "一.py (bot_3) is a late entrant." in said
    assert "Matches kept: 2. Left to play: 4. Added: 6." in said
    assert names.items() < {r["label"]: r["name"] for r in second["ratings"]}.items()
    kept = [m["replay"] for m in first["matches"] if names["旧.py"] not in m["seats"]]
    assert [written()[name] for name in kept] == [before[name] for name in kept]

    resuming = "tournament", "idle", "旧.py", "新.py", "--out", "cup", "--resume"
    assert "also has 一.py" in error_of(fogline(*resuming, cwd=tmp_path))


def test_more_seeds_and_a_late_entrant_under_a_cap_add_matches(tournament):
    assert tournament("idle", "random", "--seeds", 1)[0]["planned"] == 2
    results, said = tournament("idle", "random", "--seeds", 3, "--matches", 6, "--resume")
    assert "Matches kept: 2. Left to play: 0. Added: 4. Seeds: 3." in said
    results, _ = tournament("idle", "random", "farmer", "--seeds", 3, "--matches", 6, "--resume")
    assert {r["name"]: r["matches"] for r in results["ratings"]}["farmer"] == 6


def test_a_tournament_that_stopped_in_its_checks_resumes(tmp_path, tournament):
    write(tmp_path, {"ada/bot.py": "1 / 0"})
    arguments = "ada", "idle", "--seeds", 1
    flags = "--ticks", 1, "--out", "cup", "--no-sandbox"
    assert "too few" in error_of(fogline("tournament", *arguments, *flags, cwd=tmp_path))
    write(tmp_path, {"ada/bot.py": WAITS})
    assert len(tournament(*arguments, "--resume")[0]["matches"]) == 2


def test_a_hand_in_that_never_played_may_be_withdrawn(tmp_path, tournament):
    write(tmp_path, {"notes.txt": ""})
    tournament("idle", "random", "notes.txt", "--seats", 2, "--seeds", 1)
    results, said = tournament("idle", "random", "--seeds", 1, "--resume")
    assert (len(results["ratings"]), "kept: 2. Left to play: 0." in said) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems have no such names.")
def test_any_name_is_stored_and_shown(tmp_path, tournament):
    latin = os.fsdecode(b"caf\xe9")
    write(tmp_path, {f"{latin}/bot.py": WAITS, f"no{latin}/{latin}": "", "שלום.py": WAITS})
    results, _ = tournament(latin, f"no{latin}", "שלום.py", "--seeds", 1)
    played = {rating["label"]: rating["matches"] for rating in results["ratings"]}
    assert played == {"caf\\xe9": 2, "שלום.py": 2, "nocaf\\xe9": 0}
    assert "<bdi>שלום.py</bdi> (bot)" in (tmp_path / "cup/index.html").read_text()


def test_an_edit_in_mid_run_changes_no_match(tmp_path, tournament):
    edits = f"open({str(tmp_path / 'helper.py')!r}, 'w').write('1 / 0')"
    write(tmp_path, {"mine.py": f"import helper\n{edits}\n{WAITS}", "helper.py": ""})
    results, _ = tournament("mine.py", "idle", "--seeds", 1)
    assert (tmp_path / "helper.py").read_text() == "1 / 0"
    assert [match["forfeits"] for match in results["matches"]] == [[], []]


def test_matches_that_can_only_be_void_are_finished(tmp_path):
    write(tmp_path, {"one.py": CRASHES, "two.py": CRASHES})
    arguments = "tournament", "one.py", "two.py", "--seeds", 1, "--no-sandbox", "--out", "cup"
    printed = fogline(*arguments, cwd=tmp_path).stdout
    assert ("Void, since" in printed, "--resume" in printed) == (True, False)
    assert "kept: 2. Left to play: 0." in fogline(*arguments, "--resume", cwd=tmp_path).stderr


def test_a_stored_tournament_of_version_1_keeps_its_names_for_files_called_bot(
    tmp_path, tournament
):
    write(tmp_path, {"ada/bot.py": WAITS, "lin/bot.py": WAITS})
    bots = "bot=ada/bot.py", "bot_2=lin/bot.py"
    tournament(*bots, "--seeds", 1)
    plan = json.loads((tmp_path / "cup/tournament.json").read_text())
    plan["arguments"]["bots"], plan["version"] = ["ada/bot.py", "lin/bot.py"], 1
    del plan["bots"]
    (tmp_path / "cup/tournament.json").write_text(json.dumps(plan))
    results, said = tournament("ada/bot.py", "lin/bot.py", "--seeds", 1, "--resume")
    assert "Matches kept: 2. Left to play: 0." in said
    assert {r["label"]: r["name"] for r in results["ratings"]} == {"ada": "bot", "lin": "bot_2"}


def test_a_match_table_gives_the_defaults_and_flags_win(tmp_path):
    write(tmp_path, {"course.toml": COURSE})
    arguments = "run", "idle", "idle", "--rules", "course.toml"
    assert fogline_json(*arguments, cwd=tmp_path)["ticks"] == 6
    result = fogline_json(*arguments[:3], "--ticks", 2, *arguments[3:], cwd=tmp_path)
    assert (result["ticks"], result["rules"]) == (2, "course")
    assert fogline("rules", "course.toml", cwd=tmp_path).stdout.endswith("tick_seconds = 20\n")
    write(tmp_path, {"course.toml": "[match]\nticks = 0"})
    assert "`match.ticks` must be a whole number" in error_of(fogline(*arguments, cwd=tmp_path))
