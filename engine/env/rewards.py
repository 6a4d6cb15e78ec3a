"""What a tick was worth to a player."""

from collections.abc import Callable

from msgspec.structs import astuple

from fogline.engine.game import Game
from fogline.engine.views.player_view import View

Reward = Callable[[View, View, Game], float]
"""Takes a player's views before and after a tick, and the game after it."""


def score_reward(before: View, after: View, game: Game) -> float:
    """What the player's four scores gained in the tick, added up."""
    return float(sum(astuple(after.scores)) - sum(astuple(before.scores)))
