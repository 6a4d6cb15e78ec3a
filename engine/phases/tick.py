"""Resolving one tick: the ruleset's phases, run in order over everyone's actions."""

from collections.abc import Callable, Mapping

from fogline.engine.model.plans import Plan
from fogline.engine.model.world import World
from fogline.engine.phases import (
    beacon,
    combat,
    core_migration,
    harvesting,
    healing,
    movement,
    multi_step_movement,
    production,
    resource_refill,
    respawn,
    self_destruction,
    standing_orders,
    storage_cap,
    upkeep,
)
from fogline.engine.phases.context import TickContext

PHASES: Mapping[str, Callable[[TickContext], None]] = {
    "drop_beacon": beacon.drop_beacon,
    "pick_up_beacon": beacon.pick_up_beacon,
    "return_beacon": beacon.return_beacon,
    "score_beacon": beacon.score_beacon,
    "fight": combat.fight,
    "advance_migrations": core_migration.advance_migrations,
    "cancel_migrations": core_migration.cancel_migrations,
    "start_migrations": core_migration.start_migrations,
    "deposit": harvesting.deposit,
    "harvest": harvesting.harvest,
    "harvest_and_consume": harvesting.harvest_and_consume,
    "pay_basic_income": harvesting.pay_basic_income,
    "heal_cores": healing.heal_cores,
    "heal_units": healing.heal_units,
    "move": movement.move,
    "move_in_steps": multi_step_movement.move_in_steps,
    "repair_shields": production.repair_shields,
    "spawn_units": production.spawn_units,
    "refill_points": resource_refill.refill_points,
    "respawn_players": respawn.respawn_players,
    "self_destruct_cores": self_destruction.self_destruct_cores,
    "self_destruct_units": self_destruction.self_destruct_units,
    "end_orders": standing_orders.end_orders,
    "plan_routes": standing_orders.plan_routes,
    "take_orders": standing_orders.take_orders,
    "capture_loot": storage_cap.capture_loot,
    "destroy_overflow": storage_cap.destroy_overflow,
    "charge_upkeep": upkeep.charge_upkeep,
}
"""Every phase, by the name that `Rules.phases` uses. Each ruleset gives its own order."""


def resolve(world: World, plans: Mapping[str, Plan]) -> None:
    """Advance the world by one tick. `plans` are validated, and keyed by player name."""
    tick = TickContext(world, plans)
    for name in world.rules.phases:
        PHASES[name](tick)
    world.tick += 1
    world.terrain.trim(world.occupants)
