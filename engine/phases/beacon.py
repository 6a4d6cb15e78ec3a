"""Dropping, picking up and holding the Beacon."""

from fogline.engine.geometry.grid import ORIGIN
from fogline.engine.model.world import Entity
from fogline.engine.phases.context import TickContext


def drop_beacon(tick: TickContext) -> None:
    for entity in tick.actors("DROP_BEACON"):
        if entity in tick.busy_cores:
            tick.report(entity, "BEACON_DROP_FAILED", "CORE_MOVING")
        elif entity is not tick.world.beacon_carrier:
            tick.report(entity, "BEACON_DROP_FAILED", "NOT_BEACON_CARRIER")
        else:
            put_down(tick, entity, "BEACON_DROPPED")


def pick_up_beacon(tick: TickContext) -> None:
    world = tick.world
    for entity in tick.actors("PICKUP_BEACON"):
        if entity in tick.busy_cores:
            tick.report(entity, "BEACON_PICKUP_FAILED", "CORE_MOVING")
        elif entity.position != world.beacon_position or tick.beacon_just_dropped:
            tick.report(entity, "BEACON_PICKUP_FAILED", "BEACON_NOT_PRESENT")
        elif world.beacon_carrier:
            tick.report(entity, "BEACON_PICKUP_FAILED", "ALREADY_CARRIED")
        else:
            world.beacon_carrier = entity
            tick.report(entity, "BEACON_PICKED_UP")


def put_down(tick: TickContext, carrier: Entity, event_type: str) -> None:
    tick.world.beacon_carrier = None
    tick.world.beacon_rests_at = carrier.position
    tick.beacon_just_dropped = True
    if core := carrier.owner.core:
        core.shield = min(core.shield, tick.rules.shield)
    tick.report(carrier, event_type)


def return_beacon(tick: TickContext) -> None:
    """A Beacon that is too far from the centre goes back there, so that nobody can hide it.

    A Unit that carried it is lost. Otherwise the stronger side could carry it off again and again.
    """
    world = tick.world
    if tick.rules.returns_beacon(world.beacon_position):
        if carrier := world.beacon_carrier:
            put_down(tick, carrier, "BEACON_RETURNED")
            if not carrier.is_core:
                tick.remove(carrier)
        world.beacon_rests_at = ORIGIN


def score_beacon(tick: TickContext) -> None:
    holder = tick.world.beacon_holder
    if holder and tick.rules.in_zone(tick.world.beacon_position):
        holder.beacon_ticks += 1
