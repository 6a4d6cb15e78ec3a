"""What a player is told about a tick."""

from typing import Any

from msgspec import Struct

from fogline.engine.geometry.grid import Cell


class Event(Struct, frozen=True, omit_defaults=True, gc=False):
    """One outcome, told to one player. Fields that do not apply are None."""

    tick: int
    event_type: str
    reason_code: str | None = None
    actor_id: str | None = None
    target_id: str | None = None
    position: Cell | None = None
    values: dict[str, Any] | None = None


def failure_of(event: Event) -> str | None:
    """Why an order failed or a shot missed, as a code. None for any other event."""
    if event.event_type.endswith(("_FAILED", "_MISSED")):
        return event.reason_code or event.event_type
    return None
