"""Terrain generator `scatter-1`: obstacles and resources strewn over an endless plain.

The passable cells of each chunk are connected inside it, and each pair of neighbouring chunks
shares a *door*: a cell kept open on each side of their border. So the whole world is connected.
"""

import re
from functools import cache

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import AREA, SIDE, ChunkKey, bit_of
from fogline.engine.geometry.grid import SQUARE, Grid
from fogline.engine.terrain.ground import EMPTY, OBSTACLE
from fogline.engine.terrain.terrain import Chunk, Density, EndlessMap

VERSION = "scatter-1"

# Here a set of cells has a bit per cell of the chunk, row by row, with no margin.
_ALL = (1 << AREA) - 1
_FIRST_COLUMN = sum(1 << row * SIDE for row in range(SIDE))
_LAST_COLUMN = _FIRST_COLUMN << SIDE - 1

# This is 16.4%. Opening doors and enclosed pockets brings that down to 16%.
_OBSTACLES_IN_256 = 42
_GROUND_OF_DIGITS = bytes.maketrans(b"01", bytes([EMPTY, OBSTACLE]))


def scatter_chunk(density: Density, dice: Dice, key: ChunkKey) -> Chunk:
    ground, resource_rolls = scattered_ground(density, dice, key)
    return Chunk(ground, scattered_resources(density, resource_rolls, key, SQUARE))


def scattered_ground(density: Density, dice: Dice, key: ChunkKey) -> tuple[bytes, bytes]:
    """A chunk's ground, and the rolls that it came from."""
    rolls = dice.roll_bytes(2 * AREA, VERSION, *key)
    digits = (b"1" * (_OBSTACLES_IN_256 * density.obstacles // 100)).rjust(256, b"0")
    obstacles = int(rolls[:AREA].translate(digits)[::-1], 2)
    doors = _doors(dice, key)
    if key == (0, 0):
        obstacles &= ~1
    obstacles = _bridge_pockets(obstacles & ~doors, start=_lowest(doors))
    ground = f"{obstacles:0{AREA}b}"[::-1].encode().translate(_GROUND_OF_DIGITS)
    return ground, rolls


SCATTER = EndlessMap(scatter_chunk)


def _doors(dice: Dice, key: ChunkKey) -> int:
    x, y = key
    left, right = (dice.roll(SIDE, VERSION, "west door", x + n, y) for n in (0, 1))
    top, bottom = (dice.roll(SIDE, VERSION, "north door", x, y + n) for n in (0, 1))
    return 1 << left * SIDE | 1 << right * SIDE + SIDE - 1 | 1 << top | 1 << AREA - SIDE + bottom


def _bridge_pockets(obstacles: int, start: int) -> int:
    """Remove obstacles, one at a time, until every open cell can be reached from `start`."""
    reached = start
    while True:
        passable = _ALL ^ obstacles
        while (grown := _spread(reached) & passable) != reached:
            reached = grown
        if reached == passable:
            return obstacles
        walls = _spread(passable ^ reached) & obstacles
        obstacles ^= _lowest(walls & _spread(reached) or walls)


def _spread(cells: int) -> int:
    sideways = (cells & ~_LAST_COLUMN) << 1 | (cells & ~_FIRST_COLUMN) >> 1
    return cells | sideways | cells << SIDE | cells >> SIDE


def _lowest(cells: int) -> int:
    return cells & -cells


@cache
def _may_be_resource(percent: int) -> re.Pattern[bytes]:
    """The usual share is at most 2% of cells, so only a low first byte needs the exact test."""
    return re.compile(rb"[\x00-\x%02x]" % (256 * 2 * percent // 10_000))


def scattered_resources(density: Density, rolls: bytes, key: ChunkKey, grid: Grid) -> int:
    """The mask of a chunk's resources, from two rolled bytes per cell."""
    mask, scale = 0, 65536 * density.resources
    for found in _may_be_resource(density.resources).finditer(rolls, 0, AREA):
        index = found.start()
        x, y = key[0] * SIDE + index % SIDE, key[1] * SIDE + index // SIDE
        distance = grid.length(x, y)
        roll = rolls[index] << 8 | rolls[AREA + index]
        # roll / 65536 < 1% * (1 + 256 / (256 + distance)) * density, in integers.
        if distance and roll * 10_000 * (256 + distance) < scale * (512 + distance):
            mask |= bit_of((x, y))
    return mask
