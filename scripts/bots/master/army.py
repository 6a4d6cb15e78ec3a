"""Where the soldiers go: after raiders, to the Beacon, to a rally point, or round the flank."""

from fogline.engine import Cell, Piece, View
from fogline.engine.geometry.grid import ORIGIN, SQUARE
from fogline.scripts.bots.master.symmetric_map import SymmetricMap
from fogline.scripts.bots.tactics import beacon_carrier, nearest
from fogline.scripts.bots.veteran.enemies import EnemyMemory, is_soldier, strength

_RECALL_RADIUS = 12
"""Soldiers this near to their Core leave the Beacon to meet raiders."""
_GUARD_RADIUS = 5
_RALLY_STEPS = 8
"""From the centre: out of the reach of an army in the zone."""
_ODDS_TO_ATTACK = 2.0
_ODDS_TO_WITHDRAW = 1.0
_LEAST_FLANKERS = 2


class Army:
    def __init__(self, terrain: SymmetricMap, enemies: EnemyMemory, start: Cell) -> None:
        self._terrain, self._enemies = terrain, enemies
        self._opposite_start = -start[0], -start[1]
        self._is_massing = False
        self._flanker_ids: set[str] = set()

    def goals(self, view: View, core: Piece, raiders: list[Piece]) -> dict[Piece, Cell]:
        terrain, carrier, beacon = self._terrain, beacon_carrier(view), view.beacon.position
        army = [unit for unit in view.units if is_soldier(unit)]
        front = [unit for unit in army if terrain.walk(unit.position, ORIGIN) <= _RALLY_STEPS + 2]
        # An attack needs better odds to begin than to go on, so that the army does not dither.
        odds = _ODDS_TO_ATTACK if self._is_massing else _ODDS_TO_WITHDRAW
        is_weak = strength(front) < odds * strength(self._enemies.soldiers())
        self._is_massing = is_weak and not carrier and not view.rules.upkeep(len(view.units) + 1)
        from_home, is_free = terrain.steps_to(core.position), view.beacon.status == "GROUND"
        rally = next((c for c in from_home if terrain.walk(c, ORIGIN) <= _RALLY_STEPS), ORIGIN)
        rivals = [e for e in view.enemies if SQUARE.distance(e.position, beacon) <= _GUARD_RADIUS]
        goals = self._flank(view, front)
        for unit in (unit for unit in army if unit not in goals):
            if raiders and SQUARE.distance(unit.position, core.position) <= _RECALL_RADIUS:
                goals[unit] = nearest(view, raiders, unit.position).position
            elif self._is_massing:
                goals[unit] = rally
            elif is_free and unit is nearest(view, army, beacon):
                goals[unit] = beacon
            elif rivals and (carrier or is_free):
                goals[unit] = nearest(view, rivals, unit.position).position
            else:
                goals[unit] = ORIGIN if carrier else beacon
        if carrier:
            # One cell inside the zone's edge, so that it can dodge and still score.
            posts = (c for c in from_home if all(map(view.rules.in_zone, SQUARE.neighbours(c))))
            goals[carrier] = next((c for c in posts if c != core.position), ORIGIN)
        return goals

    def _flank(self, view: View, front: list[Piece]) -> dict[Piece, Cell]:
        """A squad too weak for the zone walks round it, to the Core whose army is away."""
        target = next(iter(self._enemies.cores), self._opposite_start)
        squad = [unit for unit in view.units if unit.id in self._flanker_ids]
        is_gone = target in view.visible and not self._enemies.cores
        if is_gone or beacon_carrier(view) or not self._enemies.soldiers():
            squad = []
        elif self._is_massing and not squad and len(front) >= _LEAST_FLANKERS:
            squad = front
        goals = {}
        for unit in squad:
            steps = self._terrain.steps_to(target, keep_out=_RALLY_STEPS)
            if self._terrain.walk(unit.position, target) <= _GUARD_RADIUS:
                goals[unit] = target
            elif exits := [cell for cell in self._terrain.exits[unit.position] if cell in steps]:
                goals[unit] = min(exits, key=steps.__getitem__)
        self._flanker_ids = {unit.id for unit in goals}
        return goals
