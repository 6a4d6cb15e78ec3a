"""The cheapest way to a cell, as a preview that changes nothing."""

from itertools import accumulate
from typing import Literal

from msgspec import Struct

from fogline.engine.geometry.grid import Cell, as_cell
from fogline.engine.model.pieces import Piece
from fogline.engine.navigation.astar import FOG_REACH, Budget, CanEnter, Search
from fogline.engine.navigation.knowledge import Knowledge

Reason = Literal["OUT_OF_BOUNDS", "IMPASSABLE", "UNKNOWN_DESTINATION", "NO_ROUTE", "SEARCH_LIMIT"]
Path = list[Cell]
"""The cells that a route enters. Searches find these; `as_route` adds costs and ticks."""


class Step(Struct, frozen=True, gc=False):
    cell: Cell
    cost: int
    """Of the route up to and including this step."""


class Route(Struct, frozen=True):
    """Either a `reason`, or steps: none if the mover is already where it can get."""

    steps: tuple[Step, ...] = ()
    ticks: int = 0
    furthest: Step | None = None
    """The last step that can be taken this tick."""
    reason: Reason | None = None

    @property
    def cost(self) -> int:
        return self.steps[-1].cost if self.steps else 0

    @property
    def arrives_this_tick(self) -> bool:
        """Whether the route's end is reached this tick."""
        return self.reason is None and self.ticks <= 1


def route(
    knowledge: Knowledge,
    mover: Piece,
    target: Cell,
    can_enter: CanEnter | None = None,
    *,
    budget: Budget | None = None,
) -> Route:
    """The cheapest route to `target`, or to its cheapest neighbour if objects block it."""
    search = Search(knowledge, mover, knowledge.blocked_cells(mover), can_enter, budget)
    target = as_cell(target)
    found = target_problem(search, target) or find_path(search, target, search.budget.cells)
    return as_route(search, found)


def find_path(search: Search, target: Cell, most_cells: int) -> Path | Reason:
    """For a target without a `target_problem`."""
    is_blocked = target in search.blocked
    for cell in search.expand(target, most_cells):
        if cell == target or (is_blocked and is_end(search, cell, target)):
            return search.path_to(cell)
    return "SEARCH_LIMIT" if search.ran_out else "NO_ROUTE"


def target_problem(search: Search, target: Cell) -> Reason | None:
    """Why no route to the target can exist, if that is clear without a search."""
    knowledge, start = search.knowledge, search.mover.position
    if not knowledge.in_bounds(target):
        return "OUT_OF_BOUNDS"
    if not knowledge.is_explored(target) and search.grid.distance(start, target) > FOG_REACH:
        return "UNKNOWN_DESTINATION"
    return None if target == start or search.entry_cost(target) else "IMPASSABLE"


def is_end(search: Search, cell: Cell, target: Cell) -> bool:
    return cell == target or (target in search.blocked and search.grid.distance(cell, target) == 1)


def as_route(search: Search, found: Path | Reason) -> Route:
    if isinstance(found, str):
        return Route(reason=found)
    costs = accumulate(search.knowledge.cost(cell) or 1 for cell in found)
    steps = tuple(map(Step, found, costs))
    if not steps:
        return Route()
    if search.mover.type == "CORE":
        due = _core_schedule(search, steps)
    else:
        due = _unit_schedule(search.knowledge.view.rules.movement_points, steps)
    return Route(steps, due[-1], steps[due.count(1) - 1] if due[0] == 1 else None)


def _unit_schedule(movement_points: int, steps: tuple[Step, ...]) -> list[int]:
    """The tick on which each step is taken, counting this one as 1."""
    due: list[int] = []
    tick = paid = affordable = 0
    for step in steps:
        if step.cost > affordable:
            tick, affordable = tick + 1, paid + movement_points
        paid = step.cost
        due.append(tick)
    return due


def _core_schedule(search: Search, steps: tuple[Step, ...]) -> list[int]:
    core, ticks_per_step = search.mover, search.knowledge.view.rules.migration_ticks
    head_start = 0
    if migration := core.migration:
        is_on_the_way = search.grid.step(core.position, migration.direction) == steps[0].cell
        # A migration that leads elsewhere takes a tick to cancel.
        head_start = migration.progress if is_on_the_way else -1
    return [number * ticks_per_step - head_start for number in range(1, len(steps) + 1)]
