"""Which mine to work, where the Core should stand for it, and what to buy."""

from fogline.engine import Cell, Piece, Plan, View
from fogline.engine.geometry.grid import ORIGIN
from fogline.scripts.bots.master.symmetric_map import SymmetricMap
from fogline.scripts.bots.tactics import can_spawn

_LONGEST_MIGRATION = 4
_MIGRATION_COST = 0.015
"""The gain in a Worker's income per tick that makes one step of the Core worth its time."""
_MOST_WORKERS = 5
_RANGER_SHARE = 0.5


class Economy:
    def __init__(self, terrain: SymmetricMap, view: View, core: Piece) -> None:
        self._terrain, self._view, self._core = terrain, view, core
        self.site, self.mine = core.position, None
        from_core = terrain.steps_to(core.position)
        sites = [c for c, steps in from_core.items() if steps <= _LONGEST_MIGRATION]
        mines = sorted(terrain.mines & from_core.keys(), key=lambda c: (from_core[c], c))[:4]
        choices = [
            (self._income(site, mine) - _MIGRATION_COST * from_core[site], site, mine)
            for site in sites
            if site not in terrain.mines and (len(terrain.exits[site]) > 1 or site == core.position)
            for mine in mines
        ]
        if choices:
            _, self.site, self.mine = max(choices)

    def _income(self, site: Cell, mine: Cell) -> float:
        """What one Worker brings per tick, if it must share the Core's slot with the others."""
        rules, steps = self._view.rules, self._terrain.walk(site, mine)
        amount = rules.harvest_amount(rules.grid.distance(site, mine))
        return amount / (2 * max(steps + 1, _MOST_WORKERS - 1))

    def goal_of(self, worker: Piece) -> Cell:
        if worker.cargo:
            return self._core.position
        unseen = (c for c in self._terrain.steps_to(self.site) if c not in self._terrain.seen)
        return self.mine or next(unseen, ORIGIN)

    def next_unit(self, is_raided: bool) -> str:
        """A Vanguard for the Beacon first, then as many Workers as the Core's slot can serve."""
        view = self._view
        soldiers = len(view.units) - len(view.workers)
        useful = self._terrain.walk(self.site, self.mine) + 1 if self.mine else _MOST_WORKERS
        can_arm = view.resources >= view.price("VANGUARD")
        if can_arm and (is_raided or not soldiers) and view.workers:
            return "VANGUARD"
        if len(view.workers) < (1 if is_raided else min(useful, _MOST_WORKERS)):
            return "WORKER"
        return "RANGER" if len(view.rangers) + 1 <= _RANGER_SHARE * (soldiers + 1) else "VANGUARD"

    def run_core(self, plan: Plan, is_raided: bool, has_room: bool) -> None:
        view, core, terrain = self._view, self._core, self._terrain
        if core.migration:
            return
        if can_spawn(view, unit_type := self.next_unit(is_raided)):
            if has_room:
                plan.spawn(unit_type)
        elif is_raided:
            if view.resources and core.shield < view.rules.shield / 2:
                plan.repair_shield()
        elif not any(w.cargo and terrain.walk(w.position, core.position) < 2 for w in view.workers):
            for cell in terrain.exits[core.position]:
                is_closer = terrain.walk(cell, self.site) < terrain.walk(core.position, self.site)
                direction = view.rules.grid.direction(core.position, cell)
                if is_closer and direction and cell not in terrain.mines:
                    plan.move(core, direction)
