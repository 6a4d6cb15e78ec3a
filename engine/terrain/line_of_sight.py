"""What one object sees, packed into two bits per cell.

Codes combine by OR, and `HIDDEN` has both bits set. So a shadow erases whatever lies in it,
and looking costs one OR per obstacle or resource in range.
"""

from functools import cache, lru_cache
from itertools import compress, groupby, product
from operator import itemgetter

from fogline.engine.geometry.chunks import BITS, CORNER, MARGIN, SIDE, STRIDE
from fogline.engine.geometry.grid import ORIGIN, Cell, Grid, disc
from fogline.engine.terrain.terrain import ChunkMasks

SEEN_EMPTY, SEEN_OBSTACLE, SEEN_RESOURCE, HIDDEN = range(4)

Seen = tuple[frozenset[Cell], tuple[Cell, ...], tuple[Cell, ...]]
"""What one object sees, unpacked: all cells, the obstacles and the resource cells."""

# Tables for `bytes.translate`, which picks out one kind of cell without a loop in Python.
_IS_SEEN = bytes(code != HIDDEN for code in range(256))
_IS_OBSTACLE = bytes(code == SEEN_OBSTACLE for code in range(256))
_IS_RESOURCE = bytes(code == SEEN_RESOURCE for code in range(256))
_CODES_IN_BYTE = [bytes(byte >> shift & 3 for shift in (0, 2, 4, 6)) for byte in range(256)]
_TOP_BIT = [0, *BITS[: 2 * CORNER + 1]]
"""A window's highest bit, indexed by the window's `bit_length`."""


class SightTable:
    """The tables for one grid and radius, indexed by a cell's bit in a window (see `chunks`)."""

    def __init__(self, grid: Grid, radius: int) -> None:
        assert radius <= MARGIN
        self.offsets = disc(grid, radius)
        self.size = (len(self.offsets) + 3) // 4
        self.area = 0
        self.offset_at: dict[int, Cell] = {}
        self.hidden: dict[int, int] = {}
        self._obstacle, self._resource, self._outside = ([0] * len(_TOP_BIT) for _ in range(3))
        """What a cell of that kind adds to the codes, by the length of the cell's bit."""
        self._columns: list[tuple[int, int, int]] = []
        """`offsets` as a dx and a slice of a `_column`, for a viewer in a chunk's top row."""
        for dx, offsets in groupby(self.offsets, key=itemgetter(0)):
            rows = [MARGIN + dy for _, dy in offsets]
            self._columns.append((dx, rows[0], rows[-1] + 1))
        for place, offset in enumerate(self.offsets):
            index = CORNER + offset[1] * STRIDE + offset[0]
            shadow = sum(
                HIDDEN << 2 * behind
                for behind, target in enumerate(self.offsets)
                if offset not in (ORIGIN, target) and grid.hides(offset, target)
            )
            self.area |= BITS[index]
            self.offset_at[index] = offset
            self.hidden[index] = HIDDEN << 2 * place
            self._obstacle[index + 1] = SEEN_OBSTACLE << 2 * place | shadow
            self._resource[index + 1] = SEEN_RESOURCE << 2 * place
            self._outside[index + 1] = HIDDEN << 2 * place

    def look(self, masks: ChunkMasks, shift: int) -> int:
        """The codes of the cells around the viewer, in the order of `offsets`."""
        obstacles, resources, outside = masks
        area = self.area
        codes = _combine(obstacles >> shift & area, self._obstacle)
        if resources := resources >> shift & area:
            codes |= _combine(resources, self._resource)
        if outside:
            codes |= _combine(outside >> shift & area, self._outside)
        return codes

    def in_sight(self, window: int, codes: int) -> int:
        """Those cells of a window that are not hidden, by the codes from `look`."""
        rest = window
        while rest:
            index = rest.bit_length() - 1
            rest ^= BITS[index]
            if codes & self.hidden[index] == self.hidden[index]:
                window ^= BITS[index]
        return window

    def unpack(self, position: Cell, sight: bytes) -> Seen:
        x, y = position
        cells: list[Cell] = []
        row = y % SIDE
        for dx, start, end in self._columns:
            cells += _column(x + dx, y - row)[row + start : row + end]
        codes = _codes_in(sight)
        return (
            frozenset(compress(cells, codes.translate(_IS_SEEN))),
            tuple(compress(cells, codes.translate(_IS_OBSTACLE))),
            tuple(compress(cells, codes.translate(_IS_RESOURCE))) if SEEN_RESOURCE in codes else (),
        )


def _codes_in(sight: bytes) -> bytes:
    """One byte per cell."""
    return b"".join([_CODES_IN_BYTE[byte] for byte in sight])


@lru_cache(maxsize=256)
def _column(x: int, top: int) -> tuple[Cell, ...]:
    """A chunk's column with its margins. Sights that share these tuples merge faster."""
    return tuple(product([x], range(top - MARGIN, top + SIDE + MARGIN)))


def _combine(window: int, effects: list[int]) -> int:
    codes = 0
    while window:
        length = window.bit_length()
        window ^= _TOP_BIT[length]
        codes |= effects[length]
    return codes


@cache
def sight_table(grid: Grid, radius: int) -> SightTable:
    return SightTable(grid, radius)


@lru_cache(maxsize=1024)
def unpack_sight(grid: Grid, radius: int, position: Cell, sight: bytes) -> Seen:
    """Cached, in about 3 MB, because objects often stand still or return to a cell."""
    return sight_table(grid, radius).unpack(position, sight)
