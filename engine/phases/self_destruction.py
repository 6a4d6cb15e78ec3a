"""`SELF_DESTRUCT` removes an object. It deals no damage, and gives no score or loot."""

from fogline.engine.phases.context import TickContext
from fogline.engine.phases.damage import destroy_core, remove


def self_destruct_units(tick: TickContext) -> None:
    for unit, _ in list(tick.with_action("SELF_DESTRUCT")):
        if not unit.is_core:
            tick.report(unit, "UNIT_SELF_DESTRUCTED")
            remove(tick, unit)


def self_destruct_cores(tick: TickContext) -> None:
    for core, _ in list(tick.with_action("SELF_DESTRUCT")):
        if core.is_core:
            destroy_core(tick, core, "SELF_DESTRUCT")
