"""Units' moves and Cores' last steps: checked against terrain, then against each other."""

from operator import attrgetter

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event
from fogline.engine.model.world import Entity, World
from fogline.engine.phases.context import TickContext
from fogline.engine.phases.move_conflicts import resolve_conflicts
from fogline.engine.terrain.ground import IMPASSABLE, OUTSIDE


def move(tick: TickContext) -> None:
    offsets = tick.rules.grid.directions
    steps: dict[Entity, Cell] = {}
    for unit, action in tick.with_action("MOVE"):
        assert action.direction
        (x, y), (dx, dy) = unit.position, offsets[action.direction]
        steps[unit] = x + dx, y + dy
    failures = take_steps(tick.world, steps | tick.arriving_cores)

    # The most common event of all, so it is built without the detour through `report`.
    number = tick.number
    for unit in steps:
        reason = failures.get(unit)
        outcome = "UNIT_MOVE_FAILED" if reason else "UNIT_MOVE_SUCCEEDED"
        unit.owner.events.append(Event(number, outcome, reason, unit.id, None, unit.position))
    for core in tick.arriving_cores:
        reason = failures.get(core)
        tick.report(core, "CORE_MOVE_FAILED" if reason else "CORE_MOVE_SUCCEEDED", reason)
        # The Core's event belongs among those of its Units, in id order.
        events = core.owner.events
        count = 1 + sum(unit in steps for unit in core.owner.units.values())
        events[-count:] = sorted(events[-count:], key=attrgetter("actor_id"))


def take_steps(world: World, steps: dict[Entity, Cell]) -> dict[Entity, str]:
    """Move everyone whose step succeeds, and return the reasons of the others."""
    terrain = world.terrain
    stopped: dict[Entity, str] = {}
    movers: dict[Entity, Cell] = {}
    for entity, cell in steps.items():
        ground = terrain.ground(cell)
        if ground == OUTSIDE:
            stopped[entity] = "MOVE_OUT_OF_BOUNDS"
        elif entity is entity.owner.core and not terrain.can_hold_core(cell):
            stopped[entity] = "CORE_DESTINATION_TERRAIN_BLOCKED"
        elif ground in IMPASSABLE:
            stopped[entity] = "MOVE_BLOCKED_TERRAIN"
        else:
            movers[entity] = cell
    failures = resolve_conflicts(movers, world.occupants)
    for entity, cell in movers.items():
        if entity not in failures:
            world.relocate(entity, cell)
    return stopped | failures
