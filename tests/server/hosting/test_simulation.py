"""Seeded schedules of crashes, failed writes and disconnects, against the engine on its own."""

import asyncio
import functools
from collections import Counter
from random import Random

import pytest

from fogline.engine.model.serialization import checksum
from fogline.server.match.settings_request import read_settings
from tests.boards import crowded_scenario, play, random_plans
from tests.simulation import Simulation, simulated

TICKS, MOST_STEPS = 5, 1000
FATES = {None: 30, "fail": 2, "fail landed": 2, "crash": 1, "crash landed": 1}


@functools.cache
def uninterrupted(seed):
    """Settings, each tick's plans, the views from the second tick on, and the last checksum."""
    rng = Random(seed)
    settings = {"seed": "s", "scenario": crowded_scenario(rng), "ticks": TICKS}
    world, plans, views = read_settings(settings).setup().new_world(), {}, {}
    for tick in range(1, TICKS + 1):
        plans[tick] = random_plans(rng, world)
        views[tick + 1] = play(world, plans[tick])
    return settings, plans, views, checksum(world)


class Player:
    """Sends a draft and then its plan, and never again once that is acknowledged.

    So a server that loses an acknowledged plan waits for it, or ends on another checksum.
    """

    def __init__(self, name, plans):
        self.name, self.clients = name, []
        self._plans, self._drafted, self._sent = plans, None, None

    def act(self, sim, rng):
        if not (self.clients and self.clients[-1].is_connected):
            self.clients.append(sim.connect(self.name))
            self._drafted = self._sent = None
        client = self.clients[-1]
        acked = {a["tick"] for c in self.clients for a in c.heard("ack") if a.get("ref")}
        if rng.random() < 0.04:
            client.hang_up()
        elif client.views and client.tick not in {*acked, self._sent}:
            if self._drafted != client.tick and rng.random() < 0.5:
                self._drafted = client.tick
                client.submit(final=False)
            else:
                self._sent = client.tick
                client.submit(self._plans[client.tick].get(self.name), ref="plan")


@simulated
async def run_schedule(seed, fates):
    rng = Random(seed)
    settings, plans, views, expected = uninterrupted(seed % 10)
    asyncio.get_running_loop().early_seconds = rng.choice([0, 0.002])
    every = rng.randint(1, 4)
    sim = await Simulation(job_seconds=lambda: rng.random() / 10, checkpoint_ticks=every).boot()
    players = [Player(name, plans) for name in settings["scenario"]["players"]]
    patient = {"pacing": "lockstep", "tick_seconds": 60, "absent_seconds": 30}
    extras = {"spectator_delay": rng.choice([None, None, 2]), "keep_ticks": rng.choice([None, 1])}
    await sim.create(*(player.name for player in players), **settings, **patient, **extras)

    def fault(_statements):
        [fate] = rng.choices(list(FATES), list(FATES.values()))
        fates[fate] += 1
        return fate

    sim.fault = fault
    steps = 0
    while sim.disk.is_dead or sim.registry.runners():
        steps += 1
        assert steps < MOST_STEPS, f"seed {seed}: the match is stuck, as after a lost plan"
        if sim.disk.is_dead or rng.random() < 0.01:
            await sim.restart(down_seconds=rng.choice([0, 100]))
        for player in players:
            player.act(sim, rng)
        await asyncio.sleep(rng.random() / 5)

    assert (await sim.result()).checksum == expected, f"seed {seed}"
    for player in players:
        seen = [view for client in player.clients for view in client.views.values()]
        assert all(v == views[v.tick][player.name] for v in seen if v.tick > 1), f"seed {seed}"
    sim.database.close()


@pytest.mark.parametrize("first_seed", range(0, 200, 50))
def test_no_schedule_of_faults_loses_an_acknowledged_plan_or_changes_the_outcome(first_seed):
    fates = Counter()
    for seed in range(first_seed, first_seed + 50):
        run_schedule(seed, fates)
    assert fates.keys() == FATES.keys()
