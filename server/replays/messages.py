"""The messages that the server sends only on a replay socket."""

from msgspec import Struct

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event
from fogline.engine.model.notes import Note
from fogline.engine.model.pieces import Piece
from fogline.engine.model.plans import Plan
from fogline.engine.model.standings import Standing
from fogline.engine.views.spectator_view import News
from fogline.protocol.client_messages import Source
from fogline.protocol.codec import Message
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.replays.key_moments import KeyMoment


class Timeline(Message, tag="timeline"):
    first_tick: int
    last_tick: int
    reason: str
    checksum: str | None
    standings: list[Standing]
    forfeits: dict[str, str]
    void: bool
    void_cause: str | None = None


class PlayerTick(Struct, omit_defaults=True):
    """One player's part in a tick."""

    name: str
    objects: list[Piece]
    """Its own, at the start of the tick."""
    sent: dict[Source, Plan]
    """Empty if it missed the tick."""
    events: list[Event]
    missed: MissedTick | None
    notes: list[Note] = []
    log: list[str] = []


class TickPlans(Message, tag="plans"):
    tick: int
    players: list[PlayerTick]


class ScoreSample(Message, tag="history"):
    tick: int
    standings: list[Standing]
    news: list[News]
    """Since the sample before."""
    moments: list[KeyMoment]
    """Since the sample before."""
    is_last: bool


class SeenGround(Message, tag="seen"):
    """The cells that a player saw for the first time at the start of a tick."""

    player: str
    tick: int
    passable: list[Cell]
    obstacles: list[Cell]
