import asyncio
import json
import re
import shlex
import sys
from contextlib import suppress

import pytest

from fogline.protocol import ConnectionFailed, enter
from fogline.protocol.codec import Close
from fogline.scripts.ladder.bot_command import play_ladder
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import BotSpec
from fogline.scripts.terminal.status import printing_status
from tests.commands import error_of, fogline, needs
from tests.ladder_commands import short_ladder
from tests.live import eventually
from tests.mock_ladder import CLOSED, LOST, READY, scripted

CRASHES_ONCE = """
from pathlib import Path
seen = []
def act(view):
    seen.append(view.tick)
    print("seen", seen)
    if view.tick == 2 and not Path("crashed").exists():
        Path("crashed").touch()
        1 / 0
"""


async def test_each_match_gets_a_fresh_bot_and_a_crash_costs_one_match(tmp_path):
    (tmp_path / "bot.py").write_text(CRASHES_ONCE)
    async with short_ladder(absent_seconds=600) as ladder:
        done = await ladder.play("bot.py", "--matches", "2", "--new-version", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        crashed, played = done.stdout.splitlines()
        assert crashed.startswith("Lost against idle (ada crashed). Rating ")
        assert played.startswith("Drew against idle. Rating ")
        assert (await ladder.live.public.get(played.split("Replay: ")[1])).is_success
        row = await ladder.row()
    assert re.findall(r"seen \[(.*)\]", done.stderr) == ["1", "1, 2", "1", "1, 2", "1, 2, 3"]
    assert "bot.py:9: ZeroDivisionError" in done.stderr
    assert (row["matches"], row["forfeits"], row["version"]) == (2, 1, 2)


async def test_a_bot_that_cannot_start_is_told_why_and_forfeits_nothing(tmp_path):
    (tmp_path / "typo.py").write_text("def act(view)")
    (tmp_path / "hero.py").write_text("from arena_hero import ArenaHeroClient")
    async with short_ladder() as ladder:
        typo = await ladder.play("typo.py", "--new-version", cwd=tmp_path)
        hero = await ladder.play("hero.py", cwd=tmp_path)
        piped = await ladder.play("mine=cat", cwd=tmp_path)
        row = await ladder.row()
    assert (row["matches"], row["version"]) == (0, 1)
    assert error_of(piped).endswith("give it as mine=stdio:cat")
    assert error_of(typo).startswith("fogline: typo crashed: typo.py: SyntaxError")
    assert "mine=python hero.py" in error_of(hero)


def test_a_file_in_another_language_is_told_to_use_stdio(tmp_path):
    (tmp_path / "bot.js").touch()
    seat = "--url", "ws://127.0.0.1:1/ladders/spring/play", "--token", "secret"
    assert "=stdio:./bot.js" in error_of(fogline("bot", "bot.js", *seat, cwd=tmp_path))


async def test_a_sandboxed_stdio_bot_plays_and_leaves_no_file(tmp_path):
    needs("bwrap")
    source = "import sys\nopen('left', 'x')\nfor line in sys.stdin: print('{}')"
    (tmp_path / "bot.py").write_text(source)
    bot = "stdio:" + shlex.join([sys.executable, "bot.py"])
    async with short_ladder() as ladder:
        done = await ladder.play(bot, "--sandbox", "--matches", "2", "--json", cwd=tmp_path)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["outcome"], each["forfeits"]) for each in results] == [("draw", {})] * 2
    assert not (tmp_path / "left").exists()


@pytest.mark.parametrize("is_in_match", [True, False])
async def test_ctrl_c_warns_only_of_a_match_that_it_leaves(capsys, is_in_match):
    bot = BotSpec("mine", "idle"), ProcessOptions()
    async with short_ladder(pacing="deadline" if is_in_match else "lockstep") as ladder:

        async def has_started():
            live = await ladder.live.public.get("/api/matches?ladder=cup&started=true")
            return live.json()["matches"]

        seat = ladder.entrant["url"], ladder.entrant["token"]
        playing = asyncio.create_task(
            play_ladder(*bot, *seat, False, None, lambda *_: playing.cancel())
        )
        if is_in_match:
            await eventually(has_started)
            playing.cancel()
        await asyncio.wait([playing])
    assert ("The match against idle is not over" in capsys.readouterr().err) == is_in_match


@pytest.mark.parametrize("close", [LOST, (Close.REFUSED, "REPLACED")])
async def test_only_a_lost_connection_is_said_to_be_tried_again(capsys, monkeypatch, close):
    monkeypatch.setattr("fogline.scripts.terminal.status._POLL_SECONDS", 0.001)
    async with scripted([READY, close], [CLOSED]) as url, enter(url, "token") as entrant:
        with printing_status(entrant, {}):
            with suppress(ConnectionFailed):
                await anext(entrant, None)
            await asyncio.sleep(0.01)  # As while a bot's process is being stopped.
    assert ("Trying again" in capsys.readouterr().err) == (close == LOST)
