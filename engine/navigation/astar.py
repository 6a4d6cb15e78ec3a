"""A*, cell by cell, for short routes. See also `wavefront`."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache
from heapq import heappop, heappush

from fogline.engine.geometry.chunks import SIDE
from fogline.engine.geometry.grid import Cell, Grid
from fogline.engine.model.explored import UNEXPLORED_CHUNK
from fogline.engine.model.pieces import Piece
from fogline.engine.navigation.cost_masks import CostMasks, Window
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.terrain.ground import COSTS, UNEXPLORED

CanEnter = Callable[[Cell], bool]
CostMasksCache = dict[Window, CostMasks]
"""Searches from one view may share these."""

FOG_REACH = 3
"""Unexplored cells this near the mover count as passable, at cost 1."""
CLOSED = -1
"""In `Search.costs`, marks a cell that may not be entered, so that it is looked up only once."""
_UNREACHED = 2**30 - 1
_NO_COSTS = bytes(len(COSTS))
"""In place of `COSTS`, makes a search ask `entry_cost` about every cell."""


@dataclass(slots=True)
class Budget:
    """The cells that searches may still expand. Pass one to several calls to bound their sum."""

    cells: int = 10_000


class Search:
    """Which cells one mover may enter, and the cheapest paths that the last `expand` found."""

    def __init__(
        self,
        knowledge: Knowledge,
        mover: Piece,
        blocked: Set[Cell],
        can_enter: CanEnter | None = None,
        budget: Budget | None = None,
        masks_cache: CostMasksCache | None = None,
    ) -> None:
        self.knowledge = knowledge
        self.grid = knowledge.view.rules.grid
        self.mover = mover
        self.blocked = blocked
        self.can_enter = can_enter
        self.budget = budget or Budget()
        self.costs: dict[Cell, int] = {}
        self.ran_out = False
        self.met_fog = False
        """Whether `entry_cost` has been asked about an unexplored cell."""
        self._previous: dict[Cell, Cell] = {}
        self.masks_cache = {} if masks_cache is None else masks_cache
        self.barred: Set[Cell] = knowledge.resources if mover.type == "CORE" else frozenset()

    def entry_cost(self, cell: Cell) -> int:
        """The cost of the cell's ground to this mover, ignoring objects; 0 if it may not enter."""
        x, y = cell  # What follows is `Knowledge.code`, without the cost of a call.
        code = self.knowledge.chunks.get((x >> 5, y >> 5), UNEXPLORED_CHUNK)[(y & 31) << 5 | x & 31]
        if code == UNEXPLORED:
            self.met_fog = True
            is_near = self.grid.distance(cell, self.mover.position) <= FOG_REACH
            cost = int(is_near and self.knowledge.in_bounds(cell))
        else:
            cost = 0 if cell in self.barred else COSTS[code]
        return cost if cost and (self.can_enter is None or self.can_enter(cell)) else 0

    def expand(self, towards: Cell, most_cells: int) -> Iterator[Cell]:
        """Yield each cell once its cheapest way is known, at least until `towards` is reached.

        The tie-break is part of the rules. Cells are taken in order of (cost + distance left,
        distance left, x, y), and each keeps the first predecessor to offer its lowest cost.
        The search runs out once it has spent `most_cells`, or the whole budget.
        """
        start, grid, budget = self.mover.position, self.grid, self.budget
        chunk_at = self.knowledge.chunks.get
        plain_costs = _NO_COSTS if self.barred or self.can_enter else COSTS
        costs = self.costs = dict.fromkeys(self.blocked, CLOSED)
        costs[start] = 0
        previous = self._previous = {}
        self.ran_out, goal_cost = False, _UNREACHED
        frontier, reserve = [(0, 0, start)], max(0, budget.cells - most_cells)
        while frontier:
            estimate, left, cell = heappop(frontier)
            spent = estimate - left
            if spent > costs[cell]:
                continue
            yield cell
            if budget.cells <= reserve:
                self.ran_out = True
                return
            budget.cells -= 1
            x, y = cell
            codes, index = chunk_at((x >> 5, y >> 5), UNEXPLORED_CHUNK), (y & 31) << 5 | x & 31
            # Ground that is known and in the same chunk is read here, to save a call.
            is_inner = 0 < x & 31 < 31 and 0 < y & 31 < 31
            for dx, dy, index_step, left in _moves(grid, towards[0] - x, towards[1] - y):
                if spent + 1 + left >= goal_cost:
                    continue  # That cell's turn would come after the goal's.
                near = x + dx, y + dy
                best = costs.get(near, _UNREACHED)
                if best <= spent + 1:
                    continue
                cost = plain_costs[codes[index + index_step]] if is_inner else 0
                cost = cost or self.entry_cost(near)
                if not cost:
                    costs[near] = CLOSED
                elif (cost := spent + cost) < best:
                    costs[near], previous[near] = cost, cell
                    heappush(frontier, (cost + left, left, near))
                    if not left:
                        goal_cost = cost

    def path_to(self, cell: Cell) -> list[Cell]:
        """The cells entered on the way to one that `expand` has yielded."""
        path = []
        while cell in self._previous:
            path.append(cell)
            cell = self._previous[cell]
        return path[::-1]


@lru_cache(maxsize=2048)
def _moves(grid: Grid, x_left: int, y_left: int) -> list[tuple[int, int, int, int]]:
    """Each direction's offset, its step in a chunk's bytes, and the distance left after it."""
    return [
        (dx, dy, dy * SIDE + dx, grid.length(x_left - dx, y_left - dy))
        for dx, dy in grid.directions.values()
    ]
