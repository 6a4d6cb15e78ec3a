"""What an explorer would gain by looking around from a cell."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from fogline.engine.geometry.chunks import BITS, CORNER, MARGIN, SIDE, STRIDE, ChunkKey, digits_for
from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.navigation.cost_masks import Window, rows_of
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.terrain.ground import OBSTACLE, OUTSIDE, UNEXPLORED
from fogline.engine.terrain.line_of_sight import SightTable, sight_table
from fogline.engine.terrain.terrain import ChunkMasks

PER_NEW_CELL, FOR_UNEXPLORED_TARGET, PER_CELL_IN_SIGHT = 1000, 500, 2


class _Masks(NamedTuple):
    obstacles: int
    unexplored: int
    outside: int


_DIGITS = [digits_for(code) for code in (OBSTACLE, UNEXPLORED, OUTSIDE)]


class ExplorationScorer:
    """Predicts sight from a cell, as if unexplored cells hid nothing.

    Its masks have a chunk's shape, but the first is centred on the mover, so one mostly suffices.
    """

    def __init__(self, knowledge: Knowledge, mover: Piece) -> None:
        rules = knowledge.view.rules
        self.radius = rules.kinds[mover.type].sight
        self._knowledge = knowledge
        self._sight_table = sight_table(rules.grid, self.radius)
        self._corner = mover.position[0] - SIDE // 2, mover.position[1] - SIDE // 2
        self._masks: dict[ChunkKey, _Masks] = {}

    def upper_bounds(self, cells: Iterable[Cell]) -> list[tuple[int, Cell]]:
        """No less than each cell's `score`: unexplored cells in range count, hidden or not."""
        area, bounds = self._sight_table.area, []
        rest = FOR_UNEXPLORED_TARGET + PER_CELL_IN_SIGHT * area.bit_count()
        for cell in cells:
            masks, shift = self._masks_at(cell)
            if new := masks.unexplored >> shift & area:
                bounds.append((PER_NEW_CELL * new.bit_count() + rest, cell))
        return bounds

    def score(self, cell: Cell) -> int:
        """0 if nothing new would be seen from the cell."""
        masks, shift = self._masks_at(cell)
        area = self._sight_table.area
        if not (new := masks.unexplored >> shift & area):
            return 0
        obstacles, hidden = masks.obstacles >> shift & area, masks.outside >> shift
        while obstacles:
            index = obstacles.bit_length() - 1
            obstacles ^= BITS[index]
            hidden |= _shadow_of(self._sight_table, index)
        seen = area & ~hidden
        if not (new := new & seen):
            return 0
        bonus = FOR_UNEXPLORED_TARGET if new & BITS[CORNER] else 0
        return PER_NEW_CELL * new.bit_count() + bonus + PER_CELL_IN_SIGHT * seen.bit_count()

    def _masks_at(self, cell: Cell) -> tuple[_Masks, int]:
        """The masks around a cell, and the shift that brings it to `CORNER`."""
        x, y = cell[0] - self._corner[0], cell[1] - self._corner[1]
        key = x >> 5, y >> 5
        if key not in self._masks:
            left, top = cell[0] - (x & 31) - MARGIN, cell[1] - (y & 31) - MARGIN
            window = Window(range(left, left + STRIDE), range(top, top + STRIDE))
            codes = b"".join(rows_of(self._knowledge, window))[::-1]
            self._masks[key] = _Masks(*(int(codes.translate(table), 2) for table in _DIGITS))
        return self._masks[key], (y & 31) * STRIDE + (x & 31)


@cache
def _shadow_of(table: SightTable, index: int) -> int:
    """The cells of a window that an obstacle at this bit hides from the viewer."""
    codes = table.look(ChunkMasks(BITS[index], 0, 0), 0)
    return table.area ^ table.in_sight(table.area, codes)
