import shlex

import pytest

from fogline.protocol import enter
from fogline.scripts.common.runtime import Failure
from fogline.scripts.ladder.playing import play_matches
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import BotSpec
from tests.mock_ladder import CLOSED, LOST, READY, assigned, result, scripted


class CrashingCommand:
    """It notes its token, and exits with status 1 once the file `go` is there."""

    def __init__(self, folder, monkeypatch):
        self._file, self.go, self.reported = folder / "tokens", folder / "go", []
        self._file.touch()
        script = 'echo "$2" >> "$0"; until [ -e "$1" ]; do sleep 0.01; done; exit 1'
        command = shlex.join(["sh", "-c", script, str(self._file), str(self.go), "{token}"])
        self._spec = BotSpec("mine", command)

        async def report_crash(_url, token):
            self.reported.append(token)

        monkeypatch.setattr("fogline.scripts.ladder.playing.report_crash", report_crash)

    def tokens(self):
        return self._file.read_text().splitlines()

    def has(self, runs=0, reports=0):
        async def is_true():
            return len(self.tokens()) >= runs and len(self.reported) >= reports

        return is_true

    async def exit(self):
        self.go.touch()
        return True

    async def play(self, *sockets):
        async with scripted(*sockets) as url, enter(url, "token") as entrant:
            playing = play_matches(self._spec, ProcessOptions(None), entrant)
            return [match.id async for match, _ in playing]


async def test_a_command_that_exits_in_an_outage_is_started_again(tmp_path, monkeypatch, capsys):
    bot = CrashingCommand(tmp_path, monkeypatch)
    played = await bot.play(
        [READY, assigned("one"), bot.has(runs=1), LOST],
        [assigned("one"), bot.exit, bot.has(reports=1), result("one"), CLOSED],
    )
    # Only its second exit, with the server up all along, was a crash.
    assert (played, bot.tokens(), len(bot.reported)) == (["one"], ["token of one"] * 2, 1)
    assert capsys.readouterr().err == ""


async def test_a_bot_that_always_crashes_stops_after_five_matches(tmp_path, monkeypatch, capsys):
    bot = CrashingCommand(tmp_path, monkeypatch)
    steps = [
        step
        for n in range(1, 6)
        for step in (READY, assigned(f"m{n}"), bot.has(reports=n), result(f"m{n}", ada="CRASHED"))
    ]
    with pytest.raises(Failure, match="failed in 5 matches in a row"):
        await bot.play([bot.exit, *steps, CLOSED])
    assert "In match m1: mine exited early, with status 1\n" in capsys.readouterr().err
