"""Which hexes can be walked to from one cell, found without making the whole map.

The passable cells of a chunk fall into connected *parts*, each a mask (see `chunks`). Parts are
linked across chunks only as far as a query needs. No result depends on earlier queries.
"""

from collections import deque
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import product

from fogline.engine.geometry.chunks import (
    BITS,
    CORNER,
    SIDE,
    STRIDE,
    ChunkKey,
    bit_of,
    chunk_of,
    mask_where,
)
from fogline.engine.geometry.grid import HEX, Cell
from fogline.engine.terrain.ground import COSTS

_Part = tuple[ChunkKey, int]

_IS_PASSABLE = bytes(map(bool, COSTS))
_BESIDE = {-1: [-1], 0: list(range(SIDE)), 1: [SIDE]}
# For each neighbouring chunk: its cells that touch this one, and the shift into its own mask.
_BORDERS = [
    (
        (dx, dy),
        sum(BITS[CORNER + y * STRIDE + x] for x, y in product(_BESIDE[dx], _BESIDE[dy])),
        (dy * STRIDE + dx) * SIDE,
    )
    for dx, dy in HEX.directions.values()
]


def passable_mask(ground: bytes) -> int:
    return mask_where(ground.translate(_IS_PASSABLE), 1)


class ReachableLand:
    """The hexes that can be walked to from `origin`, which must be passable."""

    def __init__(self, ground_of: Callable[[ChunkKey], bytes], origin: Cell) -> None:
        self._ground_of = ground_of
        self._home = chunk_of(origin)
        self._masks: dict[ChunkKey, list[int]] = {}
        self._joined: set[_Part] = set()
        self._apart: set[_Part] = set()
        self._unfollowed: deque[_Part] = deque()
        """Joined parts whose neighbours may not be joined yet."""
        self._join(self._parts_touching(self._home, bit_of(origin)))

    def __contains__(self, cell: Cell) -> bool:
        return any(map(self._is_joined, self._parts_touching(chunk_of(cell), bit_of(cell))))

    def cells_in(self, key: ChunkKey) -> int:
        """The mask of a chunk's cells on this land mass."""
        return sum(mask for mask in self._masks_of(key) if self._is_joined((key, mask)))

    def _is_joined(self, start: _Part) -> bool:
        """Grows both land masses in turn, so the work is bounded by the smaller one."""
        if start in self._joined or start in self._apart:
            return start in self._joined
        seen, nearest_first = {start}, [(0, start)]
        while nearest_first and self._unfollowed:
            for part in self._neighbours(heappop(nearest_first)[1]):
                if part in self._joined:
                    self._join(sorted(seen))
                    return True
                if part not in seen:
                    seen.add(part)
                    heappush(nearest_first, (HEX.distance(part[0], self._home), part))
            self._join(list(self._neighbours(self._unfollowed.popleft())))
        if start not in self._joined:
            self._apart |= seen
        return start in self._joined

    def _join(self, parts: list[_Part]) -> None:
        self._unfollowed.extend(part for part in parts if part not in self._joined)
        self._joined.update(parts)

    def _neighbours(self, part: _Part) -> Iterator[_Part]:
        (x, y), reach = part[0], spread(part[1])
        for (dx, dy), border, shift in _BORDERS:
            if touched := reach & border:
                cells = touched >> shift if shift > 0 else touched << -shift
                yield from self._parts_touching((x + dx, y + dy), cells)

    def _parts_touching(self, key: ChunkKey, cells: int) -> list[_Part]:
        return [(key, mask) for mask in self._masks_of(key) if mask & cells]

    def _masks_of(self, key: ChunkKey) -> list[int]:
        if key not in self._masks:
            self._masks[key] = list(_split(passable_mask(self._ground_of(key))))
        return self._masks[key]


def _split(cells: int) -> Iterator[int]:
    while cells:
        part = cells & -cells
        while (grown := spread(part) & cells) != part:
            part = grown
        yield part
        cells ^= part


def spread(cells: int) -> int:
    """A mask's hexes with their neighbours."""
    with_right, with_left = cells | cells << 1, cells | cells >> 1
    return with_right | with_left | with_right >> STRIDE | with_left << STRIDE
