"""Local matches, with a gateway and without."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from fogline.engine import Game
from fogline.scripts import load_bot
from fogline.scripts.contests.match import MatchJob, play_match
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import parse_bot_specs
from fogline.server import Replay

CURIOUS = """
import asyncio, json, os, httpx
from fogline.protocol import ConnectionFailed, connect
url, token = os.environ["FOGLINE_URL"], os.environ["FOGLINE_TOKEN"]

async def main():
    told = {}
    try:
        async with connect(url, token, source="MANUAL"):
            pass
    except ConnectionFailed as error:
        told["manual"] = str(error)
    told["api"] = httpx.get(os.environ["FOGLINE_GATEWAY_URL"] + "/api/matches").status_code
    async with connect(url, token) as seat:
        async for view in seat:
            await seat.submit({})
        print(json.dumps(told | {"seed": seat.result.seed}))

asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def log_of(name):
    return Path(f"fogline-logs/{name}.log").read_text(encoding="utf-8")


def play(*bots, files=(), **settings):
    for name, source in dict(files).items():
        Path(name).write_text(source)
    settings = {"seed": "s", "ticks": 5, "tick_seconds": 30} | settings
    return play_match(MatchJob(parse_bot_specs(bots), settings, ProcessOptions(), Path("replay")))


async def test_a_bot_on_pipes_plays_the_same_game_as_in_this_process():
    source = "from fogline.scripts import load_bot\nact = load_bot('farmer').act"
    piped = await play("mine.py", "raider", files={"mine.py": source}, rules="frontier", ticks=30)
    built_in = await play("mine=farmer", "raider", rules="frontier", ticks=30)
    assert piped.result == built_in.result == Replay("replay").result


async def test_a_bot_that_crashes_while_leading_forfeits():
    source = """
from fogline.scripts import load_bot
farmer = load_bot("farmer")
def act(view): return 1 / 0 if view.scores.deposited else farmer.act(view)
"""
    outcome = await play("mine.py", "idle", files={"mine.py": source}, ticks=60)
    winner, loser = outcome.result.standings
    assert (winner.name, winner.rank, loser.rank) == ("idle", 1, 2)
    assert loser.deposited > winner.deposited
    assert (outcome.result.forfeits, outcome.result.void) == ({"mine": "CRASHED"}, False)
    assert Replay("replay").result == outcome.result


async def test_a_match_that_fails_is_void(monkeypatch):
    monkeypatch.setattr("fogline.engine.game.resolve", lambda *_: 1 / 0)
    outcome = await play("idle", "idle")
    assert (outcome.result.reason, outcome.result.void, outcome.result.forfeits) == (
        "ERROR",
        True,
        {},
    )


@pytest.mark.parametrize("rules", ["classic", "contest", "frontier"])
async def test_a_match_is_the_game_that_its_bots_would_play_by_themselves(rules):
    game, bots = Game(["farmer", "raider"], rules, "s", 30), ("farmer", "raider")
    players = {name: load_bot(name) for name in bots}
    while not game.is_over:
        game.step({name: bot.act(game.view(name)) for name, bot in players.items()})
    # No time passes while a built-in bot thinks, so not even this clock makes it late.
    outcome = await play(*bots, rules=rules, ticks=30, tick_seconds=0.001, time_bank_seconds=0)
    assert outcome.result.checksum == game.checksum


@pytest.mark.parametrize(
    ("source", "ticks"), [("def act(view): 1 / (2 - view.tick)", 2), ("def act(view", 0)]
)
async def test_bots_that_fail_together_make_the_match_void(source, ticks):
    slower = f"import time; time.sleep(0.2)\n{source}"
    outcome = await play("one.py", "two.py", files={"one.py": source, "two.py": slower})
    result = outcome.result
    assert (result.void, result.ticks) == (True, ticks)
    assert result.forfeits == {"one": "CRASHED", "two": "CRASHED"}
    assert len(list(Replay("replay"))) == ticks + 1


async def test_the_others_play_on_without_a_bot_that_cannot_start():
    result = (await play("typo.py", "idle", "farmer", files={"typo.py": "def act(view"})).result
    assert (result.reason, result.ticks, result.forfeits) == ("COMPLETED", 5, {"typo": "CRASHED"})


async def test_a_command_that_exits_after_its_last_plan_does_not_forfeit():
    source = """
import asyncio, os
from fogline.protocol import connect
async def main():
    async with connect(os.environ["FOGLINE_URL"], os.environ["FOGLINE_TOKEN"]) as seat:
        await anext(seat)
        await seat.submit({})
        open("pid", "w").write(f"{os.getpid()}\\n")
asyncio.run(main())
"""
    waits_for_its_exit = """
import os, pathlib, psutil, time
def act(view):
    pid = pathlib.Path("pid")
    while not (pid.exists() and pid.read_text()) or psutil.pid_exists(int(pid.read_text())):
        time.sleep(0.01)
"""
    files = {"quits": source, "slow.py": waits_for_its_exit}
    quits = "mine=" + shlex.join([sys.executable, "quits"])
    assert (await play(quits, "slow.py", files=files, ticks=1)).result.forfeits == {}


async def test_file_and_stdio_bots_are_told_the_lesser_of_the_deadline_and_the_bank():
    files = {
        "file.py": "def act(view): print(view.seconds_left)",
        "lines": "import json, sys\nfor line in sys.stdin:\n"
        "  print(json.loads(line)['left_ms'] / 1000, file=sys.stderr); print('{}')",
    }
    bots = "file.py", "lines=stdio:" + shlex.join([sys.executable, "lines"])
    clock = {"tick_seconds": 500, "time_bank_seconds": 100, "time_increment_seconds": 300}
    await play(*bots, files=files, ticks=2, **clock)
    for name in "file", "lines":
        first, second = map(float, log_of(name).split())
        assert 300 < first <= 400 < second <= 500


async def test_a_stdio_bot_takes_its_seat_only_once_it_reads():
    options = ProcessOptions(connect_seconds=0.3)
    job = MatchJob(parse_bot_specs(["mine=stdio:sleep 60", "idle"]), {"ticks": 5}, options)
    result = (await play_match(job)).result
    assert (result.ticks, result.forfeits) == (0, {"mine": "NO_SHOW"})


async def test_a_command_gets_no_seed_or_manual_slot_and_a_file_bot_plays_beside_it():
    files = {"curious": CURIOUS, "odd.py": "def act(view): print('✅'); return []"}
    outcome = await play("mine=" + shlex.join([sys.executable, "curious"]), "odd.py", files=files)
    told = json.loads(log_of("mine"))
    assert "UNAUTHORIZED" in told.pop("manual")
    assert told == {"api": 404, "seed": ""}
    assert outcome.result.seed == Replay("replay").seed == "s"
    assert outcome.bots["odd"].rejections == {"MALFORMED": 5}
    assert next(iter(Replay("replay"))).missed("odd").reason == "REJECTED"
    assert "✅" in log_of("odd")
