"""Bots with one idea each, which a ruleset and a good bot should be able to answer."""

from collections.abc import Callable, Mapping
from typing import ClassVar

from fogline.engine import Cell, Navigator, Piece, Plan, View
from fogline.scripts.bots import Bot
from fogline.scripts.bots.base import StrategyBot
from fogline.scripts.bots.strategies import Champion, R, V, W
from fogline.scripts.bots.tactics import beacon_carrier


class Runner:
    """The first Worker takes the Beacon and walks away, while the Core migrates into the fog."""

    def __init__(self, _seed: str) -> None:
        self._navigator = Navigator()
        self._homes: dict[str, Cell] = {}

    def act(self, view: View) -> Plan:
        plan, navigator, beacon, core = Plan(), self._navigator, view.beacon, view.core
        if core is None:
            return plan
        home_x, home_y = self._homes.setdefault(core.id, core.position)
        if not navigator.has_goal(core):
            x, y = core.position
            navigator.go_to(core, (x + 3 * home_x + view.tick % 3, y + 3 * home_y))
        for worker in view.workers:
            x, y = worker.position
            if worker.id == beacon.carrier_id:
                # Outwards too, but not along the Core's track.
                if not navigator.has_goal(worker) or view.tick % 10 == 0:
                    navigator.go_to(worker, (x + 2 * (home_x - home_y), y + 2 * (home_y + home_x)))
            elif worker.position == beacon.position and beacon.status == "GROUND":
                plan.pick_up_beacon(worker)
            else:
                navigator.go_to(worker, beacon.position)
        return navigator.steer(view, plan)


class VanguardRush(StrategyBot):
    """Opens with two Vanguards, and sends every soldier at the opposite start, then the Beacon."""

    build_order: ClassVar[tuple[str, ...]] = (W, V, V, W, W)
    reinforcements: ClassVar[tuple[str, ...]] = (V,)
    _enemy_home: Cell | None = None

    def deploy(self, soldiers: list[Piece], core: Piece) -> None:
        view = self.view
        if self._enemy_home is None:
            self._enemy_home = -core.position[0], -core.position[1]
        if enemy_core := self.nearest(core.position, (e for e in view.enemies if e.type == "CORE")):
            self._enemy_home = enemy_core.position
        is_done = view.scores.cores_destroyed and not beacon_carrier(self.view)
        for soldier in soldiers:
            self.navigator.go_to(soldier, view.beacon.position if is_done else self._enemy_home)


class RangerRush(VanguardRush):
    build_order = (W, R, W, R, W)
    reinforcements = (R,)


class WorkerHunter(VanguardRush):
    """Rushes with Rangers, and chases any Worker that it sees."""

    build_order = (W, R, W, W, W)
    reinforcements = (R,)

    def deploy(self, soldiers: list[Piece], core: Piece) -> None:
        super().deploy(soldiers, core)
        prey = [enemy for enemy in self.view.enemies if enemy.type == W]
        for soldier in soldiers:
            if worker := self.nearest(soldier.position, prey):
                self.navigator.go_to(soldier, worker.position)


class Turtle(VanguardRush):
    """Grows at home until it has ten soldiers, and then attacks with all of them."""

    build_order = (W, W, W, W, W, V, W, R)
    reinforcements = (V, R)
    _is_attacking = False

    def deploy(self, soldiers: list[Piece], core: Piece) -> None:
        army = len(self.view.vanguards + self.view.rangers)
        self._is_attacking = army >= (3 if self._is_attacking else 10)
        if self._is_attacking:
            super().deploy(soldiers, core)
        else:
            for soldier in soldiers:
                self.guard(soldier, core)


class ZoneCamper(StrategyBot):
    """Opens with two Vanguards, and keeps every soldier at the Beacon."""

    build_order = (W, V, V, W, W, W)
    reinforcements = (R, V)

    def deploy(self, soldiers: list[Piece], core: Piece) -> None:
        for soldier in soldiers:
            if carrier := beacon_carrier(self.view):
                self.guard(soldier, carrier)
            else:
                self.navigator.go_to(soldier, self.view.beacon.position)


class Hoarder(Champion):
    """Keeps the Beacon safe at home, and takes it to the zone once it has eight soldiers."""

    def score_in_zone(self, core: Piece) -> None:
        if len(self.view.vanguards + self.view.rangers) >= 8:
            super().score_in_zone(core)


SPARRING: Mapping[str, Callable[[str], Bot]] = {
    "runner": Runner,
    "Vanguard rush": VanguardRush,
    "Ranger rush": RangerRush,
    "Worker hunter": WorkerHunter,
    "turtle": Turtle,
    "zone camper": ZoneCamper,
    "hoarder": Hoarder,
}
