"""Why a player had no plan in a tick, and how a tick's record stores that."""

from collections.abc import Iterable, Mapping
from typing import Self

from msgspec import Struct

from fogline.engine.model.plan_validation import PlanRejected
from fogline.engine.text import printable

LONGEST_DETAIL = 300
_TIMING_ERRORS = ("TICK_MISMATCH", "COMMAND_WINDOW_CLOSED", "TICK_NOT_READY")

PackedMissed = list[tuple[str, str, list[int]]]
"""A reason, a detail, and the indexes of the players who share them, as thousands may."""


class MissedTick(Struct, frozen=True):
    """Why a player had no plan in a tick."""

    reason: str
    """`LATE`, `REJECTED`, `DISCONNECTED`, a forfeit's cause, or `UNKNOWN` if none was recorded."""
    detail: str = ""
    """The error, if there was one."""

    @classmethod
    def rejected(cls, rejection: PlanRejected) -> Self:
        return cls("LATE" if rejection.error in _TIMING_ERRORS else "REJECTED", str(rejection))


LATE = MissedTick("LATE")
DISCONNECTED = MissedTick("DISCONNECTED")
UNKNOWN = MissedTick("UNKNOWN")


def pack_missed(players: Iterable[str], missed: Mapping[str, MissedTick]) -> PackedMissed:
    """`players` are in the order of joining."""
    groups: dict[MissedTick, list[int]] = {}
    for number, name in enumerate(players):
        if name in missed:
            groups.setdefault(missed[name], []).append(number)
    return [(why.reason, _shortened(why.detail), numbers) for why, numbers in groups.items()]


def _shortened(detail: str) -> str:
    text = printable(detail[: LONGEST_DETAIL + 1])
    return text if len(text) <= LONGEST_DETAIL else f"{text[: LONGEST_DETAIL - 1]}…"
