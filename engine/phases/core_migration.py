"""A Core takes several ticks to move one cell. Its last step is part of `movement`."""

from collections.abc import Iterator

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Migration
from fogline.engine.model.plans import Action
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.model.world import Entity
from fogline.engine.phases.context import TickContext
from fogline.engine.terrain.ground import OUTSIDE


def cancel_migrations(tick: TickContext) -> None:
    for core, _ in tick.with_action("CANCEL_MOVE"):
        if core.migration:
            core.migration = None
            tick.report(core, "CORE_MOVE_CANCELLED")
        else:
            tick.report(core, "CORE_ACTION_FAILED", "CORE_NOT_MOVING")


def advance_migrations(tick: TickContext) -> None:
    required = tick.rules.migration_ticks
    for player in tick.world.players.values():
        core = player.core
        if not (core and core.migration):
            continue
        direction, progress = core.migration.direction, core.migration.progress + 1
        if progress < required:
            core.migration = Migration(direction, progress)
            tick.report(core, "CORE_MOVE_PROGRESS", progress=progress, required=required)
        else:
            core.migration = None
            tick.arriving_cores[core] = tick.rules.grid.step(core.position, direction)


def start_migrations(tick: TickContext) -> None:
    for core, action in idle_cores_with_action(tick, "START_MOVE"):
        assert action.direction
        destination = tick.rules.grid.step(core.position, action.direction)
        if reason := _why_not_start(tick, core, destination):
            tick.report(core, "CORE_MOVE_START_FAILED", reason)
            continue
        core.migration = Migration(action.direction, 1)
        tick.busy_cores.add(core)
        tick.report(
            core,
            "CORE_MOVE_STARTED",
            destination=list(destination),
            progress=1,
            required=tick.rules.migration_ticks,
        )


def idle_cores_with_action(tick: TickContext, action_type: str) -> Iterator[tuple[Entity, Action]]:
    """The Cores that are free to take this action. A migrating one gets a failure event."""
    for core, action in tick.with_action(action_type):
        if core in tick.busy_cores:
            tick.report(core, "CORE_ACTION_FAILED", "CORE_ALREADY_MOVING")
        elif core.is_core:
            yield core, action


def _why_not_start(tick: TickContext, core: Entity, destination: Cell) -> str | None:
    terrain = tick.world.terrain
    occupants = tick.world.occupants.get(destination, ())
    if terrain.ground(destination) == OUTSIDE:
        return "CORE_DESTINATION_OUT_OF_BOUNDS"
    if not terrain.can_hold_core(destination):
        return "CORE_DESTINATION_TERRAIN_BLOCKED"
    if occupants and occupants[0].owner is not core.owner:
        return "CORE_DESTINATION_OCCUPIED"
    if len(occupants) >= CELL_CAPACITY:
        return "CELL_UNIT_LIMIT"
    return None
