import sys

import pytest
from click.testing import CliRunner

from fogline.engine import Game
from fogline.scripts import load_bot
from fogline.scripts.cli import fogline
from fogline.server import Replay
from tests.commands import fogline_json, needs


def init(folder):
    result = CliRunner().invoke(fogline, ["init", str(folder)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


def test_a_file_that_exists_is_kept(tmp_path):
    (tmp_path / "bot.py").write_text("mine")
    assert f"Kept {tmp_path / 'bot.py'}" in init(tmp_path)
    assert (tmp_path / "bot.py").read_text() == "mine"
    names = {file.name for file in tmp_path.iterdir()}
    assert names == {"bot.py", "stdio_bot.py", "stdio_bot.js", "cpp_bot"}


def test_nothing_is_added_to_a_folder_that_exists(tmp_path):
    (tmp_path / "cpp_bot").mkdir()
    (tmp_path / "cpp_bot/main.cpp").write_text("mine")
    assert f"Kept {tmp_path / 'cpp_bot'}" in init(tmp_path)
    assert [file.name for file in (tmp_path / "cpp_bot").iterdir()] == ["main.cpp"]


@pytest.mark.parametrize(
    "starter",
    [
        "bot.py",
        f'stdio:"{sys.executable}" stdio_bot.py',
        "stdio:node stdio_bot.js",
        "cpp_bot",
    ],
    ids=["file", "python", "javascript", "cpp"],
)
def test_a_starter_builds_an_army_and_beats_farmer(tmp_path, monkeypatch, starter):
    if starter.endswith(".js"):
        needs("node")
    if starter == "cpp_bot":
        needs("g++")
    init(tmp_path / "新" / "bots")
    monkeypatch.chdir(tmp_path / "新" / "bots")
    bots = {"starter": load_bot(starter), "farmer": load_bot("farmer")}
    game = Game(list(bots), rules="contest", seed="7")
    for _ in range(80):
        assert game.step({name: bot.act(game.view(name)) for name, bot in bots.items()}) == {}
    view = game.view("starter")
    assert view.scores.beacon_ticks > 40
    assert view.scores.deposited > 10
    assert len(view.vanguards) > 1


def test_every_starter_takes_its_number_of_workers_as_a_parameter(tmp_path):
    needs("node", "g++")
    init(tmp_path)
    bots = {
        "file": "bot.py",
        "python": f'stdio:"{sys.executable}" stdio_bot.py',
        "javascript": "stdio:node stdio_bot.js",
        "cpp": "cpp_bot",
    }
    seats = [f"{name}={bot}" for name, bot in bots.items()]
    params = [f"--param={name}.workers=1" for name in bots]
    match = "--rules", "contest", "--seed", 7, "--ticks", 20, "--replay", "m.fogline"
    fogline_json("run", *seats, *params, *match, cwd=tmp_path)
    workers = [
        [len(moment.view(name).workers) for name in bots]
        for moment in Replay(tmp_path / "m.fogline")
    ]
    assert workers[-1] == [1, 1, 1, 1]
