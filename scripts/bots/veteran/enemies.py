"""What is remembered of enemies after they leave sight."""

from collections.abc import Iterable
from math import sqrt

from fogline.engine import Cell, Piece, View

_FORGET_TICKS = 100
_RECENT_TICKS = 6
_RANGER_WORTH = 2
"""A Ranger's reach makes it worth about this many Vanguards of equal HP."""


def is_soldier(piece: Piece) -> bool:
    return piece.type in ("VANGUARD", "RANGER")


def strength(pieces: Iterable[Piece]) -> float:
    """Compares forces. Two soldiers beat one of twice the HP, since they deal twice the damage."""
    return sum(
        sqrt(piece.hp * (_RANGER_WORTH if piece.type == "RANGER" else 1))
        for piece in pieces
        if is_soldier(piece)
    )


class EnemyMemory:
    def __init__(self) -> None:
        self.cores: list[Cell] = []
        """Where enemy Cores stood when last seen."""
        self._soldiers: dict[str, tuple[int, Piece]] = {}
        """By id, the tick of the last sighting and what was seen."""

    def update(self, view: View) -> None:
        dead = {e.target_id for e in view.events if e.event_type == "DESTRUCTION_PARTICIPATION"}
        if any(e.target_id in dead and e.reason_code == "CORE" for e in view.events):
            self._soldiers = {}  # A destroyed Core takes its Units with it.
        self.cores = [cell for cell in self.cores if cell not in view.visible]
        self.cores += [enemy.position for enemy in view.enemies if enemy.type == "CORE"]
        self._soldiers = {
            piece.id: (tick, piece)
            for tick, piece in self._soldiers.values()
            if piece.id not in dead and view.tick - tick < _FORGET_TICKS
        } | {enemy.id: (view.tick, enemy) for enemy in view.enemies if is_soldier(enemy)}

    def soldiers(self) -> list[Piece]:
        return [piece for _, piece in self._soldiers.values()]

    def soldiers_near(self, view: View, cell: Cell, radius: int) -> list[Piece]:
        """The enemy soldiers that were seen near the cell within the last few ticks."""
        return [
            piece
            for tick, piece in self._soldiers.values()
            if view.tick - tick <= _RECENT_TICKS
            and view.rules.grid.distance(piece.position, cell) <= radius
        ]
