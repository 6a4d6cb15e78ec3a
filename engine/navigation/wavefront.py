"""Dijkstra for long routes: the costs of `astar`, but all cells of one cost in each step."""

from collections.abc import Iterator

from fogline.engine.geometry.grid import Cell
from fogline.engine.navigation.astar import Search
from fogline.engine.navigation.cost_masks import CostMasks, Window, window_around

# Bitmask work is cheap, so this many cells count as one cell of the `Budget`.
_CELLS_MASKED_PER_CHARGE = 100
_CELLS_SEARCHED_PER_CHARGE = 4000


class Wavefront:
    """Dijkstra over the window around a mover. Unexplored cells cost 1, or are impassable."""

    def __init__(self, search: Search, *, through_fog: bool, window: Window | None = None) -> None:
        self.search = search
        window = window or window_around(search.knowledge, search.mover.position)
        self.cost_masks = cost_masks = _cost_masks_for(search, window)
        self._by_cost = dict(cost_masks.by_cost)
        if through_fog:
            self._by_cost[1] = self._by_cost.get(1, 0) | cost_masks.unexplored
        barred = cost_masks.mask(search.blocked) | cost_masks.mask(search.barred)
        self._passable = sum(self._by_cost.values()) & ~barred
        self.start = cost_masks.mask([search.mover.position])
        """The mask of the mover's cell."""
        self._waves: list[int] = []

    def waves(self, origin: int) -> Iterator[int]:
        """Yield the masks of the cells that cost 0, 1, 2 and so on to reach from `origin`."""
        search, cost_masks = self.search, self.cost_masks
        charge = 1 + cost_masks.size // _CELLS_SEARCHED_PER_CHARGE
        untouched, due = self._passable & ~origin, {0: origin}
        self._waves, search.ran_out = [], False
        while due:
            spent = len(self._waves)
            wave = due.pop(spent, 0)
            self._waves.append(wave)
            yield wave
            if search.budget.cells < charge:
                search.ran_out = True
                return
            search.budget.cells -= charge
            touched = cost_masks.spread(wave) & untouched
            untouched ^= touched
            if search.can_enter:
                touched = cost_masks.mask(filter(search.can_enter, cost_masks.cells(touched)))
            for cost, ground in self._by_cost.items():
                if reached := touched & ground:
                    others = due.get(spent + cost)
                    due[spent + cost] = others | reached if others else reached

    def reached(self, mask: int) -> bool:
        """Whether the last `waves` came to any of these cells."""
        return any(wave & mask for wave in self._waves)

    def path_to(self, end: Cell, spent: int, towards: Cell) -> list[Cell]:
        """The cells entered on the way to `end`, which costs `spent`. Ties: see `Search`."""
        cost_masks, grid, knowledge = self.cost_masks, self.search.grid, self.search.knowledge
        reach = cost_masks.stride + 1
        nearby = (2 << 2 * reach) - 1
        bits = [
            (dx, dy, 1 << reach + dy * cost_masks.stride + dx)
            for dx, dy in grid.directions.values()
        ]
        path, cell = [], end
        while spent:
            path.append(cell)
            spent -= knowledge.cost(cell) or 1
            wave = self._waves[spent] >> cost_masks.index(cell) - reach & nearby
            before = [(cell[0] + dx, cell[1] + dy) for dx, dy, bit in bits if wave & bit]
            cell = before[0]
            if len(before) > 1:
                cell = min(before, key=lambda near: (grid.distance(near, towards), near))
        self.search.budget.cells -= len(path)
        return path[::-1]


def _cost_masks_for(search: Search, window: Window) -> CostMasks:
    if window not in search.masks_cache:
        search.masks_cache[window] = CostMasks(search.knowledge, window)
        search.budget.cells -= search.masks_cache[window].size // _CELLS_MASKED_PER_CHARGE
    return search.masks_cache[window]
