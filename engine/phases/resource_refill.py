"""Every few ticks, each chunk gets new resource points for those that were used up."""

from itertools import islice

from fogline.engine.geometry.chunks import ChunkKey
from fogline.engine.mapgen.quota import point_sites
from fogline.engine.phases.context import TickContext


def refill_points(tick: TickContext) -> None:
    assert tick.rules.refill_ticks
    if tick.number % tick.rules.refill_ticks == 0:
        for key, count in list(tick.world.consumables.missing.items()):
            _refill(tick, key, count)


def _refill(tick: TickContext, key: ChunkKey, count: int) -> None:
    world, terrain = tick.world, tick.world.terrain
    points = world.consumables.points(terrain, key)
    free = (
        cell
        for cell in point_sites(world.dice, key, terrain.chunk(key).ground, tick.number)
        if cell not in points and not any(e.is_core for e in world.occupants.get(cell, ()))
    )
    world.consumables.replace_points(terrain, key, list(islice(free, count)))
