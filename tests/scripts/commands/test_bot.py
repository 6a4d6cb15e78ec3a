import asyncio
import json
import sys
from asyncio.subprocess import PIPE

import pytest

from tests.commands import FOGLINE, environment, fogline
from tests.live import eventually, running


async def start_bot(bot, match, folder, name="red"):
    arguments = "bot", bot, "--url", match.url(), "--token", match.tokens[name], "--json"
    return await asyncio.create_subprocess_exec(
        *FOGLINE, *arguments, cwd=folder, env=environment(), stdin=PIPE, stdout=PIPE, stderr=PIPE
    )


async def solo(live, ticks):
    match = await live.match("red", pacing="lockstep", tick_seconds=600, ticks=ticks)
    await match.post("start")
    return match


async def test_a_bot_at_a_breakpoint_keeps_its_connection(tmp_path):
    source = "import asyncio\ndef act(view):\n    breakpoint()\n    asyncio.run(asyncio.sleep(0))"
    (tmp_path / "bot.py").write_text(source)
    async with running({"ping_seconds": 0.05}) as live:

        async def received_bytes():
            return await live.metric("fogline_received_bytes_total")

        async def has_answered_a_ping():
            return await received_bytes() > before

        match = await solo(live, ticks=1)
        bot = await start_bot("bot.py", match, tmp_path)
        await bot.stderr.readuntil(b"(Pdb)")
        for _ in range(2):  # The first answer may have been on its way already.
            before = await received_bytes()
            await eventually(has_answered_a_ping)
        result, log = await bot.communicate(b"p view.tick + 41\nc\n")
    assert b"42" in log
    assert json.loads(result)["ticks"] == 1


async def test_a_stdio_bot_plays_and_its_log_and_stray_lines_are_shown(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import sys\nfor line in sys.stdin: print('log', file=sys.stderr); print('stray\\n{}')"
    )
    async with running() as live:
        match = await solo(live, ticks=3)
        bot = await start_bot(f'stdio:"{sys.executable}" bot.py', match, tmp_path)
        result, log = await bot.communicate()
    assert json.loads(result)["ticks"] == 3
    assert log.count(b"log\n") == log.count(b"MALFORMED: the line 'stray' is no plan") == 3


FAULTY = {
    "crashes": "if view.tick == 2: 1 / 0",
    "hangs": "time.sleep(60)",
    "dawdles": "time.sleep(60 if view.tick == 4 else 0)",
}


@pytest.mark.parametrize(
    ("faulty", "clock", "causes"),
    [
        (["crashes"], {"tick_seconds": 600}, ["CRASHED"]),
        (["hangs"], {"tick_seconds": 0.5}, ["HUNG"]),
        (
            ["crashes", "dawdles"],
            {"tick_seconds": 600, "time_bank_seconds": 3},
            ["CRASHED", "OUT_OF_TIME"],
        ),
    ],
)
async def test_a_match_ends_the_same_locally_and_over_sockets(tmp_path, faulty, clock, causes):
    for name in faulty:
        source = f"import time\ndef act(view):\n    {FAULTY[name]}"
        (tmp_path / f"{name}.py").write_text(source)
    # Where a deadline is short, the rival must play the same game even if it misses one.
    bots = {name: f"{name}.py" for name in faulty} | {"idle": "idle"}
    if len(faulty) > 1:
        bots["farmer"] = "farmer"
    settings = {"seed": "s", "ticks": 20, "time_increment_seconds": 0.1, "time_bank_seconds": 600}
    settings |= clock
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    local = await asyncio.to_thread(fogline, "run", *bots.values(), *flags, "--json", cwd=tmp_path)
    async with running() as live:
        match = await live.match(
            *bots, pacing="lockstep", forfeits=True, absent_seconds=600, **settings
        )
        players = [await start_bot(bot, match, tmp_path, name) for name, bot in bots.items()]
        *_, (over_sockets, _) = await asyncio.gather(*(each.communicate() for each in players))
    result = json.loads(local.stdout)
    del result["bots"]
    assert result == json.loads(over_sockets)
    assert result["causes"] == dict(zip(faulty, causes, strict=True))
    assert result["reason"] == ("COMPLETED" if "farmer" in bots else "FORFEIT")
    assert [row["name"] for row in result["standings"]][-len(faulty) :] == faulty


@pytest.mark.parametrize(("bot", "said"), [("typo.py", "SyntaxError"), ("stdio:true", "exited")])
async def test_a_bot_that_cannot_start_forfeits_at_once(tmp_path, bot, said):
    (tmp_path / "typo.py").write_text("def act(view")
    async with running() as live:
        match = await live.match("red", "blue", forfeits=True, absent_seconds=600)
        blue = await match.hello("play", match.tokens["blue"])
        _, log = await (await start_bot(bot, match, tmp_path)).communicate()
        assert (await blue.next("end"))["forfeits"] == {"red": "CRASHED"}
    assert said in log.decode().splitlines()[-1]
