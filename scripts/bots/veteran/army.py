"""Where the soldiers and the Beacon go: defend the Core, hold the Beacon, or mass and attack."""

from statistics import median_high

from fogline.engine import Cell, Navigator, Piece, View
from fogline.engine.geometry.grid import ORIGIN, disc
from fogline.scripts.bots.tactics import beacon_carrier, nearest, zone_post
from fogline.scripts.bots.veteran.enemies import EnemyMemory, is_soldier, strength

_HOME_RADIUS = 7
_SIGHT_RADIUS = 6
_POST_RADIUS = 4
_LEAST_SQUAD = 2
_HOME_GUARDS = 3
"""An army no larger than this stays at the Core while the carrier scores alone."""
_ODDS_TO_ATTACK = 1.25
_ODDS_TO_WITHDRAW = 0.75
_LONGEST_LEAD = 2
"""How many cells a soldier may get ahead of the middle of its squad."""
_CHASE_TICKS = 30


class Army:
    def __init__(self, navigator: Navigator, enemies: EnemyMemory) -> None:
        self._navigator, self._enemies = navigator, enemies
        self._is_race_on = True
        """Whether the Beacon still lies unclaimed where the match began."""
        self._racer_id: str | None = None
        self._attack_began: int | None = None
        self._unsearched: list[Cell] = []
        """Where enemy Cores may have started."""

    def beacon_worker(self, view: View, core: Piece) -> Piece | None:
        """The Worker that carries the Beacon, or races for it at the start."""
        if self._racer_id is None and view.workers:
            self._racer_id = view.workers[0].id
            # A Vanguard is only a tick slower, and can fight for the Beacon.
            self._is_race_on = view.resources < view.price("VANGUARD")
            x, y = core.position
            self._unsearched = [(-x, -y), (-y, x), (y, -x)]
        if view.beacon.position != ORIGIN or view.beacon.status == "CARRIED":
            self._is_race_on = False
        wanted = self._racer_id if self._is_race_on else view.beacon.carrier_id
        return next((worker for worker in view.workers if worker.id == wanted), None)

    def deploy(self, view: View, core: Piece, worker: Piece | None) -> set[str]:
        """Set goals. Returns the ids of the soldiers that should not stop to fight."""
        self._unsearched = [cell for cell in self._unsearched if cell not in view.visible]
        carrier = beacon_carrier(view)
        army = [unit for unit in view.units if is_soldier(unit)]
        squad = [unit for unit in army if unit is not carrier]
        intruders = self._enemies.soldiers_near(view, core.position, _HOME_RADIUS)
        if carrier:
            self._attack_began = None
        if intruders or not self._is_attacking(view, army, carrier):
            self._defend(view, core, squad, carrier, intruders)
        else:
            self._attack(view, squad)
        if carrier:
            self._carry(view, core, carrier)
        elif worker:
            self._navigator.go_to(worker, view.beacon.position)
        elif view.beacon.status == "GROUND" and squad:
            self._navigator.go_to(nearest(view, squad, view.beacon.position), view.beacon.position)
        withdrawing = [unit for unit in army if self._is_outnumbered(view, core, unit, army)]
        if carrier in withdrawing and view.rules.returns_beacon(core.position):
            withdrawing.remove(carrier)
        for unit in withdrawing:
            self._navigator.go_to(unit, core.position)
        return {unit.id for unit in withdrawing}

    def _is_attacking(self, view: View, army: list[Piece], carrier: Piece | None) -> bool:
        """An attack needs better odds to begin than to go on, so that the army does not dither."""
        if carrier:
            return False
        own, theirs = strength(army), strength(self._enemies.soldiers())
        is_complete = bool(view.rules.upkeep(len(view.units) + 1))
        has_squad = len(army) >= _LEAST_SQUAD or not theirs
        if is_complete or (army and has_squad and own >= _ODDS_TO_ATTACK * theirs):
            self._attack_began = self._attack_began or view.tick
        elif own <= _ODDS_TO_WITHDRAW * theirs:
            self._attack_began = None
        return self._attack_began is not None

    def _attack(self, view: View, squad: list[Piece]) -> None:
        """Go for the Beacon. If its carrier keeps running, destroying its Core stops it too."""
        can_split = strength(squad) > 2 * strength(self._enemies.soldiers())
        if can_split and view.tick - (self._attack_began or view.tick) > _CHASE_TICKS:
            squad = sorted(squad, key=lambda unit: unit.id)
            raiders, squad = squad[: len(squad) // 2], squad[len(squad) // 2 :]
            if cores := self._enemies.cores or self._unsearched:
                self._march(view, raiders, cores[0])
                if any(unit.id in self._navigator.failures for unit in raiders):
                    self._unsearched = self._unsearched[1:]
            else:
                for unit in raiders:
                    self._navigator.explore(unit)
        self._march(view, squad, view.beacon.position)

    def _march(self, view: View, squad: list[Piece], target: Cell) -> None:
        """Those in front wait until enough of the others have caught up."""
        left = {unit.id: view.rules.grid.distance(unit.position, target) for unit in squad}
        middle = median_high(left.values()) if squad else 0
        for unit in squad:
            is_ahead = left[unit.id] < middle - _LONGEST_LEAD * view.rules.movement_points
            # It still steps now and then, or it could block for ever those that it waits for.
            if is_ahead and view.tick % 4:
                self._navigator.cancel(unit)
            else:
                self._navigator.go_to(unit, target)

    def _defend(
        self, view: View, core: Piece, squad: list[Piece], carrier: Piece | None, near: list[Piece]
    ) -> None:
        """Meet intruders, or wait in one group between the Core and the Beacon's post."""
        if carrier and not near:
            near = self._enemies.soldiers_near(view, carrier.position, _SIGHT_RADIUS)
        in_sight = [enemy for enemy in near if enemy in view.enemies]
        if in_sight:
            for unit in squad:
                self._navigator.go_to(unit, nearest(view, in_sight, core.position).position)
            return
        (x, y), middle = core.position, core.position
        if carrier and len(squad) > _HOME_GUARDS and view.rules.zone_radius is not None:
            middle = (x + carrier.position[0]) // 2, (y + carrier.position[1]) // 2
        posts = self._posts(view, core, middle)[: len(squad)]
        unplaced = []
        for unit in squad:
            if unit.position in posts:
                posts.remove(unit.position)
                self._navigator.cancel(unit)
            else:
                unplaced.append(unit)
        for unit in unplaced:
            self._navigator.go_to(unit, posts.pop(0) if posts else middle)

    def _posts(self, view: View, core: Piece, middle: Cell) -> list[Cell]:
        """Cells around `middle`, the nearest first, that leave room for the Workers."""
        knowledge, grid = self._navigator.knowledge, view.rules.grid
        cells = [
            cell
            for dx, dy in disc(grid, _POST_RADIUS)
            if knowledge.cost(cell := (middle[0] + dx, middle[1] + dy))
            and grid.distance(cell, core.position) > 1
            and cell not in knowledge.resources
        ]
        return sorted(cells, key=lambda c: (grid.distance(c, middle), grid.distance(c, ORIGIN)))

    def _carry(self, view: View, core: Piece, carrier: Piece) -> None:
        """Score in the zone while that is safe. Otherwise stay at home, if the Beacon may."""
        post = zone_post(self._navigator.knowledge, core.position)
        is_hunted = self._enemies.soldiers_near(view, carrier.position, _SIGHT_RADIUS)
        if post is None or (is_hunted and not view.rules.returns_beacon(core.position)):
            # The first posts face the centre, and are left to soldiers.
            post = next(reversed(self._posts(view, core, core.position)[:4]), core.position)
        self._navigator.go_to(carrier, post)

    def _is_outnumbered(self, view: View, core: Piece, unit: Piece, army: list[Piece]) -> bool:
        """At home there is nowhere to withdraw to."""
        distance = view.rules.grid.distance
        enemies = self._enemies.soldiers_near(view, unit.position, _SIGHT_RADIUS)
        if not enemies or distance(unit.position, core.position) <= _POST_RADIUS:
            return False
        friends = [u for u in army if distance(u.position, unit.position) <= _SIGHT_RADIUS]
        return strength(friends) < _ODDS_TO_WITHDRAW * strength(enemies)
