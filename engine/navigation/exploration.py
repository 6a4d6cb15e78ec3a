"""Auto-explore: choosing where to look next. Getting there is a route like any other."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from fogline.engine.geometry.chunks import BITS, CORNER, MARGIN, SIDE, STRIDE, ChunkKey, digits_for
from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.navigation.astar import Budget, CanEnter, Search
from fogline.engine.navigation.cost_masks import Window, rows_of
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.routes import target_problem
from fogline.engine.navigation.wavefront import Wavefront
from fogline.engine.terrain.ground import OBSTACLE, OUTSIDE, UNEXPLORED
from fogline.engine.terrain.line_of_sight import SightTable, sight_table
from fogline.engine.terrain.terrain import ChunkMasks

_ENOUGH_CELLS = 100
"""The search stops after this many cells, if by then it has a target."""
_MOST_CELLS = 200
"""With no target among this many, it falls back to the cheapest unexplored cell."""
PER_NEW_CELL, FOR_UNEXPLORED_TARGET, PER_CELL_IN_SIGHT = 1000, 500, 2


def exploration_target(
    knowledge: Knowledge,
    mover: Piece,
    avoid: Collection[Cell] = (),
    can_enter: CanEnter | None = None,
    *,
    budget: Budget | None = None,
) -> Cell | None:
    """The reachable cell with the best score, or None if none was found that shows anything new.

    `avoid` holds other explorers' targets. A cell within sight range of one is a last resort.
    """
    search = Search(knowledge, mover, knowledge.blocked_cells(mover), can_enter, budget)
    return find_exploration_target(search, avoid)


def needs_new_target(search: Search, target: Cell) -> bool:
    if target == search.mover.position or target in search.blocked:
        return True
    return target_problem(search, target) == "IMPASSABLE"


def find_exploration_target(search: Search, avoid: Collection[Cell]) -> Cell | None:
    return _best_scoring_cell(search, avoid) or _cheapest_unexplored(search, avoid)


def _cheapest_unexplored(search: Search, avoid: Collection[Cell]) -> Cell | None:
    wavefront = Wavefront(search, through_fog=True)
    cost_masks, search.ran_out = wavefront.cost_masks, False
    if unexplored := cost_masks.unexplored & ~cost_masks.mask(avoid):
        for wave in wavefront.waves(wavefront.start):
            if wave & unexplored:
                return min(cost_masks.cells(wave & unexplored))
    return None


def _best_scoring_cell(search: Search, avoid: Collection[Cell]) -> Cell | None:
    start, distance = search.mover.position, search.grid.distance
    scorer = ExplorationScorer(search.knowledge, search.mover)
    ranked: list[tuple[bool, int, int, int, Cell]] = []

    def rank(cell: Cell) -> int:
        """Returns the cell's score, or 0 if it is shared with another explorer."""
        if cell == start or cell in avoid or not (score := scorer.score(cell)):
            return 0
        is_shared = any(distance(cell, other) <= scorer.radius for other in avoid)
        ranked.append((is_shared, -score, costs[cell], distance(start, cell), cell))
        return 0 if is_shared else score

    # A score is costly. Once a cell is unshared, others are scored only if they might beat it.
    costs: dict[Cell, int] = {}
    cells, best, count = _nearest_first(search, costs), 0, 0
    while not best and (cell := next(cells, None)):
        best, count = rank(cell), count + 1
    unscored = islice(cells, max(0, _ENOUGH_CELLS - count))
    for bound, cell in sorted(scorer.upper_bounds(unscored), reverse=True):
        if bound < best:
            break
        best = max(best, rank(cell))
    return min(ranked)[-1] if ranked else None


def _nearest_first(search: Search, costs: dict[Cell, int]) -> Iterator[Cell]:
    """Dijkstra: yield reachable cells in order of (cost, x, y), and note their `costs`."""
    start, budget, entry_cost = search.mover.position, search.budget, search.entry_cost
    offsets = search.grid.directions.values()
    reserve = max(0, budget.cells - _MOST_CELLS)
    touched, due = {start, *search.blocked}, defaultdict(list, {0: [start]})
    while due:
        wave = sorted(due.pop(spent := min(due)))
        for cell in wave:
            costs[cell] = spent
            yield cell
            if budget.cells <= reserve:
                return
            budget.cells -= 1
        # A cell costs the same from every side, so the first wave to touch it is its cheapest way.
        around = {(x + dx, y + dy) for x, y in wave for dx, dy in offsets} - touched
        touched |= around
        for cell in around:
            if cost := entry_cost(cell):
                due[spent + cost].append(cell)


class _Masks(NamedTuple):
    obstacles: int
    unexplored: int
    outside: int


_DIGITS = [digits_for(code) for code in (OBSTACLE, UNEXPLORED, OUTSIDE)]


class ExplorationScorer:
    """What an explorer would gain by looking around from a cell, if unexplored cells hid nothing.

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
