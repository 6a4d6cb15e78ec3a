"""Local matches, with a server and without."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from fogline.engine import Game
from fogline.scripts.local.bot_specs import parse_bot_specs
from fogline.scripts.local.match import MatchJob, play_match
from fogline.scripts.local.processes import ProcessOptions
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
    assert (outcome.forfeits, outcome.places(), outcome.is_void) == (["mine"], [2, 1], False)


async def test_a_match_that_fails_is_void(monkeypatch):
    monkeypatch.setattr(Game, "step", lambda *_: 1 / 0)
    outcome = await play("idle", "idle")
    assert (outcome.result.reason, outcome.is_void, outcome.forfeits) == ("ERROR", True, [])


async def test_a_late_answer_is_not_taken_for_the_next_ticks():
    source = """
import time
def act(view):
    if view.tick == 1:
        time.sleep(0.75)
        return {"core_action": {"type": "FLY"}}
"""
    outcome = await play("mine.py", files={"mine.py": source}, tick_seconds=0.5)
    assert outcome.bots["mine"].missed_ticks >= 1
    assert (outcome.bots["mine"].rejections, outcome.forfeits) == ({}, [])


async def test_a_command_gets_no_seed_or_manual_slot_and_a_file_bot_plays_beside_it():
    files = {"curious": CURIOUS, "odd.py": "def act(view): print('✅'); return []"}
    outcome = await play("mine=" + shlex.join([sys.executable, "curious"]), "odd.py", files=files)
    told = json.loads(ProcessOptions().last_lines("mine")[-1])
    assert "UNAUTHORIZED" in told.pop("manual")
    assert told == {"api": 401, "seed": ""}
    assert outcome.result.seed == Replay("replay").seed == "s"
    assert outcome.bots["odd"].rejections == {"MALFORMED": 5}
    assert next(iter(Replay("replay"))).missed("odd").reason == "REJECTED"
    assert "✅" in ProcessOptions().last_lines("odd")
