"""What one object sees, packed into two bits per cell.

Codes combine by OR, and `HIDDEN` has both bits set. So a shadow erases whatever lies in it,
and looking costs one OR per obstacle or resource in range.
"""

from collections.abc import Iterator
from functools import cache

from fogline.engine.geometry.chunks import BITS, CORNER, MARGIN, STRIDE
from fogline.engine.geometry.grid import ORIGIN, Cell, Grid, disc
from fogline.engine.terrain.terrain import ChunkMasks

SEEN_EMPTY, SEEN_OBSTACLE, SEEN_RESOURCE, HIDDEN = range(4)


class SightTable:
    """The tables for one grid and radius, indexed by a cell's bit in a window (see `chunks`)."""

    def __init__(self, grid: Grid, radius: int) -> None:
        assert radius <= MARGIN
        self.offsets = disc(grid, radius)
        self.size = (len(self.offsets) + 3) // 4
        self.area = 0
        self.offset_at: dict[int, Cell] = {}
        self.hidden: dict[int, int] = {}
        self._obstacle: dict[int, int] = {}
        self._resource: dict[int, int] = {}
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
            self._obstacle[index] = SEEN_OBSTACLE << 2 * place | shadow
            self._resource[index] = SEEN_RESOURCE << 2 * place

    def look(self, masks: ChunkMasks, shift: int) -> int:
        """The codes of the cells around the viewer, in the order of `offsets`."""
        obstacles, resources, outside = masks
        area = self.area
        codes = _combine(obstacles >> shift & area, self._obstacle)
        if resources := resources >> shift & area:
            codes |= _combine(resources, self._resource)
        if outside:
            codes |= _combine(outside >> shift & area, self.hidden)
        return codes

    def unpack(self, position: Cell, sight: bytes) -> Iterator[tuple[Cell, int]]:
        """Each cell that is seen from `position`, with its code."""
        x, y = position
        codes = int.from_bytes(sight, "little")
        for dx, dy in self.offsets:
            if codes & HIDDEN != HIDDEN:
                yield (x + dx, y + dy), codes & HIDDEN
            codes >>= 2


def _combine(window: int, effects: dict[int, int]) -> int:
    codes = 0
    while window:
        index = window.bit_length() - 1
        window ^= BITS[index]
        codes |= effects[index]
    return codes


@cache
def sight_table(grid: Grid, radius: int) -> SightTable:
    return SightTable(grid, radius)
