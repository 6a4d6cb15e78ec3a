import pytest

from tests.commands import error_of, fogline, fogline_json
from tests.hand_ins import WAITS, write, write_zip


def test_a_good_zip_passes_under_the_contests_rules_and_clock(tmp_path):
    write_zip(tmp_path / "ada.zip", {"ada/bot.py": WAITS})
    write(tmp_path, {"course.toml": 'name = "course"\n[match]\nticks = 3.0'})
    printed = fogline("check", "ada.zip", "--rules", "course.toml", cwd=tmp_path).stdout
    assert "OK: ada played 3 ticks under the rules course" in printed
    result = fogline_json("check", "ada.zip", "--ticks", 2, "--rules", "course.toml", cwd=tmp_path)
    assert (result["ok"], result["report"]["valid_plans"]) == (True, 2)
    assert result["sha256"] in printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ada.zip", "course.toml"]


@pytest.mark.parametrize(
    ("files", "cause", "shown"),
    [
        ({"bot.py": "def act(view): 1 / (3 - view.tick)"}, "bot.py:1: ZeroDivisionError", "tick 3"),
        ({"bot.py": "def act(view): return []"}, "no valid plan in 5 ticks", "MALFORMED"),
        ({"bot.toml": 'run = "./missing"'}, "ada ", "missing"),
        ({"bot.toml": 'run = "x"\nbuild = "echo oops; false"'}, "failed to build", "| oops"),
    ],
)
def test_it_says_what_is_wrong(tmp_path, files, cause, shown):
    write(tmp_path / "ada", files)
    done = fogline("check", "ada", cwd=tmp_path)
    assert cause in error_of(done)
    assert shown in done.stderr
