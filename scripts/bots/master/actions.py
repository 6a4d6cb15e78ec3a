"""Each Unit in turn takes the step or the attack that is worth most, counted in hits."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from fogline.engine import Cell, Piece, Plan, View
from fogline.engine.dice import Dice
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.phases.combat import line_of_fire
from fogline.scripts.bots.master.symmetric_map import SymmetricMap
from fogline.scripts.bots.tactics import gives_way, work_in_place
from fogline.scripts.bots.veteran.enemies import is_soldier
from fogline.scripts.bots.veteran.prediction import Forecast

_WORTH = {"WORKER": 1.0, "VANGUARD": 1.0, "RANGER": 2.0, "CORE": 1.2}
"""Of one hit on such an object."""
_CARRIER_FACTOR = 2.0
_STEP_WORTH = 0.15
_PICKUP_WORTH = 1.0
_RETURN_COST = 10.0
_SCORING_WORTH = 0.6
_AIM_WORTH = 0.3
"""Of a target for the next tick, as a share of a hit now."""
_DODGE_RISK = 0.7
"""Enemies aim where a Unit stands more often than where it steps to."""
_NEARLY_DEAD_HP = 0.2
_OVERKILL_FACTOR = 0.2
_CROWDING_COST = 0.3
_ATTACK_FACTOR = 0.7
"""A hit dealt counts for less than a hit taken, which makes the army careful."""
_WORTH_NOISE = 0.02


class Actions:
    """The Units' actions of one tick."""

    def __init__(self, terrain: SymmetricMap, view: View, forecast: Forecast, dice: Dice) -> None:
        self._terrain, self._view, self._dice = terrain, view, dice
        self.plan = Plan()
        self.load = Counter(piece.position for piece in view.objects if piece.controlled)
        """Own objects per cell, after the steps planned so far."""
        self._hostile = {enemy.position for enemy in view.enemies}
        self._hp_left = {enemy.id: float(enemy.hp + enemy.shield) for enemy in view.enemies}
        self._targets: dict[Cell, list[tuple[float, Piece]]] = defaultdict(list)
        """The enemies that may end the tick on each cell, with their chances."""
        self._danger: dict[Cell, float] = defaultdict(float)
        self._lines_of_fire: set[Cell] = set()
        for enemy in view.enemies:
            for cell, chance in forecast[enemy.id].items():
                self._targets[cell].append((chance, enemy))
            reach = list(self._reach(enemy, enemy.position))
            for cell in reach:
                self._danger[cell] += 1 / max(1, sum(self.load[other] > 0 for other in reach))

    def choose(self, goals: dict[Piece, Cell], core: Piece) -> None:
        """Those in front choose first, so that the others know which cells come free."""
        left = {unit: self._terrain.walk(unit.position, goal) for unit, goal in goals.items()}
        for unit in sorted(goals, key=lambda unit: (unit.position != core.position, left[unit])):
            is_safe = not self._danger[unit.position] or is_soldier(unit)
            if self.plan.action_of(unit) or (
                is_safe and work_in_place(self._view, self.plan, unit)
            ):
                continue
            worth = {c: self._worth_of_cell(unit, c, goals[unit]) for c in self._options(unit)}
            gain, aim = max(
                ((self._worth_of_attack(unit, c), c) for c in self._reach(unit, unit.position)),
                default=(0.0, unit.position),
            )
            worth[unit.position] += _ATTACK_FACTOR * gain
            for cell in sorted(worth, key=worth.__getitem__, reverse=True):
                if cell == unit.position and gain:
                    self._attack(unit, aim)
                elif cell == unit.position:
                    self.plan.wait(unit)
                elif not self._try_step(unit, cell, goals):
                    continue
                break

    def _options(self, unit: Piece) -> list[Cell]:
        if gives_way(self._view, unit, self._dice):
            return [unit.position]
        exits = self._terrain.exits.get(unit.position, ())
        return [unit.position, *(cell for cell in exits if cell not in self._hostile)]

    def _reach(self, unit: Piece, start: Cell) -> Iterator[Cell]:
        """The cells that the Unit could hit from `start`."""
        rules, exits = self._view.rules, self._terrain.exits
        if unit.type == "VANGUARD":
            yield from exits.get(start, ())
        for dx, dy in rules.shot_directions if unit.type == "RANGER" else ():
            for distance in range(1, rules.shot_range + 1):
                cell = start[0] + dx * distance, start[1] + dy * distance
                has_friend = self.load[cell] if unit.controlled else cell in self._hostile
                if cell not in exits:
                    break
                yield cell
                if has_friend and cell != unit.position and rules.objects_block_shots:
                    break

    def _worth_of_hit(self, piece: Piece) -> float:
        is_carrier = piece.id == self._view.beacon.carrier_id
        return _WORTH[piece.type] * (_CARRIER_FACTOR if is_carrier else 1)

    def _worth_of_attack(self, unit: Piece, cell: Cell) -> float:
        """Fire is focused on the nearly dead, until they are as good as dead."""
        gains = []
        for chance, enemy in self._targets.get(cell, ()):
            hp_left = self._hp_left[enemy.id]
            focus = 1 + 1 / max(1, hp_left) if hp_left > _NEARLY_DEAD_HP else _OVERKILL_FACTOR
            gains.append(chance * focus * self._worth_of_hit(enemy))
        return sum(gains) if unit.type == "VANGUARD" else max(gains, default=0)

    def _worth_of_cell(self, unit: Piece, cell: Cell, goal: Cell) -> float:
        view, stays = self._view, cell == unit.position
        risk = self._danger[cell] * (1 if stays else _DODGE_RISK)
        worth = -_STEP_WORTH * self._terrain.walk(cell, goal) - risk * self._worth_of_hit(unit)
        if view.beacon.status == "GROUND" and cell == goal == view.beacon.position:
            worth += _PICKUP_WORTH
        if unit.id == view.beacon.carrier_id:
            worth += _SCORING_WORTH * view.rules.in_zone(cell)
            worth -= _RETURN_COST * view.rules.returns_beacon(cell)
        if is_soldier(unit) and view.enemies:
            attacks = (self._worth_of_attack(unit, c) for c in self._reach(unit, cell))
            worth += _AIM_WORTH * _ATTACK_FACTOR * max(attacks, default=0)
        is_on_core = view.core is not None and cell == view.core.position
        is_in_the_way = (is_on_core and not unit.cargo) or (risk and self.load[cell] > stays)
        is_in_the_way = is_in_the_way or cell in self._lines_of_fire
        noise = _WORTH_NOISE * self._dice.roll(100, unit.id, view.tick, *cell) / 100
        return worth - _CROWDING_COST * bool(is_in_the_way) + noise

    def _attack(self, unit: Piece, cell: Cell) -> None:
        chance, enemy = max(self._targets[cell], key=lambda t: t[0] * self._worth_of_hit(t[1]))
        self._hp_left[enemy.id] -= chance
        if unit.type == "RANGER":
            self.plan.shoot(unit, enemy, cell)
            self._lines_of_fire.update(line_of_fire(self._view.rules, unit.position, cell) or ())
        elif side := self._view.rules.grid.direction(unit.position, cell):
            self.plan.sweep(unit, side)

    def _try_step(self, unit: Piece, cell: Cell, goals: dict[Piece, Cell]) -> bool:
        """A full cell is entered by a swap with a friend that wants to come the other way."""
        if self.load[cell] >= CELL_CAPACITY:
            walk = self._terrain.walk
            waiting = (u for u in goals if u.position == cell and not self.plan.action_of(u))
            coming = (u for u in waiting if walk(unit.position, goals[u]) < walk(cell, goals[u]))
            if (friend := next(coming, None)) is None:
                return False
            self._step(friend, unit.position)
        self._step(unit, cell)
        return True

    def _step(self, unit: Piece, cell: Cell) -> None:
        direction = self._view.rules.grid.direction(unit.position, cell)
        assert direction
        self.plan.move(unit, direction)
        self.load[unit.position] -= 1
        self.load[cell] += 1
