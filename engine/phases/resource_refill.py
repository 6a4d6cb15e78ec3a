"""Every few ticks, each chunk gets new resource points for those that were used up."""

from itertools import islice

from fogline.engine.geometry.chunks import ChunkKey, cells_in
from fogline.engine.mapgen.quota import point_sites
from fogline.engine.phases.context import TickContext
from fogline.engine.terrain.walled_map import WalledMap


def refill_points(tick: TickContext) -> None:
    assert tick.rules.refill_ticks
    if tick.number % tick.rules.refill_ticks == 0:
        for key, count in list(tick.world.consumables.missing.items()):
            _refill(tick, key, count)


def _refill(tick: TickContext, key: ChunkKey, count: int) -> None:
    world, terrain = tick.world, tick.world.terrain
    points = world.consumables.points(terrain, key)
    if isinstance(tick.rules.map, WalledMap):
        # Points come back where they were, since a new place would favour the nearest seat.
        sites = cells_in(key, terrain.chunk(key).resources)
    else:
        sites = point_sites(world.dice, key, terrain.chunk(key).ground, tick.number)
    free = (
        cell
        for cell in sites
        if cell not in points and not any(e.is_core for e in world.occupants.get(cell, ()))
    )
    world.consumables.replace_points(terrain, key, list(islice(free, count)))
