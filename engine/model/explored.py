"""What each player has ever seen of the ground, under rules with standing orders.

A player's chunks, and the dict that holds them, are replaced and never changed. So a `View` shares
them without a copy.
"""

from collections.abc import Iterable, Mapping

from fogline.engine.geometry.chunks import SIDE, ChunkKey, cells_in, chunk_of, index_of, mask_where
from fogline.engine.geometry.grid import Cell
from fogline.engine.terrain.ground import OUTSIDE, UNEXPLORED
from fogline.engine.terrain.terrain import Terrain

Explored = Mapping[ChunkKey, bytes]
"""Codes of `ground` per chunk, with `UNEXPLORED` for the cells not yet seen."""

UNEXPLORED_CHUNK = bytes([UNEXPLORED]) * (SIDE * SIDE)
_IS_EXPLORED = bytes(code != UNEXPLORED for code in range(256))


def unexplored_among(
    explored: Explored, terrain: Terrain, cells: Iterable[Cell]
) -> dict[Cell, int]:
    """The ground codes of those cells that are on the map and not yet explored."""
    ground = terrain.ground
    return {
        (x, y): code
        for x, y in cells
        if explored.get((x >> 5, y >> 5), UNEXPLORED_CHUNK)[(y & 31) << 5 | x & 31] == UNEXPLORED
        and (code := ground((x, y))) != OUTSIDE
    }


def with_codes(explored: Explored, codes: Mapping[Cell, int]) -> Explored:
    """A copy with these cells' codes written in. It shares the chunks that do not change."""
    drafts: dict[ChunkKey, bytearray] = {}
    for cell, code in codes.items():
        key = chunk_of(cell)
        if key not in drafts:
            drafts[key] = bytearray(explored.get(key, UNEXPLORED_CHUNK))
        drafts[key][index_of(cell)] = code
    return {**explored, **{key: bytes(draft) for key, draft in drafts.items()}}


def explored_since(before: Explored, after: Explored) -> list[Cell]:
    """The cells that only `after` knows."""
    return [
        cell
        for key, codes in after.items()
        if codes != (old := before.get(key, UNEXPLORED_CHUNK))
        for cell in cells_in(key, _explored_mask(codes) & ~_explored_mask(old))
    ]


def _explored_mask(codes: bytes) -> int:
    """The mask of a chunk's explored cells."""
    return mask_where(codes.translate(_IS_EXPLORED), 1)
