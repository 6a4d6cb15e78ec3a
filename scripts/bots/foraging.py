"""Harvesting under rules where resources run out, and reappear anywhere in the same chunk.

If only part of a chunk is harvested, its resources collect in the other parts. So the Core moves
to the middle of its chunk, and the Workers search all of it.
"""

from functools import lru_cache

from fogline.engine import Cell, Navigator, Piece, View
from fogline.engine.geometry.chunks import SIDE, cell_at, chunk_of
from fogline.engine.geometry.grid import Grid, disc
from fogline.scripts.bots.tactics import is_full, is_jammed

_RANGE = 16
"""How far from the Core a Worker looks for resources outside the Core's chunk."""
_LONGEST_HAUL = 32
_CENTRAL_RADIUS = 4
_WAYPOINT_SPACING = 4
_STALE_TICKS = 200
_TICKS_WORTH_A_STEP = 3


class Forager:
    """Gives each known resource to one Worker, and sends the rest where nobody has looked."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._seen_at_tick: dict[Cell, int] = {}
        self._waypoints: dict[str, Cell] = {}

    def forage(self, view: View, workers: list[Piece], core: Piece) -> None:
        """Give goals to these Workers, and to the Core."""
        self._update_last_seen(view, core)
        goals = self._claims(view, [worker for worker in workers if not worker.cargo], core)
        # While the Core is full or jammed, loaded Workers scout too, and leave its cell free.
        if not (is_full(view) or is_jammed(view)):
            goals |= {worker.id: core.position for worker in workers if worker.cargo}
        scouts = [worker for worker in workers if worker.id not in goals]
        self._assign_scouts(view, scouts, core)
        goals |= self._waypoints
        for worker in workers:
            self._navigator.go_to(worker, goals[worker.id])
        self._move_core(view, core)

    def _move_core(self, view: View, core: Piece) -> None:
        """Migrate towards the middle of the chunk whenever no Worker is about to deliver."""
        distance, middle = view.rules.grid.distance, _chunk_middle(core.position)
        is_awaited = any(
            worker.cargo and distance(worker.position, core.position) <= view.rules.migration_ticks
            for worker in view.workers
        )
        ring_around = ((middle[0] + dx, middle[1] + dy) for dx, dy in disc(view.rules.grid, 1))
        site = next(filter(self._may_be_open, ring_around), None)
        if site and not is_awaited and distance(core.position, middle) > _CENTRAL_RADIUS:
            self._navigator.go_to(core, site)
        else:
            self._navigator.cancel(core)

    def _may_be_open(self, cell: Cell) -> bool:
        knowledge = self._navigator.knowledge
        is_passable = bool(knowledge.cost(cell)) or not knowledge.is_explored(cell)
        return is_passable and cell not in knowledge.resources

    def _update_last_seen(self, view: View, core: Piece) -> None:
        """Note when each waypoint was last seen. One with no route to it counts as seen."""
        done = view.visible.union(
            spot
            for scout_id, spot in self._waypoints.items()
            if scout_id in self._navigator.failures
        )
        self._seen_at_tick = {
            spot: view.tick if spot in done else self._seen_at_tick.get(spot, -_STALE_TICKS)
            for spot in _waypoints_around(view.rules.grid, core.position)
        }

    def _claims(self, view: View, workers: list[Piece], core: Piece) -> dict[str, Cell]:
        distance = view.rules.grid.distance
        taken = {enemy.position for enemy in view.enemies}
        taken |= {worker.position for worker in view.workers if not worker.cargo}
        trips = sorted(
            (2 * distance(worker.position, cell) + haul, worker.id, cell)
            for cell in self._navigator.knowledge.resources - taken
            if (haul := distance(cell, core.position)) <= _LONGEST_HAUL
            for worker in workers
        )
        claims: dict[str, Cell] = {}
        for _, worker_id, cell in trips:
            if worker_id not in claims and cell not in taken:
                claims[worker_id] = cell
                taken.add(cell)
        return claims

    def _assign_scouts(self, view: View, scouts: list[Piece], core: Piece) -> None:
        """A scout keeps its waypoint until someone has seen it."""
        self._waypoints = {
            scout.id: spot
            for scout in scouts
            if (spot := self._waypoints.get(scout.id))
            and self._seen_at_tick.get(spot, view.tick) < view.tick
        }
        for scout in scouts:
            if scout.id not in self._waypoints:
                self._waypoints[scout.id] = self._best_waypoint(view, scout, core)

    def _best_waypoint(self, view: View, scout: Piece, core: Piece) -> Cell:
        distance, taken = view.rules.grid.distance, set(self._waypoints.values())

        def worth(spot: Cell) -> tuple[bool, int]:
            age = min(_STALE_TICKS, view.tick - self._seen_at_tick[spot])
            steps = 2 * distance(scout.position, spot) + distance(spot, core.position)
            return age > 0 and spot not in taken, age - _TICKS_WORTH_A_STEP * steps

        return max(self._seen_at_tick, key=worth)


def _chunk_middle(cell: Cell) -> Cell:
    return cell_at(chunk_of(cell), (SIDE + 1) * SIDE // 2)


@lru_cache(maxsize=1024)
def _waypoints_around(grid: Grid, home: Cell) -> list[Cell]:
    """Cells in the Core's chunk and near the Core, from which scouts see all of that area."""
    x, y = home
    near = {(x + dx, y + dy) for dx, dy in disc(grid, _RANGE)}
    cells = near.union(cell_at(chunk_of(home), index) for index in range(SIDE * SIDE))
    return sorted(c for c in cells if c[0] % _WAYPOINT_SPACING == c[1] % _WAYPOINT_SPACING == 2)
