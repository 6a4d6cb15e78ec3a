"""A* and Dijkstra, cell by cell, for short routes and exploration. See also `wavefront`."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from heapq import heappop, heappush

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.navigation.cost_masks import CostMasks, Window
from fogline.engine.navigation.knowledge import UNEXPLORED_CHUNK, Knowledge
from fogline.engine.terrain.ground import COSTS, UNEXPLORED

CanEnter = Callable[[Cell], bool]
CostMasksCache = dict[Window, CostMasks]
"""Searches from one view may share these."""

FOG_REACH = 3
"""Unexplored cells this near the mover count as passable, at cost 1."""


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

    @contextmanager
    def limited_to(self, cells: int) -> Iterator[None]:
        """Inside the block, searches may spend at most `cells` of the budget."""
        reserve = max(0, self.budget.cells - cells)
        self.budget.cells -= reserve
        try:
            yield
        finally:
            self.budget.cells += reserve

    def entry_cost(self, cell: Cell) -> int:
        """The cost of the cell's ground to this mover, ignoring objects; 0 if it may not enter."""
        code = self.knowledge.code(cell)
        if code == UNEXPLORED:
            self.met_fog = True
            is_near = self.grid.distance(cell, self.mover.position) <= FOG_REACH
            cost = int(is_near and self.knowledge.in_bounds(cell))
        else:
            cost = 0 if cell in self.barred else COSTS[code]
        return cost if cost and (self.can_enter is None or self.can_enter(cell)) else 0

    def expand(self, towards: Cell | None) -> Iterator[Cell]:
        """Yield each reachable cell once its cheapest way is known: A*, or Dijkstra for None.

        The tie-break is part of the rules. Cells are taken in order of (cost + distance left,
        distance left, x, y), and each keeps the first predecessor to offer its lowest cost.
        """
        start, length = self.mover.position, self.grid.length
        closed = set(self.blocked)  # Impassable cells join it, so that each is looked up once.
        offsets = tuple(self.grid.directions.values())
        chunk_at, is_plain = self.knowledge.chunks.get, not (self.barred or self.can_enter)
        costs = self.costs = {start: 0}
        previous = self._previous = {}
        self.ran_out = False
        frontier = [(0, 0, start)]
        while frontier:
            estimate, left, cell = heappop(frontier)
            spent = estimate - left
            if spent > costs[cell]:
                continue
            yield cell
            if self.budget.cells <= 0:
                self.ran_out = True
                return
            self.budget.cells -= 1
            for dx, dy in offsets:
                x, y = near = cell[0] + dx, cell[1] + dy
                best = costs.get(near)
                if (best is not None and best <= spent + 1) or near in closed:
                    continue
                # This is `Knowledge.code`, without the cost of a call.
                code = chunk_at((x >> 5, y >> 5), UNEXPLORED_CHUNK)[(y & 31) << 5 | x & 31]
                cost = COSTS[code] if is_plain and code != UNEXPLORED else self.entry_cost(near)
                if not cost:
                    closed.add(near)
                elif best is None or spent + cost < best:
                    costs[near], previous[near] = spent + cost, cell
                    left = length(towards[0] - x, towards[1] - y) if towards else 0
                    heappush(frontier, (spent + cost + left, left, near))

    def path_to(self, cell: Cell) -> list[Cell]:
        """The cells entered on the way to one that `expand` has yielded."""
        path = []
        while cell in self._previous:
            path.append(cell)
            cell = self._previous[cell]
        return path[::-1]
