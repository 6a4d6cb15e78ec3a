import asyncio

from fogline.scripts.local.bot_specs import parse_bot_specs
from fogline.scripts.local.match import MatchJob
from fogline.scripts.local.match_pool import MatchPool
from fogline.scripts.local.processes import ProcessOptions


async def test_a_worker_that_misses_the_signal_to_stop_still_ends(monkeypatch, tmp_path):
    signalled = []
    monkeypatch.setattr(asyncio.subprocess.Process, "terminate", lambda it: signalled.append(it))
    settings = {"ticks": 2, "seed": "s"}
    job = MatchJob(parse_bot_specs(["idle", "farmer"]), settings, ProcessOptions(tmp_path))
    async with asyncio.timeout(60), MatchPool() as pool:
        assert (await pool.play(job)).result.ticks == 2
    assert [worker.returncode for worker in signalled] == [0]
