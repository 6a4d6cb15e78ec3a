"""One tick of `veteran`: observe, fight, and give everyone else a goal."""

from fogline.engine import Navigator, Plan, View
from fogline.engine.dice import Dice
from fogline.scripts.bots.veteran.army import Army
from fogline.scripts.bots.veteran.combat import Combat
from fogline.scripts.bots.veteran.economy import Economy
from fogline.scripts.bots.veteran.enemies import EnemyMemory
from fogline.scripts.bots.veteran.prediction import MovePredictor


class Veteran:
    """Each part acts only for the objects that the parts before it left without an action."""

    def __init__(self, seed: str) -> None:
        self._dice = Dice(seed)
        self._navigator = Navigator()
        self._enemies = EnemyMemory()
        self._predictor = MovePredictor()
        self._army = Army(self._navigator, self._enemies)
        self._economy = Economy(self._navigator, self._enemies)

    def act(self, view: View) -> Plan:
        plan, knowledge = Plan(), self._navigator.knowledge
        knowledge.update(view)
        self._enemies.update(view)
        forecast = self._predictor.update(knowledge)
        if core := view.core:
            beacon_worker = self._army.beacon_worker(view, core)
            if view.beacon.status == "GROUND":
                for unit in view.units:
                    if unit.position == view.beacon.position:
                        plan.pick_up_beacon(unit)
                        break
            withdrawing = self._army.deploy(view, core, beacon_worker)
            Combat(knowledge, forecast, plan, self._dice).fight(withdrawing)
            workers = [worker for worker in view.workers if worker is not beacon_worker]
            self._economy.run(view, plan, core, workers)
        return self._navigator.steer(view, plan)
