"""Terrain generator `walled-1`: a square inside a wall, which a quarter turn leaves as it is.

Only the first seat's quarter is rolled. Every change is made to a cell and its turned copies.
"""

from collections import deque
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import SIDE, ChunkKey, bit_of, cell_at, chunk_of
from fogline.engine.geometry.grid import ORIGIN, SQUARE, Cell, disc
from fogline.engine.terrain.ground import EMPTY, OBSTACLE
from fogline.engine.terrain.terrain import Chunk, Density
from fogline.engine.terrain.walled_map import (
    SEAT_TURNS,
    WalledMap,
    first_quarter,
    turned,
    with_wall,
)

VERSION = "walled-1"

_CLEARING = 2
"""No obstacle or resource is this near to a start or to the centre."""
_HOME_STEPS = 5
_OBSTACLE_PERCENT, _FAR_RESOURCE_PERCENT = 16, 1


def walled_chunk(walled: WalledMap, density: Density, dice: Dice, key: ChunkKey) -> Chunk:
    passable, resources = _layout(walled, density, dice.roll_bytes(16, VERSION).hex())
    cells = (cell_at(key, index) for index in range(SIDE * SIDE))
    ground = bytes(EMPTY if cell in passable else OBSTACLE for cell in cells)
    return Chunk(ground, sum(bit_of(cell) for cell in resources if chunk_of(cell) == key))


def flat_walled_chunk(walled: WalledMap, key: ChunkKey) -> Chunk:
    """The wall, with open ground inside it."""
    return Chunk(with_wall(walled, key, bytes(SIDE * SIDE)))


@lru_cache(maxsize=8)
def _layout(walled: WalledMap, density: Density, seed: str) -> tuple[set[Cell], set[Cell]]:
    """The passable cells and the resources of the whole map, which all its chunks share."""
    dice, start, quarter = Dice(seed), walled.starts[0], first_quarter(walled)
    clearings = _with_copies(
        (x + dx, y + dy) for (x, y), (dx, dy) in product((ORIGIN, start), disc(SQUARE, _CLEARING))
    )
    obstacles_in_10000 = _OBSTACLE_PERCENT * density.obstacles
    passable = set(filter(walled.contains, clearings)) | _with_copies(
        cell for cell in quarter if dice.roll(10_000, "obstacle", *cell) >= obstacles_in_10000
    )
    _join_to_centre(walled, passable, start)
    steps = _steps_from(start, passable)
    sites = [cell for cell in quarter if cell in steps and cell not in clearings]
    sites.sort(key=lambda cell: dice.roll_bytes(8, "resource", *cell))
    home = [cell for cell in sites if steps[cell] <= _HOME_STEPS][: walled.home_resources]
    far_count = len(quarter) * _FAR_RESOURCE_PERCENT * density.resources // 10_000
    far = [cell for cell in sites if steps[cell] > _HOME_STEPS][:far_count]
    # Enclosed pockets are filled in, so that every passable cell can be walked to.
    return set(steps), _with_copies(home + far)


def _with_copies(cells: Iterable[Cell]) -> set[Cell]:
    return {turned(cell, turns) for cell in cells for turns in SEAT_TURNS}


def _join_to_centre(walled: WalledMap, passable: set[Cell], start: Cell) -> None:
    """Open the way from each start to the centre that has the fewest obstacles, often none."""
    came_from, pending = {start: start}, deque([start])
    while ORIGIN not in came_from:
        cell = pending.popleft()
        for near in SQUARE.neighbours(cell):
            if near not in came_from and walled.contains(near):
                came_from[near] = cell
                (pending.appendleft if near in passable else pending.append)(near)
    way = [ORIGIN]
    while way[-1] != start:
        way.append(came_from[way[-1]])
    passable |= _with_copies(way)


def _steps_from(start: Cell, passable: set[Cell]) -> dict[Cell, int]:
    steps, reached = {start: 0}, [start]
    for cell in reached:
        for near in SQUARE.neighbours(cell):
            if near in passable and near not in steps:
                steps[near] = steps[cell] + 1
                reached.append(near)
    return steps
