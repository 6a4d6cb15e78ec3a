"""The base class of the strategy bots: harvesting, building Units, and fighting nearby enemies."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from heapq import nsmallest
from typing import ClassVar

from fogline.engine import Cell, Navigator, Piece, Plan, View
from fogline.engine.dice import Dice
from fogline.engine.geometry.grid import Grid, disc, ring
from fogline.scripts.bots.foraging import Forager
from fogline.scripts.bots.tactics import (
    attack,
    beacon_carrier,
    can_heal,
    can_spawn,
    is_jammed,
    work_in_place,
    zone_post,
)

_HOME_RADIUS = 6
_POST_RADIUS = 2
_CHASE_RADIUS = 4
_WORKERS_PER_CELL = 4
_EXTRA_WORKERS = 3
_NEAR_RADIUS = 12


class StrategyBot(ABC):
    """A subclass lists the Units to build, and gives idle soldiers their goals in `deploy`."""

    build_order: ClassVar[tuple[str, ...]]
    """Losses are replaced in this order too."""
    reinforcements: ClassVar[tuple[str, ...]]
    """Repeats once the build order is complete."""

    def __init__(self, seed: str) -> None:
        self.navigator = Navigator()
        self._forager = Forager(self.navigator)
        self._dice = Dice(seed)
        self._last_seen: dict[str, Cell] = {}

    @property
    def view(self) -> View:
        return self.navigator.knowledge.view

    @abstractmethod
    def deploy(self, soldiers: list[Piece], core: Piece) -> None:
        """Give goals to the soldiers who have no enemy to deal with."""

    def act(self, view: View) -> Plan:
        plan = Plan()
        self.navigator.knowledge.update(view)
        expected = self._expected_cells()
        if core := view.core:
            free = [
                unit
                for unit in view.units
                if not (work_in_place(view, plan, unit) or attack(view, plan, unit, expected))
            ]
            workers = [unit for unit in free if unit.type == "WORKER"]
            if view.rules.has_consumable_resources:
                self._forager.forage(view, workers, core)
            else:
                self._assign_workers(workers, core)
            soldiers = [unit for unit in free if unit.type != "WORKER"]
            self.deploy([unit for unit in soldiers if not self._react(unit, core)], core)
            self.score_in_zone(core)
            self._produce(plan, core)
        return self.navigator.steer(view, plan)

    def distance(self, a: Cell, b: Cell) -> int:
        return self.view.rules.grid.distance(a, b)

    def nearest(self, cell: Cell, pieces: Iterable[Piece]) -> Piece | None:
        return min(pieces, key=lambda piece: self.distance(cell, piece.position), default=None)

    def guard(self, soldier: Piece, ward: Piece) -> None:
        """Stand near `ward`, but not next to it or on a resource, where Workers must pass."""
        view, (x, y) = self.view, ward.position
        around = [(x + dx, y + dy) for dx, dy in ring(view.rules.grid, _POST_RADIUS)]
        taken = {u.position for u in view.units if u.type != "WORKER" and u is not soldier}
        unfit = taken | view.resource_cells
        posts = [c for c in around if self.navigator.knowledge.cost(c) and c not in unfit]
        if posts:
            post = min(posts, key=lambda cell: self.distance(cell, soldier.position))
            self.navigator.go_to(soldier, post)
        else:
            self.navigator.explore(soldier)

    def score_in_zone(self, core: Piece) -> None:
        """Where the Beacon scores only in a zone, its carrier goes there instead of home."""
        carrier = beacon_carrier(self.view)
        if carrier and (post := zone_post(self.navigator.knowledge, core.position)):
            self.navigator.go_to(carrier, post)

    def _expected_cells(self) -> dict[str, Cell]:
        """Attacks land after moves, so guess which walking enemies will keep their course."""
        view, expected = self.view, {}
        for enemy in view.enemies:
            (x, y), (old_x, old_y) = enemy.position, self._last_seen.get(enemy.id, enemy.position)
            ahead = 2 * x - old_x, 2 * y - old_y
            if self.distance(ahead, enemy.position) != 1 or ahead in view.obstacles:
                continue
            if self._dice.roll(3, view.player, view.tick, "lead", enemy.id):
                expected[enemy.id] = ahead
        self._last_seen = {enemy.id: enemy.position for enemy in view.enemies}
        return expected

    def _assign_workers(self, workers: list[Piece], core: Piece) -> None:
        """Loaded Workers go home; the others share the nearest resources, or look for some."""
        cells = self._nearest_resources(core, 1 + len(self.view.workers) // _WORKERS_PER_CELL)
        keep_away = is_jammed(self.view)
        for worker in workers:
            if keep_away and worker.position != core.position:
                self.navigator.explore(worker)
            elif worker.cargo:
                self.navigator.go_to(worker, core.position)
            elif cells:
                self.navigator.go_to(worker, self._shortest_trip(worker, cells, core))
            else:
                self.navigator.explore(worker)

    def _nearest_resources(self, core: Piece, count: int) -> list[Cell]:
        """The nearest resources with no enemy on them. Of hundreds, near ones are tried first."""
        grid, known = self.view.rules.grid, self.navigator.knowledge.resources
        held = {enemy.position for enemy in self.view.enemies}
        cells = (known & _cells_near(grid, core.position)) - held
        if len(cells) < count:
            cells = known - held
        return nsmallest(count, cells, key=lambda cell: (grid.distance(cell, core.position), cell))

    def _shortest_trip(self, worker: Piece, cells: list[Cell], core: Piece) -> Cell:
        distance, crowd = self.view.rules.grid.distance, [u.position for u in self.view.units]
        return min(
            cells,
            key=lambda cell: (
                distance(worker.position, cell) + distance(cell, core.position) + crowd.count(cell)
            ),
        )

    def _react(self, soldier: Piece, core: Piece) -> bool:
        """Bring the Beacon home, grab it if it lies near, close in on an enemy, or go to heal."""
        view, here = self.view, soldier.position
        if soldier.id == view.beacon.carrier_id:
            self.guard(soldier, core)
            return True
        beacon = view.beacon.position
        if view.beacon.status == "GROUND" and self.distance(here, beacon) <= _HOME_RADIUS:
            self.navigator.go_to(soldier, beacon)
            return True
        is_home = self.distance(here, core.position) <= 2 * _HOME_RADIUS
        nearby = [
            enemy
            for enemy in view.enemies
            if self.distance(here, enemy.position) <= _CHASE_RADIUS
            or (is_home and self.distance(core.position, enemy.position) <= _HOME_RADIUS)
        ]
        # A Worker is as fast as its pursuer, so it is worth a chase only with the Beacon.
        targets = (e for e in nearby if e.type != "WORKER" or e.id == view.beacon.carrier_id)
        if enemy := self.nearest(here, targets):
            self.navigator.go_to(soldier, enemy.position)
        elif is_home and can_heal(view, soldier):
            self.navigator.go_to(soldier, core.position)
        else:
            return False
        return True

    def _produce(self, plan: Plan, core: Piece) -> None:
        view = self.view
        unit_type = self._next_unit_type()
        # A Unit that acts on the Core's cell leaves no slot for a new one.
        has_room = not any(u.position == core.position and plan.action_of(u) for u in view.units)
        if core.migration:
            return
        if can_heal(view, core):
            plan.heal(core)
        elif has_room and can_spawn(view, unit_type):
            plan.spawn(unit_type)
        elif core.shield < view.rules.shield and view.resources:
            plan.repair_shield()

    def _next_unit_type(self) -> str:
        have = Counter(unit.type for unit in self.view.units)
        opening, cycle = self.build_order, self.reinforcements
        if self.view.rules.has_consumable_resources:
            # Trips are long, so an army takes more Workers to pay for.
            opening, cycle = ("WORKER",) * _EXTRA_WORKERS + opening, (*cycle, "WORKER")
        wanted = opening + cycle * (have.total() + 1)
        for unit_type in wanted:
            have[unit_type] -= 1
            if have[unit_type] < 0:
                break
        return unit_type


@lru_cache(maxsize=64)
def _cells_near(grid: Grid, home: Cell) -> frozenset[Cell]:
    return frozenset((home[0] + dx, home[1] + dy) for dx, dy in disc(grid, _NEAR_RADIUS))
