"""The limit on a Core's resources. Stock or loot above the limit is destroyed."""

from collections import Counter

from fogline.engine.phases.context import TickContext


def destroy_overflow(tick: TickContext) -> None:
    for player in tick.lost_objects:
        core, capacity = player.core, tick.rules.capacity(len(player.units))
        if core and capacity is not None and player.resources > capacity:
            amount, player.resources = player.resources - capacity, capacity
            tick.report(core, "CORE_RESOURCE_OVERFLOW_DESTROYED", amount=amount, capacity=capacity)
    tick.lost_objects.clear()


def capture_loot(tick: TickContext) -> None:
    """A destroyed Core's stock goes to whoever hit it most, if that player's own Core lives."""
    for victim, stock, attackers in tick.destroyed_cores:
        hits = Counter(attackers)
        core = min(hits, key=lambda rival: (-hits[rival], rival.id))
        if core.removed or not stock:
            continue
        winner = core.owner
        amount = tick.world.store(winner, stock)
        tick.report(
            core,
            "CORE_RESOURCES_CAPTURED",
            target=victim.id,
            at=victim.position,
            amount=amount,
            available=stock,
            destroyed=stock - amount,
            capacity=tick.rules.capacity(len(winner.units)),
        )
