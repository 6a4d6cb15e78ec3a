"""Used-up resource points and dropped cargo piles, under rules with consumable resources.

Checkpoints store this state. Each change is copied into `Terrain`, where sight and harvesting read
it. A chunk takes no memory here until it is harvested, and then one number per resource point.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from fogline.engine.geometry.chunks import ChunkKey, bit_of, cell_at, cells_in, chunk_of, index_of
from fogline.engine.geometry.grid import Cell
from fogline.engine.terrain.terrain import Terrain


class ConsumableResources:
    def __init__(self) -> None:
        self.missing: dict[ChunkKey, int] = {}
        """How many points each chunk has lost since it was last full."""
        self._points: dict[ChunkKey, list[int]] = {}
        """For each chunk whose points have changed: their sorted indexes in its bytes."""
        self._piles: dict[ChunkKey, dict[Cell, int]] = {}

    def points(self, terrain: Terrain, key: ChunkKey) -> set[Cell]:
        if key in self._points:
            return {cell_at(key, index) for index in self._points[key]}
        return set(cells_in(key, terrain.chunk(key).resources))

    def consume_point(self, terrain: Terrain, cell: Cell) -> None:
        key = chunk_of(cell)
        self.missing[key] = self.missing.get(key, 0) + 1
        self._set_points(terrain, key, self.points(terrain, key) - {cell})

    def replace_points(self, terrain: Terrain, key: ChunkKey, cells: list[Cell]) -> None:
        self.missing[key] -= len(cells)
        if not self.missing[key]:
            del self.missing[key]
        self._set_points(terrain, key, self.points(terrain, key).union(cells))

    def pile(self, cell: Cell) -> int:
        return self._piles.get(chunk_of(cell), {}).get(cell, 0)

    def add_to_pile(self, terrain: Terrain, cell: Cell, amount: int) -> None:
        """A negative amount takes from it."""
        key = chunk_of(cell)
        piles = self._piles.setdefault(key, {})
        piles[cell] = piles.get(cell, 0) + amount
        if not piles[cell]:
            del piles[cell]
        if not piles:
            del self._piles[key]
        self._update_terrain(terrain, key)

    def as_row(self) -> list[Any]:
        """The canonical form, for `serialization`."""
        piles = sorted(pile for chunk in self._piles.values() for pile in chunk.items())
        return [sorted(self._points.items()), sorted(self.missing.items()), piles]

    def restore(self, terrain: Terrain, row: list[Any]) -> Iterator[None]:
        """Yields after each chunk, which may have to be generated."""
        points, missing, piles = row
        for (x, y), indexes in points:
            self._points[x, y] = indexes
        self.missing = {(x, y): count for (x, y), count in missing}
        for (x, y), amount in piles:
            self._piles.setdefault(chunk_of((x, y)), {})[x, y] = amount
        for key in self._points.keys() | self._piles.keys():
            self._update_terrain(terrain, key)
            yield

    def _set_points(self, terrain: Terrain, key: ChunkKey, cells: Iterable[Cell]) -> None:
        self._points[key] = sorted(map(index_of, cells))
        self._update_terrain(terrain, key)

    def _update_terrain(self, terrain: Terrain, key: ChunkKey) -> None:
        if key in self._points or key in self._piles:
            cells = self.points(terrain, key).union(self._piles.get(key, ()))
            terrain.set_resources(key, sum(map(bit_of, cells)))
        else:
            terrain.set_resources(key, None)
