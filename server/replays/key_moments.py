"""What is worth finding in a match: Beacon changes, lost Cores, failed orders and missed ticks."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event, failure_of

Kind = Literal["BEACON", "CORE_LOST", "FAILURE", "MISSED"]

_KINDS: dict[str, Kind] = {
    "BEACON_PICKED_UP": "BEACON",
    "BEACON_DROPPED": "BEACON",
    "BEACON_RETURNED": "BEACON",
    "BEACON_DROPPED_ON_DEATH": "BEACON",
    "CORE_DESTROYED": "CORE_LOST",
}


class KeyMoment(Struct, array_like=True):
    tick: int
    kind: Kind
    player: str
    cause: str
    """The reason for a failure or a missed tick, and otherwise the event's type."""
    count: int
    """How many of the player's events in the tick had this cause, or the ticks missed in a row."""
    position: Cell | None
    """Of the first of the events, or of the Core at the first missed tick."""


def key_moments(player: str, events: Iterable[Event]) -> list[KeyMoment]:
    """The moments among a player's events, such as `View.events`: one for each tick and cause."""
    found: dict[tuple[int, str], KeyMoment] = {}
    for event in events:
        failure = failure_of(event)
        cause = failure or event.event_type
        kind: Kind | None = "FAILURE" if failure else _KINDS.get(cause)
        if kind:
            first = KeyMoment(event.tick, kind, player, cause, 0, event.position)
            found.setdefault((event.tick, cause), first).count += 1
    return list(found.values())
