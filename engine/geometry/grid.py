"""The square and hex grids, as data that movement, sight and routes share.

Endless maps work on either grid. The code for bounded maps assumes hexes: see `row_bounds`,
`terrain.connectivity` and `mapgen.landscape`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from operator import index

Cell = tuple[int, int]

ORIGIN: Cell = (0, 0)
INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1


@dataclass(frozen=True, eq=False)
class Grid:
    name: str
    directions: Mapping[str, Cell]
    length: Callable[[int, int], int]
    """The number of steps that an offset takes on an empty board."""
    hides: Callable[[Cell, Cell], bool]
    """Whether an obstacle at the first offset hides the second from a viewer at the origin."""

    def distance(self, a: Cell, b: Cell) -> int:
        return self.length(a[0] - b[0], a[1] - b[1])

    def step(self, cell: Cell, direction: str) -> Cell:
        dx, dy = self.directions[direction]
        return cell[0] + dx, cell[1] + dy

    def neighbours(self, cell: Cell) -> list[Cell]:
        x, y = cell
        return [(x + dx, y + dy) for dx, dy in self.directions.values()]

    def direction(self, start: Cell, end: Cell) -> str | None:
        """The direction of the single step from `start` to `end`, if there is one."""
        offset = end[0] - start[0], end[1] - start[1]
        return next((name for name, step in self.directions.items() if step == offset), None)


def as_cell(pair: Cell) -> Cell:
    """A caller's pair as Python's integers. NumPy's would overflow in the bitmasks."""
    return index(pair[0]), index(pair[1])


@cache
def disc(grid: Grid, radius: int) -> tuple[Cell, ...]:
    """The offsets within `radius`, sorted by x and then y."""
    span = range(-radius, radius + 1)
    return tuple(offset for offset in product(span, span) if grid.length(*offset) <= radius)


@cache
def ring(grid: Grid, radius: int) -> tuple[Cell, ...]:
    """The offsets at exactly `radius`, in order around the origin."""
    corners = list(grid.directions.values())
    return tuple(
        (ax * (radius - n) + bx * n, ay * (radius - n) + by * n)
        for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1], strict=True)
        for n in range(radius)
    )


def _square_length(dx: int, dy: int) -> int:
    return abs(dx) + abs(dy)


def _square_hides(obstacle: Cell, target: Cell) -> bool:
    (x, y), (dx, dy) = obstacle, target
    in_rectangle = min(0, dx) <= x <= max(0, dx) and min(0, dy) <= y <= max(0, dy)
    return in_rectangle and 2 * abs(x * dy - y * dx) <= abs(dx) + abs(dy)


# Directions go clockwise: `ring` relies on it.
SQUARE = Grid(
    name="square",
    directions={"UP": (0, -1), "RIGHT": (1, 0), "DOWN": (0, 1), "LEFT": (-1, 0)},
    length=_square_length,
    hides=_square_hides,
)


def _hex_length(dq: int, dr: int) -> int:
    return (abs(dq) + abs(dr) + abs(dq + dr)) // 2


def _hex_hides(obstacle: Cell, target: Cell) -> bool:
    """Whether the obstacle is on a shortest path to the target, and touches the line to it."""
    (q, r), (dq, dr) = obstacle, target
    is_between = _hex_length(q, r) + _hex_length(dq - q, dr - r) == _hex_length(dq, dr)
    corner = max(abs(dr - dq), abs(2 * dr + dq), abs(dr + 2 * dq))
    return is_between and 3 * abs(q * dr - r * dq) <= corner


# Flat-top hexes in axial coordinates.
HEX = Grid(
    name="hex",
    directions={
        "UP": (0, -1),
        "UP_RIGHT": (1, -1),
        "DOWN_RIGHT": (1, 0),
        "DOWN": (0, 1),
        "DOWN_LEFT": (-1, 1),
        "UP_LEFT": (-1, 0),
    },
    length=_hex_length,
    hides=_hex_hides,
)


def row_bounds(map_radius: int | None, y: int) -> tuple[int, int]:
    """The first and last x of a row of the map, or (1, 0) if the row is off the map.

    A map with a radius is a hexagon of hexes. One without ends where 64-bit coordinates do.
    """
    if map_radius is None:
        return (INT64_MIN, INT64_MAX) if INT64_MIN <= y <= INT64_MAX else (1, 0)
    if abs(y) > map_radius:
        return 1, 0
    return (-map_radius - y, map_radius) if y < 0 else (-map_radius, map_radius - y)
