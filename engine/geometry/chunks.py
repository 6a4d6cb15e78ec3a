"""Chunks of 32x32 cells, and sets of cells as bitmasks.

A *mask* is an integer with a bit per cell of one chunk and of a margin around it, row by row.
The margin is as wide as the longest sight that rules may set, so that one shift of one mask
brings everything that an object might see into a fixed window.
"""

import struct
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import product

from fogline.engine.geometry.grid import Cell

ChunkKey = tuple[int, int]

SIDE = 32
AREA = SIDE * SIDE
MARGIN = 8
STRIDE = SIDE + 2 * MARGIN
CORNER = MARGIN * STRIDE + MARGIN
"""The bit of a chunk's first cell, and of the viewer in a window."""
BITS = [1 << index for index in range(STRIDE * STRIDE)]
AROUND = list(product((-1, 0, 1), repeat=2))

split_into_rows = struct.Struct(f"{SIDE}s" * SIDE).unpack
"""Splits a chunk's bytes into its 32 rows."""


def chunk_of(cell: Cell) -> ChunkKey:
    return cell[0] >> 5, cell[1] >> 5


def index_of(cell: Cell) -> int:
    """The cell's index in its chunk's bytes."""
    return (cell[1] & 31) << 5 | cell[0] & 31


def cell_at(key: ChunkKey, index: int) -> Cell:
    """The cell at an index in a chunk's bytes."""
    return key[0] * SIDE + index % SIDE, key[1] * SIDE + index // SIDE


def window_shift(cell: Cell) -> int:
    """How far to shift a mask of the cell's chunk to bring the cell to `CORNER`."""
    return (cell[1] & 31) * STRIDE + (cell[0] & 31)


def bit_of(cell: Cell) -> int:
    return BITS[window_shift(cell) + CORNER]


@lru_cache(maxsize=256)
def masks_with(cell: Cell) -> Mapping[ChunkKey, int]:
    """The cell's bit in its own chunk's mask, and in each mask whose margin it lies in."""
    x, y = cell
    return {
        (key_x, key_y): BITS[(y - key_y * SIDE) * STRIDE + x - key_x * SIDE + CORNER]
        for key_x in {(x - MARGIN) // SIDE, (x + MARGIN) // SIDE}
        for key_y in {(y - MARGIN) // SIDE, (y + MARGIN) // SIDE}
    }


def cells_in(key: ChunkKey, mask: int) -> Iterator[Cell]:
    while mask:
        index = mask.bit_length() - 1
        mask ^= BITS[index]
        row, column = divmod(index, STRIDE)
        yield key[0] * SIDE + column - MARGIN, key[1] * SIDE + row - MARGIN


def digits_for(code: int) -> bytes:
    """A table for `bytes.translate` that turns `code` into the digit 1, and all else into 0."""
    return b"0" * code + b"1" + b"0" * (255 - code)


def mask_where(ground: bytes, code: int) -> int:
    """The mask of the cells that hold `code` in a chunk's bytes."""
    rows = split_into_rows(ground.translate(digits_for(code)))
    return int((b"0" * 2 * MARGIN).join(rows)[::-1], 2) << CORNER


def _facing_edge(dx: int, dy: int) -> int:
    """The cells of the neighbour at (dx, dy) that lie in the middle chunk's margin."""
    spans = {-1: range(SIDE - MARGIN, SIDE), 0: range(SIDE), 1: range(MARGIN)}
    return sum(bit_of(cell) for cell in product(spans[dx], spans[dy]))


_NEIGHBOURS = [(dx, dy, _facing_edge(dx, dy), (dy * STRIDE + dx) * SIDE) for dx, dy in AROUND]


def with_margin(key: ChunkKey, mask_of: Callable[[ChunkKey], int | None]) -> int:
    """A chunk's mask, with the margin filled in from its eight neighbours."""
    (x, y), whole = key, 0
    for dx, dy, edge, shift in _NEIGHBOURS:
        if (mask := mask_of((x + dx, y + dy))) and (mask := mask & edge):
            whole |= mask << shift if shift > 0 else mask >> -shift
    return whole
