"""One tick of `master`: observe, give each Unit a goal, and weigh its steps against its attacks."""

from fogline.engine import Knowledge, Plan, View, WalledMap
from fogline.engine.dice import Dice
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.scripts.bots.master.actions import Actions
from fogline.scripts.bots.master.army import Army
from fogline.scripts.bots.master.economy import Economy
from fogline.scripts.bots.master.symmetric_map import SymmetricMap
from fogline.scripts.bots.tactics import can_spawn
from fogline.scripts.bots.veteran.bot import Veteran
from fogline.scripts.bots.veteran.enemies import EnemyMemory
from fogline.scripts.bots.veteran.prediction import MovePredictor

_HOME_RADIUS = 7


class Master:
    """It needs a walled map whose resources last. Under other rules it plays as `veteran`."""

    def __init__(self, seed: str) -> None:
        self._dice, self._veteran = Dice(seed), Veteran(seed)
        self._knowledge, self._enemies = Knowledge(), EnemyMemory()
        self._predictor = MovePredictor()
        self._parts: tuple[SymmetricMap, Army] | None = None

    def act(self, view: View) -> Plan:
        if not isinstance(view.rules.map, WalledMap) or view.rules.has_consumable_resources:
            return self._veteran.act(view)
        if (core := view.core) is None:
            return Plan()
        if self._parts is None:
            terrain = SymmetricMap(view.rules.map)
            self._parts = terrain, Army(terrain, self._enemies, core.position)
        terrain, army = self._parts
        for memory in (terrain, self._knowledge, self._enemies):
            memory.update(view)
        economy = Economy(terrain, view, core)
        raiders = self._enemies.soldiers_near(view, core.position, _HOME_RADIUS)
        goals = {worker: economy.goal_of(worker) for worker in view.workers}
        goals |= army.goals(view, core, raiders)
        actions = Actions(terrain, view, self._predictor.update(self._knowledge), self._dice)
        # A new Unit needs the Core's one free slot, so no Worker may take it first.
        if not core.migration and can_spawn(view, economy.next_unit(bool(raiders))):
            actions.load[core.position] += 1
        actions.choose(goals, core)
        economy.run_core(actions.plan, bool(raiders), actions.load[core.position] <= CELL_CAPACITY)
        return actions.plan
