"""Routes towards any target, even one that is far away or unexplored."""

from math import inf

from fogline.engine.geometry.grid import Cell, as_cell
from fogline.engine.model.pieces import Piece
from fogline.engine.navigation.astar import CLOSED, FOG_REACH, Budget, CanEnter, Search
from fogline.engine.navigation.cost_masks import Window, window_around
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.routes import (
    Path,
    Reason,
    Route,
    as_route,
    find_path,
    target_problem,
)
from fogline.engine.navigation.wavefront import Wavefront

_NEAR_FOG_COST = 14
_NEARBY_CELLS = 40
"""Up to about here, a search cell by cell is cheaper than a `Wavefront`."""
_MOST_ROUTES = 2000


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
    target = as_cell(target)
    found = nearby_path(search, target)
    return as_route(search, _far_path(search, target) if found is None else found)


def _far_path(search: Search, target: Cell) -> Path | Reason:
    """`distant_path`, or if the budget runs out, the way to the nearest cell that was found."""
    found = distant_path(search, target)
    if found == "SEARCH_LIMIT" and search.costs:
        reached = (cell for cell, cost in search.costs.items() if cost != CLOSED)
        nearest = min(reached, key=lambda cell: search.grid.distance(cell, target))
        if nearest != search.mover.position:
            return search.path_to(nearest)
    return found


def nearby_path(search: Search, target: Cell) -> Path | Reason | None:
    """The path or why there is none, if a short search can tell. Otherwise None."""
    reason = target_problem(search, target)
    if reason in ("OUT_OF_BOUNDS", "IMPASSABLE"):
        return reason
    if reason or search.grid.distance(search.mover.position, target) > _NEARBY_CELLS // 2:
        return None
    found = find_path(search, target, _NEARBY_CELLS)
    return None if isinstance(found, str) or _leaves_fog_reach(search, found) else found


def _path_into_near_fog(search: Search, target: Cell) -> Path | None:
    """`distant_path` to an unexplored cell, if a small window shows it. It spends less budget.

    Without this short cut, `fogline run farmer raider` takes about 8% more CPU.
    """
    start, knowledge = search.mover.position, search.knowledge
    if knowledge.is_explored(target) or search.grid.distance(start, target) >= _NEAR_FOG_COST:
        return None
    spans = zip(start, window_around(knowledge, start), strict=True)
    reach = _NEAR_FOG_COST
    window = Window(*(range(max(s.start, n - reach), min(s.stop, n + reach + 1)) for n, s in spans))
    path = _path_within(Wavefront(search, through_fog=True, window=window), target)
    # A dearer path might have a better one outside the window.
    if path is None or sum(knowledge.cost(cell) or 1 for cell in path) > reach:
        return None
    return _cut_at_distant_fog(search, path)


def distant_path(search: Search, target: Cell) -> Path | Reason:
    """The cheapest known way, or else the way that would be cheapest if all fog were open."""
    wavefront = Wavefront(search, through_fog=True)
    if not wavefront.cost_masks.window.holds(target):
        path = _path_out(wavefront, target)
    elif (path := _path_within(wavefront, target)) is None:
        if not (search.ran_out or _is_shut_in(wavefront, target)):
            return "SEARCH_LIMIT"
    elif search.knowledge.is_explored(target) and not all(map(search.knowledge.is_explored, path)):
        path = _path_within(Wavefront(search, through_fog=False), target) or path
    if path is None:
        return "SEARCH_LIMIT" if search.ran_out else "NO_ROUTE"
    return _cut_at_distant_fog(search, path)


def _ends(wavefront: Wavefront, target: Cell) -> int:
    search = wavefront.search
    return wavefront.cost_masks.mask(
        search.grid.neighbours(target) if target in search.blocked else [target]
    )


def _path_within(wavefront: Wavefront, target: Cell) -> Path | None:
    cost_masks, ends = wavefront.cost_masks, _ends(wavefront, target)
    for spent, wave in enumerate(wavefront.waves(wavefront.start)):
        if wave & ends:
            return wavefront.path_to(min(cost_masks.cells(wave & ends)), spent, target)
    return None


def _path_out(wavefront: Wavefront, target: Cell) -> Path | None:
    """The path to the exit from the window with the least cost so far plus distance left."""
    search, cost_masks = wavefront.search, wavefront.cost_masks
    least_left = cost_masks.window.gap_to(target)
    best: tuple[float, int, Cell, int] = inf, 0, target, 0
    for spent, wave in enumerate(wavefront.waves(wavefront.start)):
        if spent + least_left > best[0]:
            break
        for cell in cost_masks.cells(wave & cost_masks.exits):
            search.budget.cells -= 1
            left = search.grid.distance(cell, target)
            best = min(best, (spent + left, left, cell, spent))
    return None if best[0] == inf else wavefront.path_to(best[2], best[3], target)


def _is_shut_in(wavefront: Wavefront, target: Cell) -> bool:
    """After a search that missed the target: whether no path outside the window can exist."""
    exits = wavefront.cost_masks.exits
    if not wavefront.reached(exits):
        return True
    return not any(wave & exits for wave in wavefront.waves(_ends(wavefront, target)))


def _cut_at_distant_fog(search: Search, path: Path) -> Path:
    for index, cell in enumerate(path):
        is_unexplored = not search.knowledge.is_explored(cell)
        if is_unexplored and search.grid.distance(search.mover.position, cell) > FOG_REACH:
            return path[: index + 1]
    return path


def _leaves_fog_reach(search: Search, path: Path) -> bool:
    """Whether the path gets further than `FOG_REACH` from an unexplored cell that it needs.

    From there that cell counts as impassable, so the mover would turn back and forth for ever.
    """
    return search.met_fog and any(
        search.grid.distance(earlier, cell) > FOG_REACH
        for index, cell in enumerate(path)
        if not search.knowledge.is_explored(cell)
        for earlier in path[:index]
    )


class RouteCache:
    """Short routes kept from tick to tick, since Workers walk the same few again and again.

    Explored ground never changes, so a search that met no fog would find the same again.
    """

    def __init__(self) -> None:
        self._routes: dict[tuple[Cell, Cell, frozenset[Cell]], Route] = {}

    def find(self, search: Search, target: Cell) -> Route:
        """What `head_for` finds, for a search without `can_enter` and with budget to spare."""
        key = search.mover.position, target, frozenset(search.blocked)
        may_keep = search.mover.type != "CORE"  # Resources bar its way, and those do change.
        kept = self._routes.get(key) if may_keep else None
        # A bot may take its Navigator to another map.
        if kept and all(search.knowledge.cost(step.cell) for step in kept.steps):
            return kept
        search.met_fog = False
        if (path := nearby_path(search, target)) is None:
            path = _path_into_near_fog(search, target) or _far_path(search, target)
            return as_route(search, path)
        found = as_route(search, path)
        if may_keep and found.steps and not search.met_fog:
            if len(self._routes) >= _MOST_ROUTES:
                self._routes.clear()
            self._routes[key] = found
        return found
