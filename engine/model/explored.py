"""What each player has ever seen of the ground, where the rules plan routes for it.

A player's chunks, and the map that holds them, are replaced and never changed. So a `View` shares
them without a copy.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from fogline.engine.geometry.chunks import (
    SIDE,
    ChunkKey,
    cells_in,
    chunk_of,
    index_of,
    mask_where,
    window_shift,
    with_margin,
)
from fogline.engine.geometry.grid import Cell
from fogline.engine.terrain.ground import OUTSIDE, UNEXPLORED
from fogline.engine.terrain.line_of_sight import sight_table

if TYPE_CHECKING:
    from fogline.engine.model.world import Entity, Player, World

Explored = Mapping[ChunkKey, bytes]
"""Codes of `ground` per chunk, with `UNEXPLORED` for the cells not yet seen."""

_BLANK = bytes([UNEXPLORED]) * (SIDE * SIDE)
_IS_EXPLORED = bytes(code != UNEXPLORED for code in range(256))


def look_around(world: World, viewer: Entity) -> None:
    """Explore what an object sees from where it stands."""
    eye = sight_table(world.rules.grid, viewer.kind.sight)
    key, shift = chunk_of(viewer.position), window_shift(viewer.position)
    patch = world.terrain.patch(key)
    known = with_margin(key, viewer.owner.explored_masks.get) | patch.outside
    if known >> shift & eye.area != eye.area:
        sight = eye.look(patch, shift).to_bytes(eye.size, "little")
        reveal(world, viewer.owner, (cell for cell, _ in eye.unpack(viewer.position, sight)))


def reveal(world: World, player: Player, cells: Iterable[Cell]) -> None:
    """Add cells to what a player has explored. Those off the map are left out."""
    explored, ground = player.explored, world.terrain.ground
    fresh = {
        (x, y): code
        for x, y in cells
        if explored.get((x >> 5, y >> 5), _BLANK)[(y & 31) << 5 | x & 31] == UNEXPLORED
        and (code := ground((x, y))) != OUTSIDE
    }
    if fresh:
        player.newly_explored += fresh
        remember(player, edited_chunks(explored, fresh))


def remember(player: Player, chunks: Explored) -> None:
    """Replace some of a player's chunks."""
    player.explored = {**player.explored, **chunks}
    player.explored_masks.update((key, _mask(codes)) for key, codes in chunks.items())


def edited_chunks(explored: Explored, codes: Mapping[Cell, int]) -> Explored:
    """Copies of the chunks that hold these cells, with their codes written in."""
    drafts: dict[ChunkKey, bytearray] = {}
    for cell, code in codes.items():
        key = chunk_of(cell)
        if key not in drafts:
            drafts[key] = bytearray(explored.get(key, _BLANK))
        drafts[key][index_of(cell)] = code
    return {key: bytes(draft) for key, draft in drafts.items()}


def explored_since(before: Explored, after: Explored) -> list[Cell]:
    """The cells that only `after` knows."""
    return [
        cell
        for key, codes in after.items()
        if codes != (old := before.get(key, _BLANK))
        for cell in cells_in(key, _mask(codes) & ~_mask(old))
    ]


def _mask(codes: bytes) -> int:
    return mask_where(codes.translate(_IS_EXPLORED), 1)
