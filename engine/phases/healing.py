"""Resources buy back HP, one for one: for Units on their Core's cell, and for the Core."""

from fogline.engine.model.world import Entity
from fogline.engine.phases.core_migration import idle_cores_doing
from fogline.engine.phases.tick import Tick


def heal_units(tick: Tick) -> None:
    for unit, _ in tick.doing("HEAL"):
        if not unit.is_core:
            _heal(tick, unit, "UNIT")


def heal_cores(tick: Tick) -> None:
    for core, _ in idle_cores_doing(tick, "HEAL"):
        _heal(tick, core, "CORE")


def _heal(tick: Tick, patient: Entity, what: str) -> None:
    if reason := _why_not_heal(tick, patient):
        tick.report(patient, f"{what}_HEAL_FAILED", reason)
        return
    amount = min(patient.kind.hp - patient.hp, patient.owner.resources)
    patient.hp += amount
    patient.owner.resources -= amount
    tick.report(patient, f"{what}_HEAL_SUCCEEDED", amount=amount, hp=patient.hp, cost=amount)


def _why_not_heal(tick: Tick, patient: Entity) -> str | None:
    core = patient.owner.core
    if patient.hp >= patient.kind.hp:
        return "HP_FULL"
    if core is None or core.position != patient.position:
        return "NOT_AT_OWN_CORE"
    if core in tick.busy_cores:
        return "CORE_MOVING"
    if not patient.owner.resources:
        return "INSUFFICIENT_RESOURCES"
    return None
