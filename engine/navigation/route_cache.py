"""Short routes kept from tick to tick, since Workers walk the same few again and again."""

from fogline.engine.geometry.grid import Cell
from fogline.engine.navigation.astar import Search
from fogline.engine.navigation.long_routes import far_path, nearby_path
from fogline.engine.navigation.routes import Route, as_route

_MOST_ROUTES = 2000


class RouteCache:
    """Explored ground never changes, so a search that met no fog would find the same again."""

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
            return as_route(search, far_path(search, target))
        found = as_route(search, path)
        if may_keep and found.steps and not search.met_fog:
            if len(self._routes) >= _MOST_ROUTES:
                self._routes.clear()
            self._routes[key] = found
        return found
