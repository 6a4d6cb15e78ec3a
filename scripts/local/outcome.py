"""How a local match ended: the one result that is printed, stored and rated."""

from collections.abc import Mapping
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from fogline.engine.model.standings import with_forfeits_last
from fogline.protocol import End
from fogline.scripts.local.reports import BotReport
from fogline.scripts.terminal.results import result_as_data


class MatchOutcome(Struct, frozen=True):
    result: End
    bots: dict[str, BotReport]
    """By player name, in the order of the seats."""

    @classmethod
    def of(cls, played: End, bots: Mapping[str, BotReport]) -> Self:
        """A bot that crashed, hung or never connected forfeits: it is last, whatever its score."""
        forfeits = [name for name, report in bots.items() if report.failure]
        standings = with_forfeits_last(played.standings, forfeits)
        return cls(replace(played, standings=standings), dict(bots))

    @property
    def forfeits(self) -> list[str]:
        return [name for name, report in self.bots.items() if report.failure]

    @property
    def is_void(self) -> bool:
        """Whether it says nothing of who is better: Fogline failed, or every bot did."""
        return self.result.reason == "ERROR" or len(self.forfeits) == len(self.bots)

    def places(self) -> list[int]:
        """Each seat's place. Equals share one."""
        ranks = {row.name: row.rank for row in self.result.standings}
        return [ranks.get(name, 1) for name in self.bots]

    def as_data(self) -> dict[str, object]:
        marks = {"forfeits": self.forfeits, "void": self.is_void}
        return result_as_data(self.result) | {"bots": self.bots} | marks
