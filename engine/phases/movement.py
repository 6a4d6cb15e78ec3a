"""Units' moves and Cores' last steps: checked against terrain, then against each other."""

from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.model.world import Entity, World
from fogline.engine.phases.context import TickContext
from fogline.engine.terrain.ground import IMPASSABLE, OUTSIDE

_STEP_EVENTS = (
    "UNIT_MOVE_SUCCEEDED",
    "UNIT_MOVE_FAILED",
    "CORE_MOVE_SUCCEEDED",
    "CORE_MOVE_FAILED",
)
_COORDINATES = {number: number for number in range(-2048, 2048)}
"""Positions reuse these integer objects, which stay in the CPU's caches as new ones would not."""
Occupants = Mapping[Cell, tuple[Entity, ...]]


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


def resolve_conflicts(movers: Mapping[Entity, Cell], occupants: Occupants) -> dict[Entity, str]:
    """Which of many simultaneous steps fail, and why. It takes linear time, and changes nothing."""
    failures: dict[Entity, str] = {}
    entrants: dict[Cell, list[Entity]] = {}
    for cell, arrivals in _by_destination(movers).items():
        if len(arrivals) > 1 and len({mover.owner for mover in arrivals}) > 1:
            failures.update(dict.fromkeys(arrivals, "MOVE_CONTESTED"))
            continue
        entrants[cell] = []
        for mover in sorted(arrivals, key=attrgetter("id")):
            if _swaps_with_enemy(mover, occupants.get(cell, ()), movers):
                failures[mover] = "MOVE_SWAP_BLOCKED"
            else:
                entrants[cell].append(mover)

    # A mover that fails stays in its cell, so that cell is checked again. Failures are never
    # undone, so this happens at most once per occupant. The last check overwrites earlier reasons.
    pending = list(entrants)
    while pending:
        cell = pending.pop()
        present = occupants.get(cell, ())
        stationary = [entity for entity in present if entity not in movers]
        staying = stationary + [entity for entity in present if entity in failures]
        for ahead, entrant in enumerate(entrants[cell]):
            if staying and staying[0].owner is not entrant.owner:
                reason = "MOVE_DESTINATION_OCCUPIED"
            elif ahead + len(stationary) >= CELL_CAPACITY:
                reason = "CELL_UNIT_LIMIT"
            elif ahead + len(staying) >= CELL_CAPACITY:
                reason = "MOVE_DEPENDENCY_FAILED"
            else:
                continue
            if entrant not in failures and entrant.position in entrants:
                pending.append(entrant.position)
            failures[entrant] = reason
    return failures


def _by_destination(movers: Mapping[Entity, Cell]) -> dict[Cell, list[Entity]]:
    arrivals: dict[Cell, list[Entity]] = {}
    for mover, cell in movers.items():
        arrivals.setdefault(cell, []).append(mover)
    return arrivals


def _swaps_with_enemy(
    mover: Entity, present: tuple[Entity, ...], movers: Mapping[Entity, Cell]
) -> bool:
    return any(
        other.owner is not mover.owner and movers.get(other) == mover.position for other in present
    )
