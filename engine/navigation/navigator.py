"""Goals that last from tick to tick: walked step by step, or sent as standing orders."""

from collections import Counter
from dataclasses import dataclass
from math import inf
from typing import cast

from fogline.engine.dice import Dice
from fogline.engine.geometry.grid import Cell, as_cell
from fogline.engine.model.pieces import Order, Piece
from fogline.engine.model.plans import Plan
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.navigation.astar import Budget, CostMasksCache, Search
from fogline.engine.navigation.cell_capacity import grant_steps
from fogline.engine.navigation.exploration import find_exploration_target, needs_new_target
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.long_routes import RouteCache
from fogline.engine.navigation.routes import Reason, Route
from fogline.engine.views.player_view import View

_SEARCH_CELLS = 4000
_LONGEST_DETOUR = 20
_PATIENCE_TICKS = 2
_STARVED_TICKS = 12
"""Swaps can keep a cell full for ever, so a Unit that has queued this long pushes in."""


@dataclass(slots=True)
class _Goal:
    target: Cell | None
    is_exploring: bool = False
    least_left: float = inf
    """The lowest remaining cost seen so far, to tell whether the mover makes progress."""
    ticks_without_gain: int = 0
    ticks_queued: int = 0
    is_ordered: bool = False
    """Whether the server has been given it as a standing order."""


class Navigator:
    """Set goals with `go_to` and `explore`, then call `steer` once a tick."""

    def __init__(self) -> None:
        self.knowledge = Knowledge()
        self.failures: dict[str, Reason] = {}
        """By object id, why the last `steer` found no way."""
        self._goals: dict[str, _Goal] = {}
        self._cancelled: set[str] = set()
        self._masks_cache: CostMasksCache = {}
        self._routes = RouteCache()

    def go_to(self, piece: Piece, target: Cell) -> None:
        """Walk to `target`, however deep in fog. Repeating a goal changes nothing."""
        target = as_cell(target)
        goal = self._goals.get(piece.id)
        if goal is None or goal.is_exploring or goal.target != target:
            self._goals[piece.id] = _Goal(target)

    def explore(self, piece: Piece) -> None:
        """Keep uncovering fog until none is left within reach."""
        goal = self._goals.get(piece.id)
        if goal is None or not goal.is_exploring:
            self._goals[piece.id] = _Goal(None, is_exploring=True)

    def cancel(self, piece: Piece) -> None:
        self._goals.pop(piece.id, None)
        self._cancelled.add(piece.id)

    def has_goal(self, piece: Piece) -> bool:
        return piece.id in self._goals

    def steer(self, view: View, plan: Plan | None = None) -> Plan:
        """Add a step, or an order, for each object that has a goal and no action in `plan` yet."""
        plan = Plan() if plan is None else plan
        self.knowledge.update(view)
        own = {piece.id: piece for piece in view.objects if piece.controlled}
        self.failures, self._masks_cache = {}, {}
        for piece_id, goal in list(self._goals.items()):
            if piece_id not in own:
                del self._goals[piece_id]
            elif not goal.is_exploring and goal.target == own[piece_id].position:
                self.cancel(own[piece_id])
        if view.rules.has_standing_orders:
            self._note_ended_orders(view, own)
            self._give_orders(view, plan)
            own = {view.core.id: view.core} if view.core else {}
        self._cancelled.clear()
        self._give_steps(view, plan, own)
        return plan

    def _note_ended_orders(self, view: View, own: dict[str, Piece]) -> None:
        for event in view.events:
            goal = self._goals.get(event.actor_id or "")
            if goal and goal.is_ordered and event.actor_id:
                if event.event_type == "ROUTE_FAILED":
                    self._fail(own[event.actor_id], goal, cast(Reason, event.reason_code))
                elif event.event_type == "ROUTE_COMPLETED" and goal.is_exploring:
                    self.cancel(own[event.actor_id])

    def _give_orders(self, view: View, plan: Plan) -> None:
        for unit in view.units:
            goal = self._goals.get(unit.id)
            if plan.action_of(unit):
                continue
            if goal is None or _would_crowd_a_spawn(view, plan, unit, goal):
                if unit.order and (goal or unit.id in self._cancelled):
                    plan.wait(unit)
                continue
            goal.is_ordered = True
            if goal.target is None:
                if not (unit.order and unit.order.type == "EXPLORE"):
                    plan.explore(unit)
            elif unit.order != Order("MOVE_TO", goal.target):
                plan.move_to(unit, goal.target)

    def _give_steps(self, view: View, plan: Plan, own: dict[str, Piece]) -> None:
        movers = [
            piece
            for piece in own.values()
            if piece.id in self._goals and not piece.migration and plan.action_of(piece) is None
        ]
        # Whoever has queued longest gets the next free slot.
        movers.sort(key=lambda piece: -self._goals[piece.id].ticks_queued)
        load = _slots_taken(view, plan)
        parked = load - Counter(mover.position for mover in movers)
        filled = {cell for cell, count in parked.items() if count >= CELL_CAPACITY}
        enemies = frozenset(enemy.position for enemy in view.enemies)
        paths = {mover: self._path(mover, enemies, filled) for mover in movers}
        if view.core and _is_spawning(plan):
            paths = self._clear_the_core(view.core, paths, load)
        for mover, cell in self._share_slots(paths, load).items():
            direction = view.rules.grid.direction(mover.position, cell)
            assert direction
            plan.move(mover, direction)

    def _path(self, mover: Piece, enemies: frozenset[Cell], filled: set[Cell]) -> list[Cell]:
        """The cells ahead. Moving own Units do not block: `_share_slots` decides who goes."""
        goal = self._goals[mover.id]
        search = Search(
            self.knowledge, mover, enemies, None, Budget(_SEARCH_CELLS), self._masks_cache
        )
        if goal.is_exploring and (goal.target is None or needs_new_target(search, goal.target)):
            goal = self._explore_on(search, goal)
        if goal.target is None:
            return []
        found = self._routes.find(search, goal.target)
        if found.reason:
            self._fail(mover, goal, found.reason)
            return []
        in_the_way = filled - {goal.target, mover.position}
        if in_the_way and any(step.cell in in_the_way for step in found.steps):
            search.blocked = enemies | in_the_way
            detour = self._routes.find(search, goal.target)
            if detour.steps and detour.cost <= found.cost + _LONGEST_DETOUR:
                found = detour
        return [] if self._gives_way(mover, goal, found) else [step.cell for step in found.steps]

    def _explore_on(self, search: Search, finished: _Goal) -> _Goal:
        others = [g.target for g in self._goals.values() if g.is_exploring and g.target]
        if finished.target:
            others.remove(finished.target)
        goal = _Goal(find_exploration_target(search, others), is_exploring=True)
        self._goals[search.mover.id] = goal
        if search.ran_out and goal.target is None:
            self.failures[search.mover.id] = "SEARCH_LIMIT"
        elif goal.target is None and not search.blocked:
            self.cancel(search.mover)
        return goal

    def _fail(self, mover: Piece, goal: _Goal, reason: Reason) -> None:
        self.failures[mover.id] = reason
        if goal.is_exploring:
            goal.target = None
        elif reason in ("OUT_OF_BOUNDS", "IMPASSABLE"):
            self.cancel(mover)

    def _gives_way(self, mover: Piece, goal: _Goal, found: Route) -> bool:
        """Whether to pause a tick, at random, to end a stand-off with an enemy over a cell."""
        if not (found.steps and goal.target):
            return False
        view = self.knowledge.view
        distance = view.rules.grid.distance
        left = found.cost + distance(found.steps[-1].cell, goal.target)
        goal.ticks_without_gain = 0 if left < goal.least_left else goal.ticks_without_gain + 1
        goal.least_left = min(left, goal.least_left)
        if goal.ticks_without_gain < _PATIENCE_TICKS:
            return False
        is_opposed = any(distance(e.position, mover.position) <= 2 for e in view.enemies) or any(
            e.actor_id == mover.id and e.reason_code == "MOVE_CONTESTED" for e in view.events
        )
        return is_opposed and Dice(mover.id).roll(3, "give way", view.tick) == 0

    def _clear_the_core(
        self, core: Piece, paths: dict[Piece, list[Cell]], load: Counter[Cell]
    ) -> dict[Piece, list[Cell]]:
        """Move a Unit off a spawning Core first, to any free neighbour, so that none swaps in."""
        knowledge = self.knowledge
        for unit, path in paths.items():
            if unit.position == core.position and path:
                blocked = knowledge.blocked_cells(unit)
                for exit_cell in (path[0], *knowledge.view.rules.grid.neighbours(core.position)):
                    if (
                        knowledge.cost(exit_cell)
                        and exit_cell not in blocked
                        and load[exit_cell] < CELL_CAPACITY
                    ):
                        return (
                            {unit: path}
                            | paths
                            | {unit: path if exit_cell == path[0] else [exit_cell]}
                        )
        return paths

    def _share_slots(
        self, paths: dict[Piece, list[Cell]], load: Counter[Cell]
    ) -> dict[Piece, Cell]:
        units = {m: path for m, path in paths.items() if m.type != "CORE" and m.id in self._goals}
        steps = grant_steps({unit: path[0] for unit, path in units.items() if path}, load)
        for unit, path in units.items():
            goal = self._goals[unit.id]
            goal.ticks_queued = goal.ticks_queued + 1 if path and unit not in steps else 0
            if goal.ticks_queued > _STARVED_TICKS:
                steps |= _trade_places(unit, units, steps)
            elif goal.ticks_queued > _PATIENCE_TICKS and len(path) > 1:
                steps |= _trade_places(unit, units, steps, unless_bound_for=path[1])
        for core, path in paths.items():
            if core.type == "CORE" and path and load[path[0]] < CELL_CAPACITY:
                steps[core] = path[0]
        return steps


def _trade_places(
    unit: Piece,
    paths: dict[Piece, list[Cell]],
    steps: dict[Piece, Cell],
    unless_bound_for: Cell | None = None,
) -> dict[Piece, Cell]:
    """Swap with an own Unit that waits in the cell ahead."""
    ahead = paths[unit][0]
    for friend, path in paths.items():
        if friend.position == ahead and friend not in steps and unless_bound_for not in path[:1]:
            return {unit: ahead, friend: unit.position}
    return {}


def _would_crowd_a_spawn(view: View, plan: Plan, unit: Piece, goal: _Goal) -> bool:
    if not (view.core and goal.target == view.core.position and _is_spawning(plan)):
        return False
    return view.rules.grid.distance(unit.position, view.core.position) <= view.rules.movement_points


def _is_spawning(plan: Plan) -> bool:
    return plan.core_action is not None and plan.core_action.type == "SPAWN"


def _slots_taken(view: View, plan: Plan) -> Counter[Cell]:
    """Own objects per cell, with the plan's own moves made, and the Core's needs reserved."""
    grid, load = view.rules.grid, Counter[Cell]()
    for unit in view.units:
        action = plan.action_of(unit)
        direction = action.direction if action and action.type == "MOVE" else None
        dx, dy = grid.directions.get(direction or "", (0, 0))
        load[unit.position[0] + dx, unit.position[1] + dy] += 1
    if core := view.core:
        load[core.position] += 2 if _is_spawning(plan) else 1
        if core.migration and core.migration.progress + 1 == view.rules.migration_ticks:
            load[grid.step(core.position, core.migration.direction)] += 1
    return load
