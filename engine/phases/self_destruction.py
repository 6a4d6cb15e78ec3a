"""An object leaves the board of its own accord. It hurts nobody, and nobody gains by it."""

from fogline.engine.phases.damage import destroy_core, remove
from fogline.engine.phases.tick import Tick


def self_destruct_units(tick: Tick) -> None:
    for unit, _ in tick.doing("SELF_DESTRUCT"):
        if not unit.is_core:
            tick.report(unit, "UNIT_SELF_DESTRUCTED")
            remove(tick, unit)


def self_destruct_cores(tick: Tick) -> None:
    for core, _ in tick.doing("SELF_DESTRUCT"):
        if core.is_core:
            destroy_core(tick, core, "SELF_DESTRUCT")
