"""Bots without a strategy."""

from fogline.engine import Navigator, Plan, View
from fogline.engine.dice import Dice
from fogline.engine.geometry.grid import disc
from fogline.scripts.bots.tactics import attack, can_recruit, work_in_place

_STROLL_RADIUS = 6
_TICKS_PER_WHIM = 8


class Idle:
    """Waits."""

    def act(self, view: View) -> Plan:
        return Plan()


class Random:
    """Strolls about, does whatever it stumbles on, and buys Units on a whim."""

    def __init__(self, seed: str) -> None:
        self._dice = Dice(seed)
        self._navigator = Navigator()

    def act(self, view: View) -> Plan:
        plan = Plan()

        def roll(sides: int, *labels: str) -> int:
            return self._dice.roll(sides, view.player, view.tick, *labels)

        offsets = disc(view.rules.grid, _STROLL_RADIUS)
        for unit in view.units:
            if work_in_place(view, plan, unit) or attack(view, plan, unit, {}):
                continue
            if not self._navigator.has_goal(unit) or roll(_TICKS_PER_WHIM, "whim", unit.id) == 0:
                (x, y), (dx, dy) = unit.position, offsets[roll(len(offsets), "stroll", unit.id)]
                self._navigator.go_to(unit, (x + dx, y + dy))
        unit_types = [name for name in view.rules.kinds if name != "CORE"]
        unit_type = unit_types[roll(len(unit_types), "type")]
        if can_recruit(view, unit_type) and roll(_TICKS_PER_WHIM, "spawn") == 0:
            plan.spawn(unit_type)
        return self._navigator.steer(view, plan)
