"""A Vanguard hits every enemy in one adjacent cell."""

from collections.abc import Iterator

from fogline.engine.model.world import Entity
from fogline.engine.phases.context import TickContext
from fogline.engine.terrain.ground import OUTSIDE


def judge_sweeps(tick: TickContext) -> Iterator[tuple[Entity, Entity]]:
    """Yield each hit as (attacker, victim)."""
    world = tick.world
    for vanguard, action in tick.with_action("SWEEP"):
        assert action.direction
        cell = tick.rules.grid.step(vanguard.position, action.direction)
        victims = [e for e in world.occupants.get(cell, ()) if e.owner is not vanguard.owner]
        if world.terrain.ground(cell) == OUTSIDE:
            cell = vanguard.position
        tick.report(vanguard, "SWEEP_RESOLVED", at=cell, targets_hit=len(victims))
        for victim in victims:
            yield vanguard, victim
