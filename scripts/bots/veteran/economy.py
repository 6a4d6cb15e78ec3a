"""Workers and the Core. A short trip pays better than more Workers, so the Core moves to a mine."""

from fogline.engine import Cell, Navigator, Piece, Plan, View
from fogline.engine.geometry.grid import ORIGIN
from fogline.scripts.bots.foraging import Forager
from fogline.scripts.bots.tactics import beacon_carrier, can_heal, can_spawn, work_in_place
from fogline.scripts.bots.veteran.enemies import EnemyMemory, is_soldier, strength

_ALERT_RADIUS = 8
_MINERS = 2
"""Two Workers beside a mine keep the Core's one free slot busy."""
_HAULERS = 5
"""Where distance adds to a harvest, the Core stays, and more Workers walk."""
_FORAGERS = 8
_SCOUTS = 3
_VANGUARDS_PER_RANGER = 3


class Economy:
    def __init__(self, navigator: Navigator, enemies: EnemyMemory) -> None:
        self._navigator, self._enemies = navigator, enemies
        self._forager = Forager(navigator)

    def run(self, view: View, plan: Plan, core: Piece, workers: list[Piece]) -> None:
        army = [unit for unit in view.units if is_soldier(unit)]
        free = [w for w in workers if not (plan.action_of(w) or work_in_place(view, plan, w))]
        if view.rules.has_consumable_resources:
            self._forager.forage(view, free, core)
            wanted = _foragers_wanted(view, len(army))
        else:
            # Spare Workers would only jam the Core, so they keep watch at the centre.
            wanted = self._mine(view, core, free, {w.id for w in workers[_MINERS:]})
        attackers = self._enemies.soldiers_near(view, core.position, _ALERT_RADIUS)
        if attackers:
            self._navigator.cancel(core)
        is_outgunned = strength(attackers) > strength(army) and bool(workers)
        is_opening = not view.scores.deposited and view.resources >= view.price("VANGUARD")
        needs_worker = not workers or (len(workers) < wanted and not is_opening)
        self._spend(view, plan, core, "WORKER" if needs_worker and not is_outgunned else None)

    def _mine(self, view: View, core: Piece, workers: list[Piece], spare: set[str]) -> int:
        """Work the nearest mine, and move the Core beside it. Returns the Workers needed."""
        navigator, distance = self._navigator, view.rules.grid.distance
        held = {enemy.position for enemy in view.enemies}
        mines = [cell for cell in navigator.knowledge.resource_cells() if cell not in held]
        if bonus_distance := view.rules.harvest_bonus_distance:
            mines = [c for c in mines if distance(c, core.position) >= bonus_distance] or mines
        mine = min(mines, key=lambda cell: distance(cell, core.position), default=None)
        is_beside_mine = mine is not None and distance(mine, core.position) == 1
        for worker in workers:
            if is_beside_mine and worker.id in spare:
                navigator.go_to(worker, ORIGIN)
            elif worker.cargo:
                navigator.go_to(worker, core.position)
            elif mine:
                navigator.go_to(worker, mine)
            else:
                navigator.explore(worker)
        if mine is None:
            return _SCOUTS
        if bonus_distance and not is_beside_mine:
            return _HAULERS
        if is_beside_mine:
            navigator.cancel(core)
        elif site := self._site_beside(view, mine, core):
            navigator.go_to(core, site)
        return _MINERS

    def _site_beside(self, view: View, mine: Cell, core: Piece) -> Cell | None:
        knowledge, grid = self._navigator.knowledge, view.rules.grid

        def exits(cell: Cell) -> int:
            return sum(bool(knowledge.cost(near)) for near in grid.neighbours(cell))

        sites = [cell for cell in grid.neighbours(mine) if cell not in knowledge.resources]
        return min(
            filter(knowledge.cost, sites),
            key=lambda cell: (grid.distance(cell, core.position), -exits(cell)),
            default=None,
        )

    def _spend(self, view: View, plan: Plan, core: Piece, unit_type: str | None) -> None:
        """Buy `unit_type`, or else the soldier that the army lacks. Failing that, repair."""
        if core.migration:
            return
        if unit_type is None:
            lacks_ranger = len(view.vanguards) >= _VANGUARDS_PER_RANGER * (len(view.rangers) + 1)
            unit_type = "RANGER" if lacks_ranger else "VANGUARD"
        # A Unit that stays on the Core's cell leaves no slot for a new one.
        has_room = all(
            action.type == "MOVE"
            for unit in view.units
            if unit.position == core.position and (action := plan.action_of(unit))
        )
        if has_room and can_spawn(view, unit_type):
            plan.spawn(unit_type)
        elif can_heal(view, core):
            plan.heal(core)
        elif view.resources and core.shield < _shield_wanted(view):
            plan.repair_shield()


def _foragers_wanted(view: View, soldiers: int) -> int:
    """Workers grow in step with the army. Without the Beacon, a first soldier comes early."""
    if not soldiers and not beacon_carrier(view):
        return _MINERS
    return min(_FORAGERS + soldiers // 2, 4 + 2 * soldiers)


def _shield_wanted(view: View) -> int:
    """The Beacon's extra shield is bought only with resources that Units do not need."""
    is_rich = view.resources > 2 * view.price("RANGER")
    return view.rules.beacon_shield if beacon_carrier(view) and is_rich else view.rules.shield
