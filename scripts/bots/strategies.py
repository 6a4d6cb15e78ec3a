"""The built-in strategies: `farmer`, `champion` and `raider`."""

from fogline.engine import Cell, Piece, Plan, View
from fogline.engine.geometry.grid import ORIGIN
from fogline.scripts.bots.base import StrategyBot
from fogline.scripts.bots.tactics import beacon_carrier

W, V, R = "WORKER", "VANGUARD", "RANGER"

_SQUAD_SIZE = 2
_AT_HOME_RADIUS = 5


class Farmer(StrategyBot):
    """Grows its economy and defends it."""

    build_order = (W, W, W, W, W, V, W, R, W)
    reinforcements = (V, R)

    def deploy(self, soldiers: list[Piece], core: Piece) -> None:
        for soldier in soldiers:
            self.guard(soldier, core)


class Champion(StrategyBot):
    """Goes for the Beacon, and guards it at home or in the scoring zone."""

    build_order = (W, V, W, W, W, W, R, V, W)
    reinforcements = (R, V)

    def deploy(self, soldiers: list[Piece], core: Piece) -> None:
        view = self.view
        # Nobody has carried off a Beacon that still lies where the match began.
        is_unclaimed = view.beacon.position == ORIGIN and view.beacon.status != "CARRIED"
        # Where resources are scarce, the doubled harvest is worth a Worker's walk.
        if is_unclaimed and view.rules.has_consumable_resources and view.workers:
            self.navigator.go_to(view.workers[0], ORIGIN)
        carrier = beacon_carrier(self.view)
        for soldier in soldiers:
            if not carrier and (is_unclaimed or _may_leave_home(self, soldier, core)):
                self.navigator.go_to(soldier, view.beacon.position)
            elif carrier and view.rules.zone_radius is not None and soldier is not soldiers[0]:
                self.guard(soldier, carrier)
            else:
                self.guard(soldier, core)


class Raider(StrategyBot):
    """Hunts Cores. The Beacon leads it to the first, and after that it scouts."""

    build_order = (W, W, W, W, W, V, R, V, W)
    reinforcements = (R, V)

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self._enemy_cores: set[Cell] = set()

    def act(self, view: View) -> Plan:
        self._enemy_cores -= view.visible
        self._enemy_cores |= {enemy.position for enemy in view.enemies if enemy.type == "CORE"}
        return super().act(view)

    def deploy(self, soldiers: list[Piece], core: Piece) -> None:
        by_distance = sorted((self.distance(core.position, c), c) for c in self._enemy_cores)
        for soldier in soldiers:
            if not _may_leave_home(self, soldier, core):
                self.guard(soldier, core)
            elif by_distance:
                self.navigator.go_to(soldier, by_distance[0][1])
            elif beacon_carrier(self.view):
                self.navigator.explore(soldier)
            else:
                self.navigator.go_to(soldier, self.view.beacon.position)


def _may_leave_home(bot: StrategyBot, soldier: Piece, core: Piece) -> bool:
    """Soldiers leave home only in a group, and do not turn back once they have left."""
    if bot.distance(soldier.position, core.position) > _AT_HOME_RADIUS:
        return True
    army = bot.view.vanguards + bot.view.rangers
    just_left = [u for u in army if bot.distance(u.position, core.position) <= 2 * _AT_HOME_RADIUS]
    return len(just_left) >= _SQUAD_SIZE
