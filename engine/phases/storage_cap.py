"""The limit on a Core's resources. Stock or loot above the limit is destroyed."""

from collections import Counter

from fogline.engine.model.world import Entity
from fogline.engine.phases.context import TickContext
from fogline.engine.terrain.walled_map import WalledMap


def destroy_overflow(tick: TickContext) -> None:
    for player in tick.lost_objects:
        core, capacity = player.core, tick.rules.capacity(len(player.units))
        if core and capacity is not None and player.resources > capacity:
            amount, player.resources = player.resources - capacity, capacity
            tick.report(core, "CORE_RESOURCE_OVERFLOW_DESTROYED", amount=amount, capacity=capacity)
    tick.lost_objects.clear()


def capture_loot(tick: TickContext) -> None:
    """A destroyed Core's stock goes to whoever hit it most, if that player's own Core lives.

    A tie goes to the lowest Core id. On a walled map, where seats are equal, the tied share it.
    """
    for victim, stock, attackers in tick.destroyed_cores:
        hits = Counter(attackers)
        most = max(hits.values())
        winners = sorted((core for core in hits if hits[core] == most), key=lambda core: core.id)
        if not isinstance(tick.rules.map, WalledMap):
            winners = winners[:1]
        share = stock // len(winners)
        for core in winners:
            if share and not core.removed:
                _capture(tick, core, victim, share)


def _capture(tick: TickContext, core: Entity, victim: Entity, stock: int) -> None:
    amount = tick.world.store(core.owner, stock)
    tick.report(
        core,
        "CORE_RESOURCES_CAPTURED",
        target=victim.id,
        at=victim.position,
        amount=amount,
        available=stock,
        destroyed=stock - amount,
        capacity=tick.rules.capacity(len(core.owner.units)),
    )
