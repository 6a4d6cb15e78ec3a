"""The game. Only the names in `__all__` are public; the submodules may change."""

from fogline.engine.events import Event
from fogline.engine.grid import Cell
from fogline.engine.pieces import Beacon, Migration, Piece
from fogline.engine.plans import Action, Plan
from fogline.engine.standings import Standing
from fogline.engine.view import View

__all__ = [
    "Action",
    "Beacon",
    "Cell",
    "Event",
    "Migration",
    "Piece",
    "Plan",
    "Standing",
    "View",
]
