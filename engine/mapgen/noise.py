"""Smooth noise over the hexes of a chunk, in integers only.

A *field* is a byte per cell of a chunk. To spare a loop over cells, fields are added and scaled
as one big integer, with a lane of 16 bits for each cell.
"""

from collections.abc import Mapping
from functools import cache
from operator import mul

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import AREA, SIDE, ChunkKey
from fogline.engine.geometry.grid import HEX

CELLS = [(q, r) for r in range(SIDE) for q in range(SIDE)]
"""A chunk's cells in the order of a field."""


def noise(dice: Dice, label: str, key: ChunkKey, octaves: Mapping[int, int]) -> int:
    """The lanes of a sum of octaves, given as `{spacing: weight}`. Spacings are powers of two.

    An octave rolls a byte for each corner of a lattice of triangles, and interpolates between them.
    """
    lanes = 0
    for spacing, weight in octaves.items():
        chunks_across = max(1, spacing // SIDE)
        (x, part_x), (y, part_y) = divmod(key[0], chunks_across), divmod(key[1], chunks_across)
        heights = _heights(dice, f"{label} {spacing}", x, y, max(1, SIDE // spacing))
        lanes += sum(map(mul, heights, _slopes(spacing, weight, part_x, part_y)))
    return lanes


def lanes_of(field: bytes) -> int:
    wide = bytearray(2 * AREA)
    wide[::2] = field
    return int.from_bytes(wide, "little")


def field_of(lanes: int) -> bytes:
    """The weighted mean of what was added, whose weights must total 256."""
    return lanes.to_bytes(2 * AREA, "little")[1::2]


def _heights(dice: Dice, label: str, x: int, y: int, across: int) -> bytes:
    """A block's corners row by row. The last column and row belong to the next blocks."""
    own, right, below, last = (
        dice.roll_bytes(across * across, label, x + dx, y + dy) for dy in (0, 1) for dx in (0, 1)
    )
    rows = (own[n : n + across] + right[n : n + 1] for n in range(0, across * across, across))
    return b"".join(rows) + below[:across] + last[:1]


@cache
def _slopes(spacing: int, weight: int, part_x: int, part_y: int) -> list[int]:
    """For each corner, the lanes of its share in each cell. A cell's shares total `weight`."""
    corners = range(0, max(SIDE, spacing) + 1, spacing)
    return [
        _slope(spacing, weight, q - part_x * SIDE, r - part_y * SIDE)
        for r in corners
        for q in corners
    ]


def _slope(spacing: int, weight: int, peak_q: int, peak_r: int) -> int:
    shares = bytearray(AREA)
    for r in range(max(0, peak_r - spacing), min(SIDE, peak_r + spacing)):
        for q in range(max(0, peak_q - spacing), min(SIDE, peak_q + spacing)):
            nearness = max(0, spacing - HEX.length(q - peak_q, r - peak_r))
            shares[r * SIDE + q] = weight * nearness // spacing
    return lanes_of(bytes(shares))
