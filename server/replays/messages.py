"""The messages that only a replay socket has."""

from msgspec import Struct

from fogline.engine.model.events import Event
from fogline.engine.model.pieces import Piece
from fogline.engine.model.plans import Plan
from fogline.engine.model.standings import Standing
from fogline.engine.views.spectator_view import News
from fogline.protocol.messages import Source, _Message


class Seek(_Message, tag="seek", forbid_unknown_fields=True):
    tick: int


class Timeline(_Message, tag="timeline"):
    first_tick: int
    last_tick: int
    reason: str


class Play(Struct):
    """One player's part in a tick."""

    name: str
    objects: list[Piece]
    """Its own, at the start of the tick."""
    sent: dict[Source, Plan]
    """Empty if it missed the tick."""
    events: list[Event]


class Plans(_Message, tag="plans"):
    tick: int
    players: list[Play]


class History(_Message, tag="history"):
    tick: int
    standings: list[Standing]
    news: list[News]
    """Since the `History` before."""
