"""Who gets the server's time, on a virtual clock on which work takes as long as a test says."""

import asyncio
from collections import Counter

import pytest

from fogline.server import Limits
from fogline.server.fairness.scheduler import Scheduler
from tests.simulation import now, simulated


class Workload:
    def __init__(self):
        self.scheduler = Scheduler(Limits(), now, cpu_clock=now)
        self.seconds, self.tasks = Counter(), []

    def add(self, name, account, step_seconds, pause_seconds=0):
        async def work():
            while True:
                asyncio.get_running_loop().now += step_seconds
                self.seconds[name] += step_seconds
                await asyncio.sleep(pause_seconds)

        self.tasks.append(asyncio.create_task(account.run(work)))

    async def shares(self, seconds=10):
        await asyncio.sleep(seconds)
        for task in self.tasks:
            task.cancel()
        await asyncio.wait(self.tasks)
        return {name: spent / seconds for name, spent in self.seconds.items()}


@simulated
async def test_addresses_share_equally_whatever_their_crowd_and_a_player_does_not_wait():
    load = Workload()
    load.add("player", load.scheduler.of_player("token"), 0.001, pause_seconds=0.099)
    load.add("single", load.scheduler.of_address("a"), 0.003)
    for _ in range(50):
        load.add("crowd", load.scheduler.of_address("b"), 0.01)
    expected = {"player": 0.01, "single": 0.15, "crowd": 0.15}
    assert await load.shares() == pytest.approx(expected, rel=0.1)


@simulated
async def test_a_players_sockets_together_get_its_allowance_and_the_shared_time():
    load = Workload()
    for _ in range(8):
        load.add("player", load.scheduler.of_player("token"), 0.005)
    assert await load.shares() == pytest.approx({"player": 0.32}, rel=0.1)


@simulated
async def test_without_players_others_get_most_of_the_time():
    load = Workload()
    load.add("viewer", load.scheduler.of_address("a"), 0.005)
    assert await load.shares() == pytest.approx({"viewer": 0.9}, rel=0.1)


def test_the_oldest_accounts_are_forgotten():
    scheduler = Scheduler(Limits(), lambda: 0)
    first = scheduler.of_address("first")
    assert scheduler.of_player("first") is scheduler.of_known_player("first")
    for number in range(20_000):
        scheduler.of_address(str(number))
        scheduler.of_player(str(number))
    assert scheduler.of_address("first") is not first
    assert scheduler.of_known_player("first") is None
