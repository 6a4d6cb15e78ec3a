"""Resources buy back HP, one for one: for Units on their Core's cell, and for the Core."""

from fogline.engine.model.world import Entity
from fogline.engine.phases.context import TickContext
from fogline.engine.phases.core_migration import idle_cores_with_action


def heal_units(tick: TickContext) -> None:
    for unit, _ in tick.with_action("HEAL"):
        if not unit.is_core:
            _heal(tick, unit, "UNIT")


def heal_cores(tick: TickContext) -> None:
    for core, _ in idle_cores_with_action(tick, "HEAL"):
        _heal(tick, core, "CORE")


def _heal(tick: TickContext, entity: Entity, what: str) -> None:
    if reason := _why_not_heal(tick, entity):
        tick.report(entity, f"{what}_HEAL_FAILED", reason)
        return
    amount = min(entity.kind.hp - entity.hp, entity.owner.resources)
    entity.hp += amount
    entity.owner.resources -= amount
    tick.report(entity, f"{what}_HEAL_SUCCEEDED", amount=amount, hp=entity.hp, cost=amount)


def _why_not_heal(tick: TickContext, entity: Entity) -> str | None:
    core = entity.owner.core
    if entity.hp >= entity.kind.hp:
        return "HP_FULL"
    if core is None or core.position != entity.position:
        return "NOT_AT_OWN_CORE"
    if core in tick.busy_cores:
        return "CORE_MOVING"
    if not entity.owner.resources:
        return "INSUFFICIENT_RESOURCES"
    return None
