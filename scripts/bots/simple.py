"""Bots without a strategy."""

from fogline.engine import Navigator, Plan, View
from fogline.engine.dice import Dice
from fogline.engine.geometry.grid import disc
from fogline.scripts.bots.tactics import attack, can_spawn, work_in_place

_WANDER_RADIUS = 6
_MEAN_TICKS_BETWEEN_CHOICES = 8


class Idle:
    """Waits."""

    def act(self, view: View) -> Plan:
        return Plan()


class Random:
    """Wanders, works or attacks wherever it happens to be, and spawns random Units."""

    def __init__(self, seed: str) -> None:
        self._dice = Dice(seed)
        self._navigator = Navigator()

    def act(self, view: View) -> Plan:
        plan = Plan()

        def roll(sides: int, *labels: str) -> int:
            return self._dice.roll(sides, view.player, view.tick, *labels)

        offsets = disc(view.rules.grid, _WANDER_RADIUS)
        for unit in view.units:
            if work_in_place(view, plan, unit) or attack(view, plan, unit, {}):
                continue
            if (
                not self._navigator.has_goal(unit)
                or roll(_MEAN_TICKS_BETWEEN_CHOICES, "whim", unit.id) == 0
            ):
                (x, y), (dx, dy) = unit.position, offsets[roll(len(offsets), "stroll", unit.id)]
                self._navigator.go_to(unit, (x + dx, y + dy))
        unit_types = [name for name in view.rules.kinds if name != "CORE"]
        unit_type = unit_types[roll(len(unit_types), "type")]
        if can_spawn(view, unit_type) and roll(_MEAN_TICKS_BETWEEN_CHOICES, "spawn") == 0:
            plan.spawn(unit_type)
        return self._navigator.steer(view, plan)
