"""Applying damage, and removing destroyed objects."""

from typing import Any

from fogline.engine.model.world import Entity
from fogline.engine.phases.beacon import put_down
from fogline.engine.phases.context import TickContext


def damage_unit(tick: TickContext, unit: Entity, damage: int, reason: str) -> None:
    unit.hp = max(0, unit.hp - damage)
    tick.notify(unit.owner, unit, "UNIT_DAMAGED", reason, damage=damage, hp=unit.hp)


def damage_core(tick: TickContext, core: Entity, damage: int, reason: str) -> None:
    shield_damage = min(damage, core.shield)
    hp_damage = min(damage - shield_damage, core.hp)
    core.shield -= shield_damage
    core.hp -= hp_damage
    lost = {"shield_damage": shield_damage, "hp_damage": hp_damage}
    tick.notify(core.owner, core, "CORE_DAMAGED", reason, damage=damage, **lost)


def remove(tick: TickContext, entity: Entity) -> None:
    world = tick.world
    if entity.cargo and tick.rules.has_consumable_resources:
        world.consumables.add_to_pile(world.terrain, entity.position, entity.cargo)
        tick.report(entity, "WORKER_CARGO_DROPPED", amount=entity.cargo)
    if entity is world.beacon_carrier:
        put_down(tick, entity, "BEACON_DROPPED_ON_DEATH")
    tick.remove(entity)


def destroy_core(tick: TickContext, core: Entity, reason: str, **values: Any) -> None:
    """Remove a Core with its fleet and its resources."""
    player = core.owner
    for entity in player.entities():
        remove(tick, entity)
    player.resources = 0
    player.respawn_at_tick = tick.number + tick.rules.respawn_ticks
    tick.notify(player, core, "CORE_DESTROYED", reason, **values)
