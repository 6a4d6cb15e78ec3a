"""Units' moves and Cores' last steps: checked against terrain, then against each other."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.model.world import Entity, World
from fogline.engine.phases.context import TickContext
from fogline.engine.phases.move_conflicts import resolve_conflicts
from fogline.engine.terrain.ground import IMPASSABLE, OUTSIDE

_STEP_EVENTS = (
    "UNIT_MOVE_SUCCEEDED",
    "UNIT_MOVE_FAILED",
    "CORE_MOVE_SUCCEEDED",
    "CORE_MOVE_FAILED",
)
_COORDINATES = {number: number for number in range(-2048, 2048)}
"""Positions reuse these integer objects, which stay in the CPU's caches as new ones would not."""


def move(tick: TickContext) -> None:
    failures = take_steps(tick.world, _steps(tick))

    # The most common event of all, so it is built without the detour through `report`.
    number = tick.number
    for unit, _ in tick.with_action("MOVE"):
        reason = failures.get(unit)
        outcome = "UNIT_MOVE_FAILED" if reason else "UNIT_MOVE_SUCCEEDED"
        unit.owner.events.append(Event(number, outcome, reason, unit.id, None, unit.position))
    for core in tick.arriving_cores:
        reason = failures.get(core)
        tick.report(core, "CORE_MOVE_FAILED" if reason else "CORE_MOVE_SUCCEEDED", reason)
        # The Core's event belongs among those of its Units, in id order.
        events = core.owner.events
        count = sum(event.event_type in _STEP_EVENTS for event in events)
        events[-count:] = sorted(events[-count:], key=attrgetter("actor_id"))


def _steps(tick: TickContext) -> Iterator[tuple[Entity, Cell]]:
    offsets, shared = tick.rules.grid.directions, _COORDINATES.get
    for unit, action in tick.with_action("MOVE"):
        assert action.direction
        (x, y), (dx, dy) = unit.position, offsets[action.direction]
        x, y = x + dx, y + dy
        yield unit, (shared(x, x), shared(y, y))
    yield from tick.arriving_cores.items()


def take_steps(world: World, steps: Iterable[tuple[Entity, Cell]]) -> dict[Entity, str]:
    """Move everyone whose step succeeds, and return the reasons of the others.

    Most steps go to a free cell that nobody else wants. So a step to a free cell is taken at once,
    and undone if that was wrong: a large world is too big for the CPU's caches, and every further
    pass over its movers would cost nearly as much as this one.
    """
    terrain, occupants = world.terrain, world.occupants
    stopped: dict[Entity, str] = {}
    waiting: dict[Entity, Cell] = {}
    moved_from: dict[Entity, Cell] = {}
    for entity, cell in steps:
        ground = terrain.ground(cell)
        if ground == OUTSIDE:
            stopped[entity] = "MOVE_OUT_OF_BOUNDS"
        elif entity.kind.name == "CORE" and not terrain.can_hold_core(cell):
            stopped[entity] = "CORE_DESTINATION_TERRAIN_BLOCKED"
        elif ground in IMPASSABLE:
            stopped[entity] = "MOVE_BLOCKED_TERRAIN"
        elif (present := occupants.get(cell)) and (
            len(present) >= CELL_CAPACITY or present[0].owner is not entity.owner
        ):
            waiting[entity] = cell
        else:
            moved_from[entity] = entity.position
            world.relocate(entity, cell)
    if not waiting:
        return stopped
    waiting |= _undo_steps_into(world, list(waiting.values()), moved_from)
    failures = resolve_conflicts(waiting, occupants)
    for entity, cell in waiting.items():
        if entity not in failures:
            world.relocate(entity, cell)
    return stopped | failures


def _undo_steps_into(
    world: World, cells: list[Cell], moved_from: dict[Entity, Cell]
) -> dict[Entity, Cell]:
    """Put back whoever has entered these cells, or the cells that they go back to."""
    undone: dict[Entity, Cell] = {}
    while cells:
        cell = cells.pop()
        for entity in world.occupants.get(cell, ()):
            if start := moved_from.pop(entity, None):
                undone[entity] = cell
                world.relocate(entity, start)
                cells.append(start)
    return undone
