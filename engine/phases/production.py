"""A Core spends resources on Units and on its shield."""

from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.phases.context import TickContext
from fogline.engine.phases.core_migration import idle_cores_with_action

SHIELD_COST = 1


def spawn_units(tick: TickContext) -> None:
    for core, action in idle_cores_with_action(tick, "SPAWN"):
        assert action.unit_type
        player = core.owner
        cost = tick.rules.price(action.unit_type, len(player.units))
        if len(tick.world.occupants[core.position]) >= CELL_CAPACITY:
            tick.report(core, "CORE_SPAWN_FAILED", "CELL_UNIT_LIMIT", limit=CELL_CAPACITY)
        elif player.resources < cost:
            tick.report(core, "CORE_SPAWN_FAILED", "INSUFFICIENT_RESOURCES", required=cost)
        else:
            player.resources -= cost
            unit = tick.world.create(player, action.unit_type, core.position)
            tick.report(
                core, "CORE_SPAWN_SUCCEEDED", target=unit.id, unit_type=action.unit_type, cost=cost
            )


def repair_shields(tick: TickContext) -> None:
    for core, _ in idle_cores_with_action(tick, "REPAIR_SHIELD"):
        if core.shield >= tick.world.shield_cap(core.owner):
            tick.report(core, "CORE_REPAIR_FAILED", "SHIELD_FULL")
        elif core.owner.resources < SHIELD_COST:
            tick.report(core, "CORE_REPAIR_FAILED", "INSUFFICIENT_RESOURCES")
        else:
            core.owner.resources -= SHIELD_COST
            core.shield += 1
            tick.report(core, "CORE_REPAIR_SUCCEEDED", shield=core.shield, cost=SHIELD_COST)
