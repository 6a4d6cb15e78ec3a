"""Making way towards any target: near or far, in the open or deep in fog."""

from math import inf

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.navigation.astar import FOG_REACH, Budget, CanEnter, Search
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.routes import Route, find_route, refusal, route_along
from fogline.engine.navigation.wavefront import Flood

_NEARBY_CELLS = 40
"""Up to about here, a search cell by cell is cheaper than a flood."""


def head_for(
    knowledge: Knowledge,
    mover: Piece,
    target: Cell,
    can_enter: CanEnter | None = None,
    *,
    budget: Budget | None = None,
) -> Route:
    """Like `route`, but a target in or beyond fog gives a route to the most promising edge.

    If the budget runs out, the route leads to the nearest cell to the target that was found.
    """
    search = Search(knowledge, mover, knowledge.blocked_cells(mover), can_enter, budget)
    return find_heading(search, (target[0], target[1]))


def find_heading(search: Search, target: Cell) -> Route:
    found = nearby_heading(search, target) or distant_heading(search, target)
    if found.reason == "SEARCH_LIMIT" and search.costs:
        nearest = min(search.costs, key=lambda cell: search.grid.distance(cell, target))
        if nearest != search.mover.position:
            return route_along(search, search.path_to(nearest))
    return found


def nearby_heading(search: Search, target: Cell) -> Route | None:
    """The answer, if a short search settles it."""
    reason = refusal(search, target)
    if reason in ("OUT_OF_BOUNDS", "IMPASSABLE"):
        return Route(reason=reason)
    if reason or search.grid.distance(search.mover.position, target) > _NEARBY_CELLS // 2:
        return None
    with search.limited_to(_NEARBY_CELLS):
        found = find_route(search, target)
    return None if found.reason or _strays_from_its_fog(search, found) else found


def distant_heading(search: Search, target: Cell) -> Route:
    """The cheapest known way, or else the way that would be cheapest if all fog were open."""
    flood = Flood(search, through_fog=True)
    if not flood.chart.window.holds(target):
        path = _path_out(flood, target)
    elif (path := _path_within(flood, target)) is None:
        if not (search.ran_out or _is_shut_in(flood, target)):
            return Route(reason="SEARCH_LIMIT")
    elif search.knowledge.is_explored(target) and not all(map(search.knowledge.is_explored, path)):
        path = _path_within(Flood(search, through_fog=False), target) or path
    if path is None:
        return Route(reason="SEARCH_LIMIT" if search.ran_out else "NO_ROUTE")
    return route_along(search, _as_far_as_the_fog(search, path))


def _ends(flood: Flood, target: Cell) -> int:
    search = flood.search
    return flood.chart.mask(
        search.grid.neighbours(target) if target in search.blocked else [target]
    )


def _path_within(flood: Flood, target: Cell) -> list[Cell] | None:
    chart, ends = flood.chart, _ends(flood, target)
    for spent, wave in enumerate(flood.waves(chart.mask([flood.search.mover.position]))):
        if wave & ends:
            return flood.path_to(min(chart.cells(wave & ends)), spent, target)
    return None


def _path_out(flood: Flood, target: Cell) -> list[Cell] | None:
    """To the exit from the chart with the least cost so far plus distance left."""
    search, chart = flood.search, flood.chart
    least_left = chart.window.gap_to(target)
    best: tuple[float, int, Cell, int] = inf, 0, target, 0
    for spent, wave in enumerate(flood.waves(chart.mask([search.mover.position]))):
        if spent + least_left > best[0]:
            break
        for cell in chart.cells(wave & chart.exits):
            search.budget.cells -= 1
            left = search.grid.distance(cell, target)
            best = min(best, (spent + left, left, cell, spent))
    return None if best[0] == inf else flood.path_to(best[2], best[3], target)


def _is_shut_in(flood: Flood, target: Cell) -> bool:
    """After a flood that missed the target: whether no way around the chart can exist either."""
    exits = flood.chart.exits
    if not flood.reached(exits):
        return True
    return not any(wave & exits for wave in flood.waves(_ends(flood, target)))


def _as_far_as_the_fog(search: Search, path: list[Cell]) -> list[Cell]:
    for index, cell in enumerate(path):
        is_fog = not search.knowledge.is_explored(cell)
        if is_fog and search.grid.distance(search.mover.position, cell) > FOG_REACH:
            return path[: index + 1]
    return path


def _strays_from_its_fog(search: Search, found: Route) -> bool:
    """Such a route is lost once its fog is out of reach, and the mover would pace for ever."""
    cells = [step.cell for step in found.steps]
    return any(
        search.grid.distance(earlier, cell) > FOG_REACH
        for index, cell in enumerate(cells)
        if not search.knowledge.is_explored(cell)
        for earlier in cells[:index]
    )
