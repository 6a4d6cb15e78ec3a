"""Every few ticks, each chunk gets new resource points for those that were used up."""

from itertools import islice

from fogline.engine.geometry.chunks import ChunkKey
from fogline.engine.mapgen.quota import point_sites
from fogline.engine.phases.tick import Tick


def refill_points(tick: Tick) -> None:
    assert tick.rules.refill_ticks
    if tick.number % tick.rules.refill_ticks == 0:
        for key, count in list(tick.world.reserves.missing.items()):
            _refill(tick, key, count)


def _refill(tick: Tick, key: ChunkKey, count: int) -> None:
    world, terrain = tick.world, tick.world.terrain
    points = world.reserves.points(terrain, key)
    free = (
        cell
        for cell in point_sites(world.dice, key, terrain.chunk(key).ground, tick.number)
        if cell not in points and not any(e.is_core for e in world.occupants.get(cell, ()))
    )
    world.reserves.replace_points(terrain, key, list(islice(free, count)))
