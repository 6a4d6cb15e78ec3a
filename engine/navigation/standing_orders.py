"""Standing orders, planned afresh each tick from their owner's view.

Every outcome here is part of the rules, and so are the limits of the planner that it calls.
"""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.navigation.astar import Budget, Charts, Search
from fogline.engine.navigation.cell_capacity import grant_steps
from fogline.engine.navigation.exploration import find_exploration_target, needs_new_target
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.long_routes import distant_heading, nearby_heading
from fogline.engine.navigation.routes import Route, is_end
from fogline.engine.views.player_view import View

_PLAYER_CELLS = 1000
"""Once a player's long searches have cost this much in a tick, no more of them start."""
_UNIT_CELLS = 6000
"""One that starts may cost this much. A share that varied would make Units change their minds."""


class Guidance(Struct, frozen=True, gc=False):
    cells: tuple[Cell, ...] = ()
    """The cells to try this tick, in order."""
    target: Cell | None = None
    """The order's target from now on."""
    ends_at: Cell | None = None
    """The order is complete if the Unit stands here after moving."""
    failure: str | None = None


def plan_orders(view: View) -> dict[str, Guidance]:
    """By id, for each own Unit with an order.

    Every Unit gets a short search. For long ones they take turns: each is first once in a round.
    """
    units = [unit for unit in view.units if unit.order]
    if not units:
        return {}
    first = view.tick % len(units)
    in_turn = units[first:] + units[:first]
    guide = _Guide(view, units)
    guidance = {unit: guide.guide(unit) for unit in in_turn}
    held = _held_back(view, guidance)
    return {u.id: replace(guidance[u], cells=()) if u in held else guidance[u] for u in units}


class _Guide:
    def __init__(self, view: View, units: list[Piece]) -> None:
        self._knowledge = Knowledge.of_ground(view)
        self._blocked = self._knowledge.blocked_cells(units[0])
        self._charts: Charts = {}
        self._cells_left = _PLAYER_CELLS
        self._explorers = {
            unit.id: unit.order.target
            for unit in units
            if unit.order and unit.order.type == "EXPLORE"
        }

    def guide(self, unit: Piece) -> Guidance:
        assert unit.order
        search = Search(
            self._knowledge, unit, self._blocked, None, Budget(_UNIT_CELLS), self._charts
        )
        if unit.order.type == "EXPLORE":
            return self._explore(search, unit.order.target)
        assert unit.order.target
        return self._move_to(search, unit.order.target)

    def _move_to(self, search: Search, target: Cell) -> Guidance:
        found = nearby_heading(search, target) or self._search_far(search, target)
        if found.reason:
            failure = None if found.reason == "SEARCH_LIMIT" else found.reason
            return Guidance(target=target, failure=failure)
        end = found.steps[-1].cell if found.steps else search.mover.position
        # No step costs less than 1.
        steps = found.steps[: self._knowledge.view.rules.movement_points]
        cells = tuple(step.cell for step in steps)
        return Guidance(cells, target, end if is_end(search, end, target) else None)

    def _search_far(self, search: Search, target: Cell) -> Route:
        """`SEARCH_LIMIT` stands for every reason to wait."""
        if self._cells_left <= 0:
            return Route(reason="SEARCH_LIMIT")
        before = search.budget.cells
        found = distant_heading(search, target)
        if found.reason == "NO_ROUTE" and search.blocked:
            search.blocked = frozenset()
            if distant_heading(search, target).reason != "NO_ROUTE":
                found = Route(reason="SEARCH_LIMIT")
        self._cells_left -= before - search.budget.cells
        return found

    def _explore(self, search: Search, target: Cell | None) -> Guidance:
        unit = search.mover
        if target is None or needs_new_target(search, target):
            if self._cells_left <= 0:
                return Guidance()
            target = self._explorers[unit.id] = self._pick(search)
        if target is None:
            is_done = not search.ran_out and not search.blocked
            return Guidance(ends_at=unit.position if is_done else None)
        way = self._move_to(search, target)
        return Guidance() if way.failure else Guidance(way.cells, target)

    def _pick(self, search: Search) -> Cell | None:
        """Leaves `search.blocked` empty if, objects aside, there is nothing to explore either."""
        others = [t for unit_id, t in self._explorers.items() if t and unit_id != search.mover.id]
        target = find_exploration_target(search, others)
        if target is None and search.blocked:
            search.blocked = frozenset()
            if find_exploration_target(search, ()):
                search.blocked = self._blocked
        self._cells_left -= _UNIT_CELLS - search.budget.cells
        return target


def _held_back(view: View, guidance: dict[Piece, Guidance]) -> set[Piece]:
    """Units that queue for a full cell. If all of them pushed, the swaps that undo a jam fail."""
    load = Counter(piece.position for piece in view.objects if piece.controlled)
    wishes = {unit: way.cells[0] for unit, way in guidance.items() if way.cells}
    queueing = {unit for unit, cell in wishes.items() if load[cell] >= CELL_CAPACITY}
    return queueing - grant_steps(wishes, load).keys() if queueing else queueing
