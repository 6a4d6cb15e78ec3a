"""Movement with movement points: rounds of single steps, each resolved as in `movement`."""

from collections.abc import Sequence
from dataclasses import dataclass

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.world import Entity, World
from fogline.engine.phases.context import TickContext
from fogline.engine.phases.movement import take_steps
from fogline.engine.terrain.ground import COSTS

CONTESTS_BEFORE_A_WAIT = 2
LONGEST_WAIT_TICKS = 2


@dataclass(slots=True)
class _Movement:
    """One object's movement in one tick."""

    cells: Sequence[Cell]
    entered: int = 0
    cost: int = 0
    failure: str | None = None

    def next_step(self, world: World) -> Cell | None:
        if self.failure or self.entered == len(self.cells):
            return None
        cell = self.cells[self.entered]
        # The planner took an unexplored cell to cost 1, so trying an impassable one costs 1.
        cost = COSTS[world.terrain.ground(cell)] or 1
        can_pay = self.cost + cost <= world.rules.movement_points
        return cell if can_pay or not self.entered else None


def move_in_steps(tick: TickContext) -> None:
    movements = _planned_movements(tick)
    under_way = movements
    while under_way:
        under_way = _play_round(tick.world, under_way)
    for entity in sorted(movements, key=lambda entity: entity.id):
        _report(tick, entity, movements[entity])
        if entity.order:
            _count_contests(tick, entity, movements[entity].failure)


def _planned_movements(tick: TickContext) -> dict[Entity, _Movement]:
    movements = {core: _Movement([cell]) for core, cell in tick.arriving_cores.items()}
    for unit, action in tick.with_action("MOVE"):
        assert action.direction
        movements[unit] = _Movement([tick.rules.grid.step(unit.position, action.direction)])
    for unit, order_steps in tick.order_steps.items():
        if not unit.removed:
            movements[unit] = _Movement(
                order_steps.cells if tick.number > unit.waits_through_tick else ()
            )
    return movements


def _play_round(world: World, movements: dict[Entity, _Movement]) -> dict[Entity, _Movement]:
    """Resolve everyone's next step, and return those who took it."""
    steps = {
        entity: cell
        for entity, movement in movements.items()
        if (cell := movement.next_step(world))
    }
    failures = take_steps(world, steps.items())
    moved = {}
    for entity, cell in steps.items():
        movement = movements[entity]
        movement.failure = failures.get(entity)
        if not movement.failure:
            movement.entered += 1
            movement.cost += COSTS[world.terrain.ground(cell)]
            world.look_around(entity)
            moved[entity] = movement
    return moved


def _report(tick: TickContext, entity: Entity, movement: _Movement) -> None:
    if entity.is_core:
        outcome = "CORE_MOVE_FAILED" if movement.failure else "CORE_MOVE_SUCCEEDED"
        tick.report(entity, outcome, movement.failure)
        return
    if movement.entered:
        steps = [list(cell) for cell in movement.cells[: movement.entered]]
        tick.report(entity, "UNIT_MOVE_SUCCEEDED", steps=steps, cost=movement.cost)
    if movement.failure:
        tick.report(entity, "UNIT_MOVE_FAILED", movement.failure)


def _count_contests(tick: TickContext, unit: Entity, failure: str | None) -> None:
    """Enemies that keep contesting a cell each wait a random time, so that one gets it."""
    unit.contests = unit.contests + 1 if failure == "MOVE_CONTESTED" else 0
    if unit.contests == CONTESTS_BEFORE_A_WAIT:
        wait_ticks = tick.world.dice.roll(LONGEST_WAIT_TICKS + 1, "wait", unit.id, tick.number)
        unit.contests, unit.waits_through_tick = 0, tick.number + wait_ticks
