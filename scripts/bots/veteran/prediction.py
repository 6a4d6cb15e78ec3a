"""Where enemies will stand when attacks land, which is after everyone has moved."""

from collections import Counter, defaultdict

from fogline.engine import Cell, Knowledge, Piece
from fogline.engine.phases.combat import line_of_fire

Forecast = dict[str, dict[Cell, float]]
"""By enemy id, the chance that it ends this tick on each cell."""

_Situation = tuple[str, int, bool, bool]
"""An enemy's type, its distance, whether it could attack from there, and whether it moved."""

_FAR = 5
_MEMORY = 0.9
"""How much of an old observation is left after each new one."""


def can_hit(knowledge: Knowledge, attacker_type: str, start: Cell, end: Cell) -> bool:
    """Whether range and known terrain allow the attack. Objects in the way are not considered."""
    rules = knowledge.view.rules
    if attacker_type == "VANGUARD":
        return rules.grid.distance(start, end) == 1
    between = line_of_fire(rules, start, end) if attacker_type == "RANGER" else None
    return between is not None and knowledge.view.obstacles.isdisjoint(between)


class MovePredictor:
    """Counts how often enemies in each situation stay, walk on, close in or back off."""

    def __init__(self) -> None:
        self._counts: dict[_Situation, dict[str, float]] = {}
        self._last: dict[str, tuple[Cell, _Situation, dict[Cell, str]]] = {}

    def update(self, knowledge: Knowledge) -> Forecast:
        """Learn from the last tick's moves, and forecast this tick's."""
        view, last, forecast = knowledge.view, self._last, {}
        own = [piece.position for piece in view.objects if piece.controlled]
        self._last = {}
        for enemy in view.enemies:
            if enemy.type == "CORE":
                forecast[enemy.id] = {enemy.position: 1.0}
                continue
            came_from = enemy.position
            if enemy.id in last:
                came_from, situation, moves = last[enemy.id]
                self._learn(situation, moves.get(enemy.position, "elsewhere"))
            is_engaged = any(can_hit(knowledge, enemy.type, enemy.position, cell) for cell in own)
            gap = min(_FAR, *(view.rules.grid.distance(enemy.position, cell) for cell in own))
            situation = enemy.type, gap, is_engaged, came_from != enemy.position
            moves = _possible_moves(knowledge, enemy, came_from, own)
            self._last[enemy.id] = enemy.position, situation, moves
            forecast[enemy.id] = self._chances(situation, moves)
        return forecast

    def _counts_of(self, situation: _Situation) -> dict[str, float]:
        _, _, is_engaged, has_moved = situation
        first_guess = {"closer": 1.0, "on": 1.0} if has_moved and not is_engaged else {"stay": 2.0}
        return self._counts.setdefault(situation, defaultdict(lambda: 0.1, first_guess))

    def _learn(self, situation: _Situation, move: str) -> None:
        counts = self._counts_of(situation)
        for name in counts:
            counts[name] *= _MEMORY
        counts[move] += 1

    def _chances(self, situation: _Situation, moves: dict[Cell, str]) -> dict[Cell, float]:
        counts, cells_per_move = self._counts_of(situation), Counter(moves.values())
        total = sum(counts[move] for move in (*cells_per_move, "elsewhere"))
        return {cell: counts[move] / cells_per_move[move] / total for cell, move in moves.items()}


def _possible_moves(
    knowledge: Knowledge, enemy: Piece, came_from: Cell, own: list[Cell]
) -> dict[Cell, str]:
    """Each cell within the enemy's next step, and the kind of move that leads there."""
    grid, (x, y) = knowledge.view.rules.grid, enemy.position
    nearest = min(own, key=lambda cell: grid.distance(cell, enemy.position))
    moves = {enemy.position: "stay"}
    for cell in grid.neighbours(enemy.position):
        if cell in own or cell in knowledge.view.obstacles:
            continue
        is_closer = grid.distance(cell, nearest) < grid.distance(enemy.position, nearest)
        if cell == (2 * x - came_from[0], 2 * y - came_from[1]):
            moves[cell] = "on" if is_closer else "on and away"
        else:
            moves[cell] = "closer" if is_closer else "away"
    return moves
