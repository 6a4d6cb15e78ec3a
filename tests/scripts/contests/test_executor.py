import asyncio
import os
from functools import partial

import pytest

from fogline.scripts.contests.executor import open_executor
from fogline.scripts.contests.jobs import match_job
from fogline.scripts.contests.match import MatchJob
from fogline.scripts.contests.process_pool import ProcessPool, WorkerLost
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import parse_bot_specs


async def test_a_worker_that_misses_the_signal_to_stop_still_ends(monkeypatch):
    signalled = []
    monkeypatch.setattr(asyncio.subprocess.Process, "terminate", lambda it: signalled.append(it))
    job = MatchJob(parse_bot_specs(["idle", "farmer"]), {"ticks": 2}, ProcessOptions())
    async with asyncio.timeout(60), open_executor(None, 1, None) as executor:
        assert (await executor.run(partial(match_job, job))).outcome.result.ticks == 2
    assert [worker.returncode for worker in signalled] == [0]


async def test_a_worker_that_dies_is_reported_and_replaced():
    pool = ProcessPool()
    with pytest.raises(WorkerLost):
        await pool.run(partial(os._exit, 1))
    assert await pool.run(partial(asyncio.sleep, 0, "done")) == "done"
    await pool.aclose()
