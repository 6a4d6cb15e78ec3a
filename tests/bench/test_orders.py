from itertools import count

import pytest

from bench import orders
from bench.engine import UNITS
from fogline.engine import game
from fogline.engine.geometry.grid import ring
from fogline.engine.rulesets import FRONTIER
from fogline.engine.terrain.ground import code_of

PLAYERS = 2


def trips_ordered(monkeypatch, targets, is_explored):
    """Run the benchmark, and return its world and each (start, target) of its last tick."""
    resolve, ticks = game.resolve, []

    def recording_resolve(world, plans):
        actions = [pair for plan in plans.values() for pair in plan.unit_actions.items()]
        ticks.append((world, [(world.entities[id].position, a.target) for id, a in actions]))
        return resolve(world, plans)

    monkeypatch.setattr(game, "resolve", recording_resolve)
    orders.measure_orders(PLAYERS, targets, is_explored=is_explored, ticks=1)
    return ticks[-1]


@pytest.mark.parametrize("is_explored", [False, True])
@pytest.mark.parametrize("targets", orders.TARGETS)
def test_every_unit_is_sent_to_the_named_kind_of_target(monkeypatch, targets, is_explored):
    world, trips = trips_ordered(monkeypatch, targets, is_explored)
    assert len(trips) == PLAYERS * UNITS
    distances = [FRONTIER.grid.distance(*trip) for trip in trips]
    if targets == "nearby":
        assert max(distances) <= 4
    elif targets == "distant":
        assert min(distances) > world.map_radius // 3
    else:
        for _, (x, y) in trips:
            around = [(x + dx, y + dy) for dx, dy in ring(FRONTIER.grid, 2)]
            assert {world.terrain.ground(cell) for cell in around} == {code_of("LAKE")}


def test_the_result_is_microseconds_per_unit_and_tick_without_the_warm_up(monkeypatch):
    monkeypatch.setattr(orders, "process_time", count().__next__)  # Each tick takes one second.
    cost = orders.measure_orders(PLAYERS, "nearby", is_explored=False, ticks=3)
    assert cost == 1e6 / (PLAYERS * UNITS)
