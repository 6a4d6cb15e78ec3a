import asyncio
import json
import sys
from asyncio.subprocess import PIPE

from tests.commands import FOGLINE, environment
from tests.live import running


async def start_bot(bot, match, folder):
    arguments = "bot", bot, "--url", match.url(), "--token", match.tokens["red"], "--json"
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
    async with running({"ping_seconds": 0.1, "silence_seconds": 1}) as live:
        match = await solo(live, ticks=1)
        bot = await start_bot("bot.py", match, tmp_path)
        await bot.stderr.readuntil(b"(Pdb)")
        await asyncio.sleep(1.5)
        assert await live.metric("SILENT") == 0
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
