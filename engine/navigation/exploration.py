"""Auto-explore: choosing where to look next. Getting there is a route like any other."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.navigation.astar import Budget, CanEnter, Search
from fogline.engine.navigation.exploration_scores import ExplorationScorer
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.routes import target_problem
from fogline.engine.navigation.wavefront import Wavefront

_ENOUGH_CELLS = 100
"""The search stops after this many cells, if by then it has a target."""
_MOST_CELLS = 200
"""With no target among this many, it falls back to the cheapest unexplored cell."""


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
