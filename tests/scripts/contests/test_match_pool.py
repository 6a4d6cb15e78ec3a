import asyncio

from fogline.scripts.contests.match import MatchJob
from fogline.scripts.contests.match_pool import MatchPool
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import parse_bot_specs


async def test_a_worker_that_misses_the_signal_to_stop_still_ends(monkeypatch, tmp_path):
    signalled = []
    monkeypatch.setattr(asyncio.subprocess.Process, "terminate", lambda it: signalled.append(it))
    settings = {"ticks": 2, "seed": "s"}
    job = MatchJob(parse_bot_specs(["idle", "farmer"]), settings, ProcessOptions(tmp_path))
    async with asyncio.timeout(60), MatchPool() as pool:
        assert (await pool.play(job)).result.ticks == 2
    assert [worker.returncode for worker in signalled] == [0]
