"""What one player has seen of the ground, and what it sees now."""

from collections import Counter
from collections.abc import Mapping

from fogline.engine.geometry.chunks import ChunkKey
from fogline.engine.geometry.grid import Cell, row_bounds
from fogline.engine.model.explored import UNEXPLORED_CHUNK
from fogline.engine.model.pieces import Piece
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.terrain.ground import COSTS, EMPTY, OBSTACLE, UNEXPLORED
from fogline.engine.terrain.walled_map import WalledMap, chunks_up_to_wall, with_wall
from fogline.engine.views.player_view import View


class Knowledge:
    """One player's memory of the map. Pass each of its views to `update`."""

    def __init__(self) -> None:
        self._remembered: dict[ChunkKey, bytearray] = {}
        self.chunks: Mapping[ChunkKey, bytes | bytearray] = self._remembered
        """The ground seen so far, as codes per chunk."""
        self.resources: set[Cell] = set()
        self.start: Cell | None = None
        """Where the player's Core stood when it was first seen."""
        self._view: View | None = None

    @classmethod
    def of_ground(cls, view: View) -> "Knowledge":
        """Knowledge that shares the view's explored ground, with no copy. It has no resources."""
        knowledge = cls()
        knowledge._view, knowledge.chunks = view, view.explored
        return knowledge

    @property
    def view(self) -> View:
        """The latest view."""
        if self._view is None:
            raise RuntimeError("nothing is known yet: call update(view) first")
        return self._view

    def update(self, view: View) -> None:
        """What is seen now replaces what was remembered."""
        if view is self._view:
            return
        if self._view is None and isinstance(walled := view.rules.map, WalledMap):
            # The rules tell where the wall is, so no route or scout need look for a way round it.
            for key in chunks_up_to_wall(walled):
                self._remembered[key] = bytearray(with_wall(walled, key, UNEXPLORED_CHUNK))
        before, self._view = self._view, view
        if self.start is None and view.core:
            self.start = view.core.position
        self.resources = self.resources.copy()  # A caller may have kept the last tick's.
        self.resources -= view.visible
        self.resources |= view.resource_cells
        if view.rules.has_standing_orders:
            self.chunks = view.explored
            return
        remembered, obstacles, changed = self._remembered, view.obstacles, view.visible
        if before:
            changed = (changed - before.visible) | (changed & (obstacles ^ before.obstacles))
        for cell in changed:
            x, y = cell
            if (key := (x >> 5, y >> 5)) not in remembered:
                remembered[key] = bytearray(UNEXPLORED_CHUNK)
            remembered[key][(y & 31) << 5 | x & 31] = OBSTACLE if cell in obstacles else EMPTY

    def code(self, cell: Cell) -> int:
        x, y = cell
        return self.chunks.get((x >> 5, y >> 5), UNEXPLORED_CHUNK)[(y & 31) << 5 | x & 31]

    def in_bounds(self, cell: Cell) -> bool:
        first, last = row_bounds(self.view.map_radius, cell[1])
        return first <= cell[0] <= last

    def is_explored(self, cell: Cell) -> bool:
        return self.code(cell) != UNEXPLORED

    def cost(self, cell: Cell) -> int | None:
        """The cost to enter a cell, or None if it is impassable or unexplored."""
        return COSTS[self.code(cell)] or None

    def resource_cells(self) -> list[Cell]:
        """The cells that had a resource when last seen, sorted."""
        return sorted(self.resources)

    def blocked_cells(self, mover: Piece) -> set[Cell]:
        """The cells that enemies hold, and those filled by other own objects that have no order."""
        view = self.view
        friends = Counter(
            p.position for p in view.objects if p.controlled and not p.order and p.id != mover.id
        )
        filled = {cell for cell, count in friends.items() if count >= CELL_CAPACITY}
        return filled | {enemy.position for enemy in view.enemies}
