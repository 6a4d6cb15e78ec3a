"""The ground around a mover as bitmasks, so that a search takes a whole wavefront in one step."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import product
from operator import or_
from typing import NamedTuple

from fogline.engine.geometry.chunks import SIDE, digits_for, split_into_rows
from fogline.engine.geometry.grid import INT64_MAX, Cell, row_bounds
from fogline.engine.model.explored import UNEXPLORED_CHUNK
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.terrain.ground import COSTS, OUTSIDE, UNEXPLORED

_REACH_CHUNKS = 2
_WIDTH = (2 * _REACH_CHUNKS + 1) * SIDE
_WALL = bytes([OUTSIDE])
_IS_UNEXPLORED = digits_for(UNEXPLORED)
_HAS_COST = {cost: bytes(b"01"[c == cost] for c in COSTS) for cost in sorted(set(COSTS) - {0})}


class Window(NamedTuple):
    xs: range
    ys: range

    def holds(self, cell: Cell) -> bool:
        return cell[0] in self.xs and cell[1] in self.ys

    def gap_to(self, cell: Cell) -> int:
        """No cell of the window is nearer to `cell` than this."""
        (x, y), xs, ys = cell, self.xs, self.ys
        return max(0, xs[0] - x, x - xs[-1], ys[0] - y, y - ys[-1])


def window_around(knowledge: Knowledge, cell: Cell) -> Window:
    """At least 64 cells each way, but no further than one cell beyond the explored chunks."""
    radius = knowledge.view.map_radius
    edge = INT64_MAX + 1 if radius is None else radius
    spans = []
    for middle, keys in zip(cell, zip(*knowledge.chunks, strict=True), strict=True):
        low, high = max(-edge, min(keys) * SIDE - 1), min(edge, (max(keys) + 1) * SIDE)
        start = max(low, min((middle // SIDE - _REACH_CHUNKS) * SIDE, high + 1 - _WIDTH))
        spans.append(range(start, min(start + _WIDTH, high + 1)))
    return Window(*spans)


class CostMasks:
    """A window's cells as one mask per cost, with a bit per cell, row by row.

    Impassable padding between the rows keeps a shift from wrapping into the next one.
    """

    def __init__(self, knowledge: Knowledge, window: Window) -> None:
        self.window = window
        self.stride = stride = len(window.xs) + 1
        self._corner = window.xs[0] - 1, window.ys[0] - 1
        codes = _WALL.join([_WALL * stride, *rows_of(knowledge, window)])[::-1]
        self.size = len(codes)
        self.unexplored = int(codes.translate(_IS_UNEXPLORED), 2)
        costs = codes.translate(COSTS)
        present = (cost for cost in _HAS_COST if cost in costs)
        self.by_cost = {cost: int(codes.translate(_HAS_COST[cost]), 2) for cost in present}
        self.exits = self._exits(knowledge.view.map_radius)
        """The cells on those sides of the window beyond which the map goes on."""
        offsets = knowledge.view.rules.grid.directions.values()
        self._above, self._below = ([dx for dx, dy in offsets if dy == row] for row in (-1, 1))

    def index(self, cell: Cell) -> int:
        return (cell[1] - self._corner[1]) * self.stride + cell[0] - self._corner[0]

    def mask(self, cells: Iterable[Cell]) -> int:
        return sum({1 << self.index(cell) for cell in cells if self.window.holds(cell)})

    def cells(self, mask: int) -> Iterator[Cell]:
        while mask:
            index = mask.bit_length() - 1
            mask ^= 1 << index
            row, column = divmod(index, self.stride)
            yield self._corner[0] + column, self._corner[1] + row

    def spread(self, mask: int) -> int:
        """The neighbours of the mask's cells."""
        beside = {-1: mask >> 1, 0: mask, 1: mask << 1}
        above = reduce(or_, [beside[dx] for dx in self._above]) >> self.stride
        below = reduce(or_, [beside[dx] for dx in self._below]) << self.stride
        return above | beside[-1] | beside[1] | below

    def _exits(self, map_radius: int | None) -> int:
        (xs, ys), stride = self.window, self.stride
        row = (1 << len(xs)) - 1
        column = int("1".zfill(stride) * len(ys), 2)
        sides = (
            (ys[0], row << self.index((xs[0], ys[0]))),
            (ys[-1], row << self.index((xs[0], ys[-1]))),
            (xs[0], column << self.index((xs[0], ys[0]))),
            (xs[-1], column << self.index((xs[-1], ys[0]))),
        )
        exits = 0
        for place, side in sides:
            if abs(place) != map_radius:
                exits |= side
        return exits


def rows_of(knowledge: Knowledge, window: Window) -> list[bytes]:
    """The window's codes, with `OUTSIDE` beyond the map's edge."""
    (xs, ys), radius = window, knowledge.view.map_radius
    keys_x = range(xs[0] // SIDE, xs[-1] // SIDE + 1)
    whole_rows: list[bytes] = []
    for key_y in range(ys[0] // SIDE, ys[-1] // SIDE + 1):
        chunks = [knowledge.chunks.get((key_x, key_y), UNEXPLORED_CHUNK) for key_x in keys_x]
        whole_rows += map(b"".join, zip(*map(split_into_rows, chunks), strict=True))
    left, top = xs[0] % SIDE, ys[0] % SIDE
    columns = slice(left, left + len(xs))
    rows = [row[columns] for row in whole_rows[top : top + len(ys)]]
    # Maps are convex, so a window lies inside if its corners do.
    if all(map(knowledge.in_bounds, product((xs[0], xs[-1]), (ys[0], ys[-1])))):
        return rows
    return [_clip(row, xs[0], *row_bounds(radius, y)) for y, row in zip(ys, rows, strict=True)]


def _clip(row: bytes, left: int, first: int, last: int) -> bytes:
    """A row that starts at x = `left`, with `OUTSIDE` before `first` and after `last`."""
    before = min(max(0, first - left), len(row))
    return (_WALL * before + row[before : max(0, last - left + 1)]).ljust(len(row), _WALL)
