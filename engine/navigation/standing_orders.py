"""Standing orders, planned afresh each tick from their owner's view.

Every outcome here is part of the rules, and so are the limits of the planner that it calls.
"""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.navigation.astar import Budget, CostMasksCache, Search
from fogline.engine.navigation.cell_capacity import grant_steps
from fogline.engine.navigation.exploration import find_exploration_target, needs_new_target
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.long_routes import distant_path, nearby_path
from fogline.engine.navigation.routes import Path, Reason, is_end
from fogline.engine.views.player_view import View

_PLAYER_CELLS = 1000
"""Once a player's long searches have cost this much in a tick, no more of them start."""
_UNIT_CELLS = 6000
"""The budget of one Unit's searches. It is fixed, or routes would change from tick to tick."""


class OrderSteps(Struct, frozen=True, gc=False):
    """What one standing order does in one tick."""

    cells: tuple[Cell, ...] = ()
    """The cells to try this tick, in order."""
    target: Cell | None = None
    """The order's target from now on."""
    ends_at: Cell | None = None
    """The order is complete if the Unit stands here after moving."""
    failure: str | None = None


def plan_orders(view: View) -> dict[str, OrderSteps]:
    """This tick's steps for each own Unit with an order, by id.

    Every Unit gets a short search. Long searches share a budget, so the first Unit rotates.
    """
    units = [unit for unit in view.units if unit.order]
    if not units:
        return {}
    first = view.tick % len(units)
    in_turn = units[first:] + units[:first]
    planner = _OrderPlanner(view, units)
    order_steps = {unit: planner.plan(unit) for unit in in_turn}
    held = _held_back(view, order_steps)
    return {u.id: replace(order_steps[u], cells=()) if u in held else order_steps[u] for u in units}


class _OrderPlanner:
    def __init__(self, view: View, units: list[Piece]) -> None:
        self._knowledge = Knowledge.of_ground(view)
        self._blocked = self._knowledge.blocked_cells(units[0])
        self._movement_points = view.rules.movement_points
        self._masks_cache: CostMasksCache = {}
        self._cells_left = _PLAYER_CELLS
        self._explorers = {
            unit.id: unit.order.target
            for unit in units
            if unit.order and unit.order.type == "EXPLORE"
        }

    def plan(self, unit: Piece) -> OrderSteps:
        assert unit.order
        search = Search(
            self._knowledge, unit, self._blocked, None, Budget(_UNIT_CELLS), self._masks_cache
        )
        if unit.order.type == "EXPLORE":
            return self._explore(search, unit.order.target)
        assert unit.order.target
        return self._move_to(search, unit.order.target)

    def _move_to(self, search: Search, target: Cell) -> OrderSteps:
        if (found := nearby_path(search, target)) is None:
            found = self._search_far(search, target)
        if isinstance(found, str):
            return OrderSteps(target=target, failure=None if found == "SEARCH_LIMIT" else found)
        end = found[-1] if found else search.mover.position
        cells = tuple(found[: self._movement_points])  # No step costs less than 1.
        return OrderSteps(cells, target, end if is_end(search, end, target) else None)

    def _search_far(self, search: Search, target: Cell) -> Path | Reason:
        """Returns `SEARCH_LIMIT` whenever the Unit should wait: no budget, or objects block it."""
        if self._cells_left <= 0:
            return "SEARCH_LIMIT"
        before = search.budget.cells
        found = distant_path(search, target)
        if found == "NO_ROUTE" and search.blocked:
            search.blocked = frozenset()
            if distant_path(search, target) != "NO_ROUTE":
                found = "SEARCH_LIMIT"
        self._cells_left -= before - search.budget.cells
        return found

    def _explore(self, search: Search, target: Cell | None) -> OrderSteps:
        unit = search.mover
        if target is None or needs_new_target(search, target):
            if self._cells_left <= 0:
                return OrderSteps()
            target = self._explorers[unit.id] = self._pick(search)
        if target is None:
            is_done = not search.ran_out and not search.blocked
            return OrderSteps(ends_at=unit.position if is_done else None)
        way = self._move_to(search, target)
        return OrderSteps() if way.failure else OrderSteps(way.cells, target)

    def _pick(self, search: Search) -> Cell | None:
        """A new target. Empties `search.blocked` if there is none even when ignoring objects."""
        others = [t for unit_id, t in self._explorers.items() if t and unit_id != search.mover.id]
        target = find_exploration_target(search, others)
        if target is None and search.blocked:
            search.blocked = frozenset()
            if find_exploration_target(search, ()):
                search.blocked = self._blocked
        self._cells_left -= _UNIT_CELLS - search.budget.cells
        return target


def _held_back(view: View, order_steps: dict[Piece, OrderSteps]) -> set[Piece]:
    """Units that must wait for a full cell. If all tried it, the swaps that clear a jam fail."""
    load = Counter(piece.position for piece in view.objects if piece.controlled)
    wanted = {unit: way.cells[0] for unit, way in order_steps.items() if way.cells}
    queueing = {unit for unit, cell in wanted.items() if load[cell] >= CELL_CAPACITY}
    return queueing - grant_steps(wanted, load).keys() if queueing else queueing
