"""The search's long-range form: the same costs, a whole wavefront at a time."""

from collections.abc import Iterator

from fogline.engine.geometry.grid import Cell
from fogline.engine.navigation.astar import Search
from fogline.engine.navigation.cost_masks import Chart, window_around

# What is charged to the budget, so that one of its cells stands for about the same work anywhere.
_CELLS_CHARTED_PER_CHARGE = 100
_CELLS_FLOODED_PER_CHARGE = 4000


class Flood:
    """Dijkstra over the chart around a search's mover. Fog is either open, at cost 1, or shut."""

    def __init__(self, search: Search, *, through_fog: bool) -> None:
        self.search = search
        self.chart = chart = _chart_for(search)
        self._by_cost = dict(chart.by_cost)
        if through_fog:
            self._by_cost[1] = self._by_cost.get(1, 0) | chart.fog
        barred = chart.mask(search.blocked) | chart.mask(search.barred)
        self._passable = sum(self._by_cost.values()) & ~barred
        self._waves: list[int] = []

    def waves(self, origin: int) -> Iterator[int]:
        """Yield the masks of the cells that cost 0, 1, 2 and so on to reach from `origin`."""
        search, chart = self.search, self.chart
        charge = 1 + chart.size // _CELLS_FLOODED_PER_CHARGE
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
            touched = chart.spread(wave) & untouched
            untouched ^= touched
            if search.can_enter:
                touched = chart.mask(filter(search.can_enter, chart.cells(touched)))
            for cost, ground in self._by_cost.items():
                if reached := touched & ground:
                    others = due.get(spent + cost)
                    due[spent + cost] = others | reached if others else reached

    def reached(self, mask: int) -> bool:
        """Whether the last `waves` came to any of these cells."""
        return any(wave & mask for wave in self._waves)

    def path_to(self, end: Cell, spent: int, towards: Cell) -> list[Cell]:
        """The cells entered on the way to one of the wave `spent`. Ties go as in `Search`."""
        chart, grid, knowledge = self.chart, self.search.grid, self.search.knowledge
        reach = chart.stride + 1
        nearby = (2 << 2 * reach) - 1
        bits = [
            (dx, dy, 1 << reach + dy * chart.stride + dx) for dx, dy in grid.directions.values()
        ]
        path, cell = [], end
        while spent:
            path.append(cell)
            spent -= knowledge.cost(cell) or 1
            wave = self._waves[spent] >> chart.index(cell) - reach & nearby
            before = [(cell[0] + dx, cell[1] + dy) for dx, dy, bit in bits if wave & bit]
            cell = before[0]
            if len(before) > 1:
                cell = min(before, key=lambda near: (grid.distance(near, towards), near))
        self.search.budget.cells -= len(path)
        return path[::-1]


def _chart_for(search: Search) -> Chart:
    window = window_around(search.knowledge, search.mover.position)
    if window not in search.charts:
        search.charts[window] = Chart(search.knowledge, window)
        search.budget.cells -= search.charts[window].size // _CELLS_CHARTED_PER_CHARGE
    return search.charts[window]
