"""The shape of a walled map, its starts, and its quarters.

A seat's *quarter* is the wedge between two diagonals that its start lies in.
"""

from dataclasses import dataclass
from itertools import product

from fogline.engine.geometry.chunks import SIDE, ChunkKey, cell_at
from fogline.engine.geometry.grid import Cell
from fogline.engine.terrain.ground import OBSTACLE

SEAT_TURNS = (0, 2, 1, 3)
"""Each seat's quarter turns from the first, so that two players face each other."""


@dataclass(frozen=True)
class WalledMap:
    """A square map that is the same from each of its four starts. Square grids only."""

    radius: int = 20
    """Every cell whose x or y is further than this from 0 is an obstacle."""
    start_distance: int = 14
    """From the centre to each start."""
    home_resources: int = 2
    """How many resource cells lie within five steps of each start."""

    @property
    def starts(self) -> tuple[Cell, ...]:
        """By seat: left of the centre, right, above and below."""
        return tuple(turned((-self.start_distance, 0), turns) for turns in SEAT_TURNS)

    def contains(self, cell: Cell) -> bool:
        """Whether the cell is inside the wall."""
        return max(abs(cell[0]), abs(cell[1])) <= self.radius


def with_wall(walled: WalledMap, key: ChunkKey, ground: bytes) -> bytes:
    """A chunk's ground, with every cell that is not inside the wall made an obstacle."""
    return bytes(
        code if walled.contains(cell_at(key, index)) else OBSTACLE
        for index, code in enumerate(ground)
    )


def chunks_up_to_wall(walled: WalledMap) -> list[ChunkKey]:
    """The chunks that hold the map and the first cells of its wall."""
    span = range(-(walled.radius + 1) // SIDE, (walled.radius + 1) // SIDE + 1)
    return list(product(span, span))


def turned(cell: Cell, turns: int) -> Cell:
    """The cell after this many clockwise quarter turns around the origin."""
    x, y = cell
    return ((x, y), (-y, x), (-x, -y), (y, -x))[turns % 4]


def first_quarter(walled: WalledMap) -> list[Cell]:
    """The first seat's cells. With their turned copies and the origin, they are the whole map."""
    return [(-depth, y) for depth in range(1, walled.radius + 1) for y in range(-depth, depth)]
