"""Making way towards a target that no known route reaches."""

from math import inf

from fogline.engine.chunks import chunk_of
from fogline.engine.grid import Cell
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.routes import Route, find_route, is_end, route_to
from fogline.engine.navigation.search import FOG_REACH, Budget, CanEnter, Search
from fogline.engine.pieces import Piece

_POCKET_CELLS = 12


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
    if search.entry_cost(target, inf) and _is_shut_in(search, target):
        return Route(reason="NO_ROUTE")
    found = find_route(search, target)
    if _strays_from_its_fog(search, found):
        found = find_route(search, target, fog_reach=0)
    if found.reason in ("UNKNOWN_DESTINATION", "NO_ROUTE"):
        found = _route_to_edge(search, target)
    if found.reason == "SEARCH_LIMIT":
        nearest = min(search.costs, key=lambda cell: search.grid.distance(cell, target))
        if nearest != search.mover.position:
            return _as_far_as_the_fog(search, nearest)
    return found


def _route_to_edge(search: Search, target: Cell) -> Route:
    """Search as if all fog were open. In a chunk never seen, the distance left says it all."""
    for cell in search.expand(target, inf):
        if chunk_of(cell) not in search.knowledge.chunks or is_end(search, cell, target):
            return _as_far_as_the_fog(search, cell)
    return Route(reason="SEARCH_LIMIT" if search.ran_out else "NO_ROUTE")


def _as_far_as_the_fog(search: Search, end: Cell) -> Route:
    unexplored = (cell for cell in search.path_to(end) if not search.knowledge.is_explored(cell))
    return route_to(search, next(unexplored, end))


def _strays_from_its_fog(search: Search, found: Route) -> bool:
    """Such a route is lost once its fog is out of reach, and the mover would pace for ever."""
    cells = [step.cell for step in found.steps]
    return any(
        search.grid.distance(earlier, cell) > FOG_REACH
        for index, cell in enumerate(cells)
        if not search.knowledge.is_explored(cell)
        for earlier in cells[:index]
    )


def _is_shut_in(search: Search, target: Cell) -> bool:
    """Whether the target lies in a small pocket, which a search would flood the map to learn."""
    pocket = [target]
    for cell in pocket:
        if len(pocket) > _POCKET_CELLS or cell == search.mover.position:
            return False
        pocket += [
            near
            for near in search.grid.neighbours(cell)
            if near not in pocket
            and near not in search.blocked
            and (near == search.mover.position or search.entry_cost(near, inf))
        ]
    return True
