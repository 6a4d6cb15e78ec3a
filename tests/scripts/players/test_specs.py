from pathlib import Path

import pytest

from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.specs import parse_bot_specs, seated


@pytest.fixture(autouse=True)
def two_versions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ("new/bot.py", "old/bot.py", "v1.py", "农夫.py"):
        Path(file).parent.mkdir(exist_ok=True)
        Path(file).touch()


@pytest.mark.parametrize(
    "labels", [("新版", "旧版"), ("नया", "पुराना"), ("a-b", "a.b"), ("é", "bot")]
)
def test_labels_that_tidy_to_one_name_keep_their_own_folders(labels):
    new, old = labels
    specs = parse_bot_specs([f"{new}=bot.py", f"{old}=bot.py"], [f"{old}=old", f"{new}=new"])
    assert [(spec.label, str(spec.folder)) for spec in specs] == [(new, "new"), (old, "old")]
    assert specs[0].name != specs[1].name


def test_a_files_extension_may_be_in_capitals():
    Path("MINE.PY").touch()
    assert [spec.is_file for spec in parse_bot_specs(["MINE.PY", "new=MINE.PY"])] == [True, True]


def test_a_bot_that_plays_under_another_name_is_shown_with_both():
    specs = parse_bot_specs(["v1.py", "农夫.py", "idle"])
    assert [spec.shown for spec in specs] == ["v1.py (bot_v1)", "农夫.py (bot)", "idle"]


@pytest.mark.parametrize(
    ("copies", "error"), [(["旧版=old"], "but the bots are"), (["新版=new", "新版=old"], "twice")]
)
def test_a_copy_that_fits_no_bot_is_refused(copies, error):
    with pytest.raises(Failure, match=error):
        parse_bot_specs(["新版=bot.py"], copies)


def test_a_bot_named_like_a_player_of_the_scenario_takes_nobodys_seat():
    seats = seated(parse_bot_specs(["farmer", "raider", "idle"]), ["idle", "blue"])
    assert [(name, spec.bot) for name, spec in seats.items()] == [
        ("idle", "farmer"),
        ("blue", "raider"),
        ("idle_2", "idle"),
    ]


@pytest.mark.parametrize(
    ("bot", "error"),
    [
        ("old=stdio:./not_built", "./not_built, was not found"),
        ("old=no-such-program --fast", "no-such-program, was not found"),
        ("old=v2.py", "v2.py, was not found"),
        ("old=vetran", "vetran, was not found"),
        ("old=stdio:./v1.py", "is not executable"),
        ("old=stdio:sh -e old/bot.sh", "names old/bot.sh, which does not exist"),
        ("old=sh odl/bot.py", "names odl/bot.py, which does not exist"),
    ],
)
def test_a_missing_program_or_script_is_refused(bot, error):
    with pytest.raises(Failure, match=error):
        parse_bot_specs(["idle", bot])


def test_a_copied_bots_script_is_looked_for_in_its_folder():
    [spec] = parse_bot_specs(["mine=sh bot.py --save new.py"], ["mine=old"])
    assert spec.command() == ["sh", "bot.py", "--save", "new.py"]


def test_a_folder_a_zip_and_a_bot_py_go_by_their_own_names():
    Path("李.Zip").touch()
    specs = parse_bot_specs(["new/", "old/bot.py", "李.Zip", "li_=old"])
    assert [spec.shown for spec in specs] == ["new", "old", "李 (bot)", "li_"]
    assert [spec.is_hand_in for spec in specs] == [True, False, True, True]
