"""The game. Only the names in `__all__` are public; the submodules may change."""

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event
from fogline.engine.model.pieces import Beacon, Migration, Order, Piece
from fogline.engine.model.plans import Action, Plan
from fogline.engine.model.standings import Standing
from fogline.engine.navigation.astar import Budget
from fogline.engine.navigation.exploration import exploration_target
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.long_routes import head_for
from fogline.engine.navigation.navigator import Navigator
from fogline.engine.navigation.routes import Route, Step, route
from fogline.engine.terrain.ground import Ground
from fogline.engine.views.player_view import View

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
