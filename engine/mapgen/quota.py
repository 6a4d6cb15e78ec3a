"""Terrain generator `quota-1`: the obstacles of `scatter`, with a fixed number of resources."""

from collections.abc import Iterator
from itertools import islice

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import AREA, ChunkKey, bit_of, cell_at
from fogline.engine.geometry.grid import ORIGIN, Cell
from fogline.engine.mapgen.scatter import scattered_ground
from fogline.engine.terrain.ground import IMPASSABLE
from fogline.engine.terrain.terrain import Chunk, Density, EndlessMap

VERSION = "quota-1"

_MOST_POINTS, _FEWEST_POINTS = 16, 2
_HALVED_AT_RING = 8


def quota(key: ChunkKey) -> int:
    """How many resource points a chunk has. The four around the origin are ring 0."""
    ring = sum(axis if axis >= 0 else -axis - 1 for axis in key)
    return max(_FEWEST_POINTS, _MOST_POINTS * _HALVED_AT_RING // (_HALVED_AT_RING + ring))


def point_sites(dice: Dice, key: ChunkKey, ground: bytes, tick: int) -> Iterator[Cell]:
    """The cells of a chunk that can hold a resource point, in a seeded order. Shuffles lazily."""
    rolls = dice.roll_bytes(4 * AREA, VERSION, *key, tick)
    indexes = list(range(AREA))
    for left in range(AREA, 0, -1):
        place = int.from_bytes(rolls[4 * left - 4 : 4 * left]) % left
        index, indexes[place] = indexes[place], indexes[left - 1]
        if ground[index] not in IMPASSABLE and (cell := cell_at(key, index)) != ORIGIN:
            yield cell


def quota_chunk(density: Density, dice: Dice, key: ChunkKey) -> Chunk:
    ground, _ = scattered_ground(density, dice, key)
    points = islice(point_sites(dice, key, ground, tick=0), quota(key) * density.resources // 100)
    return Chunk(ground, sum(map(bit_of, points)))


QUOTAS = EndlessMap(quota_chunk)
