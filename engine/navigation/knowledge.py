"""What one player has seen of the ground, and what it sees now."""

from collections import Counter

from fogline.engine.chunks import SIDE, ChunkKey, cells_in, chunk_of, index_of, mask_where
from fogline.engine.grid import INT64_MAX, INT64_MIN, Cell
from fogline.engine.pieces import Piece
from fogline.engine.rules import CELL_CAPACITY
from fogline.engine.view import View

# A cell is one byte: `UNEXPLORED`, `OBSTACLE`, or its cost to enter plus `RESOURCE` if it has one.
UNEXPLORED, COST_BITS, RESOURCE, OBSTACLE = 0, 0x3F, 0x40, 0x80
UNEXPLORED_CHUNK = bytes(SIDE * SIDE)

_HAS_RESOURCE = bytes(bool(code & RESOURCE) for code in range(256))


class Knowledge:
    """Give it every view of one player, with `update`."""

    def __init__(self) -> None:
        self.chunks: dict[ChunkKey, bytearray] = {}
        """The terrain seen so far: all that outlasts a view."""
        self.movement_points = 1
        """What a Unit may spend in a tick. Its first step it can always take."""
        self._view: View | None = None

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
        self._view = view
        obstacles, resources = view.obstacles, view.resource_cells
        for cell in view.visible:
            code = OBSTACLE if cell in obstacles else 1 | RESOURCE if cell in resources else 1
            self.record(cell, code)

    def record(self, cell: Cell, code: int) -> None:
        """Store one cell's byte."""
        key = chunk_of(cell)
        if key not in self.chunks:
            self.chunks[key] = bytearray(UNEXPLORED_CHUNK)
        self.chunks[key][index_of(cell)] = code

    def code(self, cell: Cell) -> int:
        x, y = cell
        return self.chunks.get((x >> 5, y >> 5), UNEXPLORED_CHUNK)[(y & 31) << 5 | x & 31]

    def in_bounds(self, cell: Cell) -> bool:
        return INT64_MIN <= cell[0] <= INT64_MAX and INT64_MIN <= cell[1] <= INT64_MAX

    def is_explored(self, cell: Cell) -> bool:
        return self.code(cell) != UNEXPLORED

    def cost(self, cell: Cell) -> int | None:
        """The cost to enter a cell, or None if it is impassable or unexplored."""
        return self.code(cell) & COST_BITS or None

    def resource_cells(self) -> list[Cell]:
        """The cells that had a resource when last seen, sorted."""
        return sorted(
            cell
            for key, codes in self.chunks.items()
            for cell in cells_in(key, mask_where(bytes(codes).translate(_HAS_RESOURCE), 1))
        )

    def blocked_cells(self, mover: Piece) -> set[Cell]:
        """The cells that enemies hold, and those that the mover's friends fill."""
        view = self.view
        friends = Counter(p.position for p in view.objects if p.controlled and p.id != mover.id)
        filled = {cell for cell, count in friends.items() if count >= CELL_CAPACITY}
        return filled | {enemy.position for enemy in view.enemies}
