"""The game. Only the names in `__all__` are public; the submodules may change."""

from fogline.engine.events import Event
from fogline.engine.grid import Cell
from fogline.engine.ground import Ground
from fogline.engine.navigation.exploring import exploration_target
from fogline.engine.navigation.heading import head_for
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.navigator import Navigator
from fogline.engine.navigation.routes import Route, Step, route
from fogline.engine.navigation.search import Budget
from fogline.engine.pieces import Beacon, Migration, Order, Piece
from fogline.engine.plans import Action, Plan
from fogline.engine.standings import Standing
from fogline.engine.view import View

__all__ = [
    "Action",
    "Beacon",
    "Budget",
    "Cell",
    "Event",
    "Ground",
    "Knowledge",
    "Migration",
    "Navigator",
    "Order",
    "Piece",
    "Plan",
    "Route",
    "Standing",
    "Step",
    "View",
    "exploration_target",
    "head_for",
    "route",
]
