"""Attacks and single steps for the Units that have an enemy close by."""

from collections import Counter, defaultdict

from fogline.engine import Cell, Knowledge, Piece, Plan
from fogline.engine.dice import Dice
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.phases.combat import line_of_fire
from fogline.scripts.bots.tactics import gives_way
from fogline.scripts.bots.veteran.enemies import is_soldier
from fogline.scripts.bots.veteran.prediction import Forecast, can_hit

_LEAST_CHANCE = 0.3
"""An attack less likely than this to hit is not worth giving up a step for."""
_NEARLY_DEAD_HP = 0.3
"""An enemy expected to have no more left than this is hit only for want of another."""
_ENGAGE_STEPS = 5
_WORTH = {"RANGER": 3.0, "VANGUARD": 3.0, "WORKER": 1.0, "CORE": 2.0}
_CARRIER_WORTH = 1.0


class Combat:
    """The fighting of one tick."""

    def __init__(self, knowledge: Knowledge, forecast: Forecast, plan: Plan, dice: Dice) -> None:
        self._knowledge, self._forecast, self._plan, self._dice = knowledge, forecast, plan, dice
        self._view = view = knowledge.view
        self._threats = [enemy for enemy in view.enemies if is_soldier(enemy)]
        self._enemy_cells = {enemy.position for enemy in view.enemies}
        self._load = Counter(piece.position for piece in view.objects if piece.controlled)
        """Own objects per cell, after the steps planned so far."""
        self._damage: dict[str, float] = defaultdict(float)
        """By enemy id, the hits expected from the attacks planned so far."""

    def fight(self, withdrawing: set[str]) -> None:
        """The soldiers whose ids are in `withdrawing` keep to the goals that they were given."""
        view = self._view
        if not view.enemies:
            return
        free = [unit for unit in view.units if not self._plan.action_of(unit)]
        soldiers = [unit for unit in free if is_soldier(unit) and unit.id not in withdrawing]
        # Vanguards have fewer targets to choose from, so they choose first.
        soldiers.sort(key=lambda unit: unit.type != "VANGUARD")
        movers = [unit for unit in soldiers if not self._attack(unit)]
        steps = self._steps_to_targets() if movers else {}
        for unit in sorted(movers, key=lambda unit: steps.get(unit.position, 0)):
            if unit.position in steps:
                self._close_in(unit, steps)
        for unit in free:
            if unit.type == "WORKER" and self._danger(unit.position):
                self._step(unit, min(self._options(unit), key=self._danger))

    def _attack(self, unit: Piece) -> bool:
        """Focus fire: hit whoever is worth most per HP left, unless it is as good as dead."""
        attacks = [
            (chance * self._priority(enemy), chance, enemy, cell)
            for enemy in self._view.enemies
            for cell, chance in self._forecast[enemy.id].items()
            if chance >= _LEAST_CHANCE and self._is_clear(unit, enemy, cell)
        ]
        if not attacks:
            return False
        _, chance, enemy, cell = max(attacks, key=lambda attack: attack[0])
        self._damage[enemy.id] += chance
        if unit.type == "RANGER":
            self._plan.shoot(unit, enemy, cell)
        elif side := self._view.rules.grid.direction(unit.position, cell):
            self._plan.sweep(unit, side)
        return True

    def _priority(self, enemy: Piece) -> float:
        left = enemy.hp + enemy.shield - self._damage[enemy.id]
        worth = _WORTH[enemy.type] + _CARRIER_WORTH * (enemy.id == self._view.beacon.carrier_id)
        return worth / max(left, 1) if left > _NEARLY_DEAD_HP else worth / 100

    def _is_clear(self, unit: Piece, enemy: Piece, cell: Cell) -> bool:
        rules = self._view.rules
        if not can_hit(self._knowledge, unit.type, unit.position, cell):
            return False
        if unit.type != "RANGER" or not rules.objects_block_shots:
            return True
        return not any(
            self._load[between] or (between in self._enemy_cells and between != enemy.position)
            for between in line_of_fire(rules, unit.position, cell) or ()
        )

    def _steps_to_targets(self) -> dict[Cell, int]:
        """The walking distance to the nearest enemy worth a chase, for the cells close to one."""
        view = self._view
        # A Worker is as fast as its pursuer. The army's goals deal with one that has the Beacon.
        edge = [enemy.position for enemy in view.enemies if enemy.type != "WORKER"]
        steps = dict.fromkeys(edge, 0)
        for cell in edge:
            for near in view.rules.grid.neighbours(cell):
                if near not in steps and steps[cell] < _ENGAGE_STEPS and self._knowledge.cost(near):
                    steps[near] = steps[cell] + 1
                    edge.append(near)
        return steps

    def _close_in(self, unit: Piece, steps: dict[Cell, int]) -> None:
        """Step to where it can attack next tick, out of enemy fire if it can, and not stacked."""
        best_distance = self._view.rules.shot_range if unit.type == "RANGER" else 1

        def worth(cell: Cell) -> float:
            chance_of_target = max(
                sum(
                    chance
                    for at, chance in self._forecast[enemy.id].items()
                    if can_hit(self._knowledge, unit.type, cell, at)
                )
                for enemy in self._view.enemies
            )
            off_range = abs(steps.get(cell, _ENGAGE_STEPS + 1) - best_distance)
            stays = cell == unit.position
            is_stacked = self._load[cell] > stays
            return (
                1.5 * chance_of_target
                - off_range
                - 0.4 * self._danger(cell)
                - 0.8 * is_stacked
                - 0.3 * stays
            )

        self._step(unit, max(self._options(unit), key=worth))

    def _danger(self, cell: Cell) -> int:
        """How many enemies could hit the cell this tick."""
        return sum(can_hit(self._knowledge, e.type, e.position, cell) for e in self._threats)

    def _options(self, unit: Piece) -> list[Cell]:
        """Where it can end the tick, shuffled so that ties favour no direction."""
        view = self._view
        if gives_way(view, unit, self._dice):
            return [unit.position]
        cells = [
            cell
            for cell in view.rules.grid.neighbours(unit.position)
            if self._knowledge.cost(cell)
            and cell not in self._enemy_cells
            and not (unit.id == view.beacon.carrier_id and view.rules.returns_beacon(cell))
            and self._load[cell] < CELL_CAPACITY
            and not (view.core and cell == view.core.position)
        ]
        cells.append(unit.position)
        return sorted(cells, key=lambda cell: self._dice.roll(256, unit.id, view.tick, *cell))

    def _step(self, unit: Piece, cell: Cell) -> None:
        if direction := self._view.rules.grid.direction(unit.position, cell):
            self._plan.move(unit, direction)
            self._load[unit.position] -= 1
            self._load[cell] += 1
        else:
            self._plan.wait(unit)
