"""Who forfeits a match, by staying away or by being slow. The time is an argument."""

from collections.abc import Collection, Iterable, Mapping

from msgspec.structs import replace

from fogline.protocol.server_messages import End
from fogline.server.match.roster import Registration
from fogline.server.match.settings import Settings

CHECK_SECONDS = 0.25
"""The longest that a match with forfeits should go without a call to `Forfeits.update`."""
_LONGEST_CHARGE_SECONDS = 1.0
"""A longer gap between two updates is a stall of the server, which no player pays for."""


class Forfeits:
    """Nothing here is stored: after a restart, every time bank is full again."""

    def __init__(self, settings: Settings) -> None:
        self.reasons: dict[str, str] = {}
        """By player: `NO_SHOW`, `LEFT` or `OUT_OF_TIME`."""
        self.excused: set[str] = set()
        """Those whom a restart or a lost node may have cut off, until they connect or plan."""
        self._settings = settings
        self._time_bank = settings.time_bank_seconds if settings.pacing == "lockstep" else None
        self._seconds_away: dict[str, float] = {}
        self._seconds_used: dict[str, float] = {}
        self._awaited: Collection[str] = ()
        self._updated_at = 0.0

    def update(
        self, now: float, away: Collection[str], awaited: Collection[str], in_lobby: bool
    ) -> None:
        """Charge the time since the last update, and note who is away or awaited from now on."""
        elapsed = min(now - self._updated_at, _LONGEST_CHARGE_SECONDS)
        for name in self._awaited:
            self._seconds_used[name] = self._seconds_used.get(name, 0) + elapsed
            if self._time_bank is not None and self._seconds_used[name] > self._time_bank:
                self.reasons[name] = "OUT_OF_TIME"
        before = self._seconds_away
        self._seconds_away = {n: before[n] + elapsed if n in before else 0 for n in away}
        self._awaited, self._updated_at = awaited, now
        longest = self._settings.absent_seconds
        if any(n in self.reasons or seconds > longest for n, seconds in self._seconds_away.items()):
            # All of them, or a failing network would make a winner of whoever it cut off last.
            self.add_absent(away, "NO_SHOW" if in_lobby else "LEFT")

    def add_absent(self, names: Iterable[str], reason: str) -> None:
        if self._settings.forfeits:
            self.reasons |= dict.fromkeys(names, reason)

    def add_increment(self, names: Iterable[str]) -> None:
        if self._time_bank is not None:
            used, increment = self._seconds_used, self._settings.time_increment_seconds or 0
            self._seconds_used = {name: used.get(name, 0) - increment for name in names}

    def applied_to(self, result: End, seats: Mapping[str, Registration]) -> End:
        """A forfeit that the server caused, by failing or with its own bot, is nobody's loss."""
        if not self.reasons or result.reason not in ("COMPLETED", "FORFEIT"):
            return result
        if any(name in self.excused or seats[name].bot for name in self.reasons):
            return replace(result, reason="INTERRUPTED")
        return replace(result, forfeits=self.reasons)
