import csv
import json
import shlex
import subprocess

import pytest
from click.testing import CliRunner

from fogline.scripts.commands.ladder import command
from fogline.scripts.common.runtime import Failure
from tests.commands import FOGLINE, PATIENCE_SECONDS, ServerProcess, environment


@pytest.fixture
def ladder(tmp_path, monkeypatch):
    """Runs `fogline ladder` in this process, beside a real server, and returns what it prints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)  # The command would replace pytest's.
    with ServerProcess(tmp_path) as server:

        def run(line):
            arguments = [*shlex.split(line), "--server", server.url]
            return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout

        yield run


def test_an_organiser_goes_from_nothing_to_a_final_ranking(ladder, tmp_path):
    created = ladder("create cup --open --invitation 'a b' --house-bots idle --ticks 3")
    assert "/ladders/cup/join#code=a%20b" in created
    assert "/ladders/cup/wall#code=a%20b" in created
    assert "SDK 0.2.9 needs a ladder with rules built on modern" in created
    assert len(ladder("add cup 007 lin --json").splitlines()) == 2
    for line, cause in [
        ("create cup", "NAME_TAKEN"),
        ("create other --max-players 1", "--max-players is the seats of each match"),
        ("add cup Ада bob eve", "INVALID_NAME: 'Ада'.* Not signed up either: bob eve$"),
        ("show 'cup?'", "UNKNOWN_LADDER"),
        ("renew cup ..", "only dots"),
    ]:
        with pytest.raises(Failure, match=cause):
            ladder(line)
    ladder("remove cup lin")
    ladder("pause cup")
    assert ladder("list").startswith("cup: paused")
    ladder("resume cup")

    printed = ladder("renew cup 007").splitlines()[1]
    variable, _, *arguments = shlex.split(printed.replace("BOT", "idle"))
    env = environment(FOGLINE_TOKEN=variable.removeprefix("FOGLINE_TOKEN="))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*FOGLINE, *arguments], env=env, **pipes) as bot:
        try:
            assert bot.stdout.readline().startswith("Drew against idle.")
            assert "is closed" in ladder("close cup")
            assert "The ladder is closed" in bot.communicate(timeout=PATIENCE_SECONDS)[1]
        finally:
            bot.kill()
    assert bot.returncode == 0

    assert ladder("prune cup --keep 0") != "Replays deleted: 0.\n"
    (tmp_path / "fogline.admin-token").unlink()  # Reading needs none.
    ladder("export cup --out ranking.csv")
    rows = list(csv.DictReader((tmp_path / "ranking.csv").read_text().splitlines()))
    matches = str(json.loads(ladder("show cup --json"))["matches"])
    assert {row["name"]: row["draws"] for row in rows} == {"'007": matches, "idle": matches}
