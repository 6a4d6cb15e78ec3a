"""The game. Only the names in `__all__` are public; the submodules may change."""

from fogline.engine.game import Game
from fogline.engine.geometry.chunks import ChunkKey
from fogline.engine.geometry.grid import Cell, Grid
from fogline.engine.model.events import Event
from fogline.engine.model.pieces import Beacon, Migration, Order, Piece
from fogline.engine.model.plan_validation import PlanRejected
from fogline.engine.model.plans import Action, Plan
from fogline.engine.model.rules import Kind, Pricing, Rules, Storage
from fogline.engine.model.standings import Scores, Standing
from fogline.engine.navigation.astar import Budget, CanEnter
from fogline.engine.navigation.exploration import exploration_target
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.long_routes import head_for
from fogline.engine.navigation.navigator import Navigator
from fogline.engine.navigation.routes import Reason, Route, Step, route
from fogline.engine.terrain.ground import Ground
from fogline.engine.terrain.terrain import BoundedMap, Density, EndlessMap
from fogline.engine.terrain.walled_map import WalledMap
from fogline.engine.views.player_view import View

__all__ = [
    "Action",
    "Beacon",
    "BoundedMap",
    "Budget",
    "CanEnter",
    "Cell",
    "ChunkKey",
    "Density",
    "EndlessMap",
    "Event",
    "Game",
    "Grid",
    "Ground",
    "Kind",
    "Knowledge",
    "Migration",
    "Navigator",
    "Order",
    "Piece",
    "Plan",
    "PlanRejected",
    "Pricing",
    "Reason",
    "Route",
    "Rules",
    "Scores",
    "Standing",
    "Step",
    "Storage",
    "View",
    "WalledMap",
    "exploration_target",
    "head_for",
    "route",
]
