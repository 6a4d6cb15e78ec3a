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
            runner = self._army.beacon_worker(view, core)
            if view.beacon.status == "GROUND":
                for unit in view.units:
                    if unit.position == view.beacon.position:
                        plan.pick_up_beacon(unit)
                        break
            withdrawing = self._army.deploy(view, core, runner)
            Combat(knowledge, forecast, plan, self._dice).fight(withdrawing)
            self._economy.run(view, plan, core, [w for w in view.workers if w is not runner])
        return self._navigator.steer(view, plan)
