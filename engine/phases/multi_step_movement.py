"""Movement with movement points: rounds of single steps, each settled as in `movement`."""

from collections.abc import Sequence
from dataclasses import dataclass

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.explored import look_around
from fogline.engine.model.world import Entity, World
from fogline.engine.phases.movement import take_steps
from fogline.engine.phases.tick import Tick
from fogline.engine.terrain.ground import COSTS

CONTESTS_BEFORE_A_WAIT = 2
LONGEST_WAIT_TICKS = 2


@dataclass(slots=True)
class _March:
    """One object's movement in one tick."""

    cells: Sequence[Cell]
    entered: int = 0
    cost: int = 0
    failure: str | None = None

    def next_step(self, world: World) -> Cell | None:
        if self.failure or self.entered == len(self.cells):
            return None
        cell = self.cells[self.entered]
        # Trying an impassable cell takes a point, like the unexplored cell that it was taken for.
        cost = COSTS[world.terrain.ground(cell)] or 1
        can_pay = self.cost + cost <= world.rules.movement_points
        return cell if can_pay or not self.entered else None


def march(tick: Tick) -> None:
    marches = _intentions(tick)
    under_way = marches
    while under_way:
        under_way = _play_round(tick.world, under_way)
    for entity in sorted(marches, key=lambda entity: entity.id):
        _report(tick, entity, marches[entity])
        if entity.order:
            _count_contests(tick, entity, marches[entity].failure)


def _intentions(tick: Tick) -> dict[Entity, _March]:
    marches = {core: _March([cell]) for core, cell in tick.arriving_cores.items()}
    for unit, action in tick.doing("MOVE"):
        assert action.direction
        marches[unit] = _March([tick.rules.grid.step(unit.position, action.direction)])
    for unit, guidance in tick.guidance.items():
        if not unit.removed:
            marches[unit] = _March(guidance.cells if tick.number > unit.waits_through_tick else ())
    return marches


def _play_round(world: World, marches: dict[Entity, _March]) -> dict[Entity, _March]:
    """Settle everyone's next step, and return those who took it."""
    steps = {entity: cell for entity, way in marches.items() if (cell := way.next_step(world))}
    failures = take_steps(world, steps)
    moved = {}
    for entity, cell in steps.items():
        way = marches[entity]
        way.failure = failures.get(entity)
        if not way.failure:
            way.entered += 1
            way.cost += COSTS[world.terrain.ground(cell)]
            look_around(world, entity)
            moved[entity] = way
    return moved


def _report(tick: Tick, entity: Entity, way: _March) -> None:
    if entity.is_core:
        outcome = "CORE_MOVE_FAILED" if way.failure else "CORE_MOVE_SUCCEEDED"
        tick.report(entity, outcome, way.failure)
        return
    if way.entered:
        steps = [list(cell) for cell in way.cells[: way.entered]]
        tick.report(entity, "UNIT_MOVE_SUCCEEDED", steps=steps, cost=way.cost)
    if way.failure:
        tick.report(entity, "UNIT_MOVE_FAILED", way.failure)


def _count_contests(tick: Tick, unit: Entity, failure: str | None) -> None:
    """Two enemies that want one cell wait by chance, so that one of them gets it."""
    unit.contests = unit.contests + 1 if failure == "MOVE_CONTESTED" else 0
    if unit.contests == CONTESTS_BEFORE_A_WAIT:
        wait_ticks = tick.world.dice.roll(LONGEST_WAIT_TICKS + 1, "wait", unit.id, tick.number)
        unit.contests, unit.waits_through_tick = 0, tick.number + wait_ticks
