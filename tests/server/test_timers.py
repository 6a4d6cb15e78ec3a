import asyncio

import pytest

from fogline.server.timers import SharedTimers, Sleeper
from tests.simulation import now, settle, simulated


async def ends_at(sleeper, seconds):
    return await sleeper.sleep(seconds), now()


@simulated
async def test_sleepers_due_in_the_same_millisecond_wake_together_and_not_early():
    asyncio.get_running_loop().early_seconds = 0.002
    timers = SharedTimers(now)
    first, second, later = await asyncio.gather(
        *(ends_at(Sleeper(timers), seconds) for seconds in (1, 1.0003, 2))
    )
    assert first == second
    assert 1 <= first[1] <= 1.001
    assert later == (False, pytest.approx(2, abs=0.001))


@simulated
async def test_waking_or_cancelling_one_sleeper_leaves_the_others_asleep():
    timers = SharedTimers(now)
    sleepers = [Sleeper(timers) for _ in range(3)]
    woken, cancelled, left = (asyncio.create_task(ends_at(sleeper, 1)) for sleeper in sleepers)
    await settle()
    sleepers[0].wake()
    cancelled.cancel()
    assert await woken == (True, pytest.approx(0, abs=0.001))
    assert await left == (False, pytest.approx(1))
