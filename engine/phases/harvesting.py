"""Workers harvest resources and bring them to their Core."""

from collections.abc import Iterator
from typing import Any

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.world import Entity
from fogline.engine.phases.context import TickContext


def harvest(tick: TickContext) -> None:
    for worker in _able_harvesters(tick):
        _load(tick, worker)


def harvest_and_consume(tick: TickContext) -> None:
    """A cell yields once a tick, to the lowest id: from its pile if it has one, else its point."""
    consumables, terrain = tick.world.consumables, tick.world.terrain
    from_piles: dict[Cell, int] = {}
    from_points: list[Cell] = []
    yielded: set[Cell] = set()
    for worker in _able_harvesters(tick):
        cell = worker.position
        if cell in yielded:
            tick.report(worker, "HARVEST_FAILED", "RESOURCE_DEPLETED")
        elif pile := consumables.pile(cell):
            worker.cargo = from_piles[cell] = min(pile, _amount(tick, worker))
            tick.report(worker, "HARVEST_SUCCEEDED", amount=worker.cargo, source="DROPPED_CARGO")
        else:
            from_points.append(cell)
            _load(tick, worker, source="RESOURCE_NODE")
        yielded.add(cell)
    # Resources are taken last, so that every Worker sees the same map.
    for cell, amount in from_piles.items():
        consumables.add_to_pile(terrain, cell, -amount)
    for cell in from_points:
        consumables.consume_point(terrain, cell)


def _able_harvesters(tick: TickContext) -> Iterator[Entity]:
    """The empty Workers that harvest on a resource. The others get a failure event."""
    for worker, _ in tick.with_action("HARVEST"):
        if not tick.world.terrain.has_resource(worker.position):
            tick.report(worker, "HARVEST_FAILED", "NOT_RESOURCE_CELL")
        elif worker.cargo:
            tick.report(worker, "HARVEST_FAILED", "CARGO_FULL")
        else:
            yield worker


def _bonus(tick: TickContext, worker: Entity) -> int:
    return tick.rules.beacon_bonus if worker.owner is tick.world.beacon_holder else 0


def _amount(tick: TickContext, worker: Entity) -> int:
    assert worker.owner.core
    distance = tick.rules.grid.distance(worker.position, worker.owner.core.position)
    return tick.rules.harvest_amount(distance) + _bonus(tick, worker)


def _load(tick: TickContext, worker: Entity, **values: Any) -> None:
    worker.cargo = _amount(tick, worker)
    tick.report(worker, "HARVEST_SUCCEEDED", amount=worker.cargo, **values)
    if bonus := _bonus(tick, worker):
        tick.report(worker, "BEACON_HARVEST_BONUS", amount=bonus)


def deposit(tick: TickContext) -> None:
    for worker, _ in tick.with_action("DEPOSIT"):
        core = worker.owner.core
        if not worker.cargo:
            tick.report(worker, "DEPOSIT_FAILED", "WORKER_EMPTY")
        elif core is None or core.position != worker.position:
            tick.report(worker, "DEPOSIT_FAILED", "CORE_NOT_PRESENT")
        elif core in tick.busy_cores:
            tick.report(worker, "DEPOSIT_FAILED", "CORE_MOVING", target=core.id)
        else:
            _unload(tick, worker, core)


def pay_basic_income(tick: TickContext) -> None:
    """A player who has no Worker, and cannot pay for one, could otherwise never earn again."""
    period = tick.rules.basic_income_ticks
    if not period or tick.number % period:
        return
    for player in tick.world.players.values():
        price = tick.rules.price("WORKER", len(player.units))
        has_worker = any(unit.kind.name == "WORKER" for unit in player.units.values())
        is_stuck = player.resources < price and not has_worker
        if player.core and is_stuck and tick.world.store(player, 1):
            tick.report(player.core, "BASIC_INCOME_PAID", amount=1)


def _unload(tick: TickContext, worker: Entity, core: Entity) -> None:
    player = worker.owner
    amount = tick.world.store(player, worker.cargo)
    capacity = tick.rules.capacity(len(player.units))
    if not amount:
        tick.report(
            worker, "DEPOSIT_FAILED", "CORE_RESOURCE_FULL", target=core.id, capacity=capacity
        )
        return
    worker.cargo -= amount
    player.deposited += amount
    limits: dict[str, Any] = {"capacity": capacity, "remaining": worker.cargo} if capacity else {}
    tick.report(worker, "DEPOSIT_SUCCEEDED", target=core.id, amount=amount, **limits)
