"""The seat's loop with each kind of process. The test is the match, so nothing here is timed."""

import asyncio
import shlex
import sys
from contextlib import asynccontextmanager, nullcontext

import pytest

from fogline.engine import Game, Plan
from fogline.scripts.players.open_bot import open_bot
from fogline.scripts.players.play_seat import SeatAccess
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import BotSpec
from tests.live import eventually

# Each answers tick 1 only once the file `go` is there.
WAITS = """
import os, time
def plan(tick):
    open(f"asked-{tick}", "w").close()
    while not os.path.exists("go"):
        time.sleep(0.01)
    return {"core_action": {"type": f"FOR_{tick}"}}
"""
FILE = WAITS + "def act(view): return plan(view.tick)"
STDIO = (
    WAITS + "import json, sys\nfor l in sys.stdin: print(json.dumps(plan(json.loads(l)['tick'])))"
)


class Seat:
    def __init__(self):
        self.game, self.views, self.plans = Game(["red"]), asyncio.Queue(), asyncio.Queue()
        self.submit = self.plans.put

    def open_tick(self):
        self.views.put_nowait(self.game.view("red"))
        self.game.step({})

    async def __aiter__(self):
        while view := await self.views.get():
            yield view


@asynccontextmanager
async def playing(folder, source, is_stdio):
    (folder / "bot.py").write_text(source)
    bot = "stdio:" + shlex.join([sys.executable, "-S", "bot.py"]) if is_stdio else "bot.py"
    async with open_bot("red", BotSpec("red", bot), ProcessOptions(folder)) as play:
        seat = Seat()
        task = asyncio.create_task(play(SeatAccess(lambda: nullcontext(seat))))
        yield seat
        seat.views.put_nowait(None)
        await task


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def until_exists(path):
    async def exists():
        return path.exists()

    await eventually(exists)


@pytest.mark.parametrize("source", [FILE, STDIO], ids=["file", "stdio"])
async def test_a_late_answer_is_not_taken_for_the_next_tick(tmp_path, source):
    async with playing(tmp_path, source, source == STDIO) as seat:
        seat.open_tick()
        await until_exists(tmp_path / "asked-1")
        seat.open_tick()
        (tmp_path / "go").touch()
        assert await seat.plans.get() == {"core_action": {"type": "FOR_2"}}
    assert seat.plans.empty()
    assert (tmp_path / "red.log").read_text() == "red, tick 1: no plan came before the deadline\n"


async def test_a_stdio_plan_that_names_its_tick_may_skip_earlier_ones(tmp_path):
    source = "input(); open('asked', 'w'); input(); print('{\"tick\": 2}'); input()"
    async with playing(tmp_path, source, is_stdio=True) as seat:
        seat.open_tick()
        await until_exists(tmp_path / "asked")
        seat.open_tick()
        assert await seat.plans.get() == Plan()
    assert "MALFORMED" not in (tmp_path / "red.log").read_text()


async def test_a_program_that_stops_reading_does_not_block_its_seat(tmp_path):
    async with playing(tmp_path, "import os, time; os.read(0, 1); time.sleep(60)", True) as seat:
        for _ in range(1000):
            seat.open_tick()
            await asyncio.sleep(0)
    assert seat.plans.empty()
    assert (tmp_path / "red.log").read_text().count("no plan came") == 999


async def test_a_plan_with_a_stray_key_is_no_plan(tmp_path):
    async with playing(tmp_path, "def act(view): return {'final': False}", False) as seat:
        seat.open_tick()
        assert await seat.plans.get() == Plan()
    assert "MALFORMED: a plan has no key 'final'" in (tmp_path / "red.log").read_text()
