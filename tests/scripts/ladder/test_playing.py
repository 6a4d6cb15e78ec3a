import shlex
import sys

import pytest

from fogline.protocol import enter
from fogline.scripts.common.runtime import Failure
from fogline.scripts.ladder.fresh_bot import LadderBot
from fogline.scripts.ladder.playing import play_matches
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.processes import ProcessOptions
from tests.mock_ladder import CLOSED, LOST, READY, assigned, result, scripted


class CrashingCommand:
    """It notes its token, and exits with status 1."""

    def __init__(self, folder):
        self._file, self.said = folder / "tokens", []
        self._file.touch()
        source = "import sys; print(sys.argv[2], file=open(sys.argv[1], 'a')); sys.exit(1)"
        command = shlex.join([sys.executable, "-S", "-c", source, str(self._file), "{token}"])
        self._bot = LadderBot(BotSpec("mine", command), ProcessOptions())

    def tokens(self):
        return self._file.read_text().splitlines()

    def has_run(self, times):
        async def is_true():
            return len(self.tokens()) >= times

        return is_true

    async def play(self, *sockets):
        async with scripted(*sockets) as url, enter(url, "token") as entrant:
            playing = play_matches(self._bot, entrant, self.said.append)
            return [match.id async for match, _ in playing]


async def test_a_command_that_exits_in_an_outage_is_started_again_in_its_seat(tmp_path):
    bot = CrashingCommand(tmp_path)
    played = await bot.play(
        [READY, assigned("one"), bot.has_run(1), LOST],
        [assigned("one"), bot.has_run(2), result("one"), CLOSED],
    )
    assert (played, bot.tokens(), bot.said) == (["one"], ["token of one"] * 2, [])


async def test_a_bot_that_always_crashes_stops_after_five_matches(tmp_path):
    bot = CrashingCommand(tmp_path)
    steps = [
        step
        for n in range(1, 6)
        for step in (READY, assigned(f"m{n}"), bot.has_run(n), result(f"m{n}", ada="NO_SHOW"))
    ]
    with pytest.raises(Failure, match="failed in 5 matches in a row"):
        await bot.play([*steps, CLOSED])
    assert bot.said[0] == "In match m1: mine exited early, with status 1"
