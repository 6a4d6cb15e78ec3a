"""Which object each row of an observation, a mask or an action stands for."""

from fogline.engine.model.pieces import Piece
from fogline.engine.views.player_view import View

DEFAULT_MAX_UNITS = 16


def filled_slots(view: View, max_units: int) -> list[tuple[int, Piece]]:
    """The Core is in slot 0, and the first `max_units` Units follow in id order."""
    units = list(enumerate(view.units[:max_units], 1))
    return [(0, view.core), *units] if view.core else units
