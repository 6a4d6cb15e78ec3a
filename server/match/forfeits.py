"""Who forfeits a match, and each player's time bank. The time is an argument."""

from collections.abc import Collection, Iterable, Mapping
from math import inf

from fogline.server.match.missed_ticks import MissedTick
from fogline.server.match.pacing import Pacer
from fogline.server.match.result import CAUSES
from fogline.server.match.roster import Roster
from fogline.server.match.settings import Settings

CHECK_SECONDS = 0.25
"""The longest that a match with forfeits should go without a call to `Forfeits.update`."""
HUNG_AFTER_DEADLINES = 3
_LONGEST_CHARGE_SECONDS = 1.0
"""A longer gap between two updates is a stall of the server, which no player pays for."""


class Forfeits:
    def __init__(self, settings: Settings, roster: Roster, pacer: Pacer) -> None:
        self.players: dict[str, MissedTick] = {}
        """Those who have forfeited. Each `reason` is one of `CAUSES`."""
        self.excused: dict[str, Collection[str]] = {}
        """By player, the causes for which a restart, a restore or a lost node may be to blame."""
        self.is_interrupted = False
        """The server is to blame for a forfeit: the player was excused, or the server's own bot."""
        self._settings, self._seats, self._pacer = settings, roster.registrations, pacer
        self._full_bank = settings.time_bank_seconds if pacer.is_lockstep else None
        self._banks: dict[str, float] = {}
        """In seconds. Empty in a match without time banks."""
        self._seconds_away: dict[str, float] = {}
        self._deadlines_missed: dict[str, int] = {}
        self._awaited: Collection[str] = ()
        self._updated_at = 0.0

    @property
    def is_decided(self) -> bool:
        """Whether forfeits have left fewer than two players."""
        return bool(self.players) and len(self._seats) - len(self.players) < 2

    def add(self, name: str, why: MissedTick) -> None:
        if name in self.players:
            return
        if why.reason in self.excused.get(name, ()) or self._seats[name].is_servers_fault(
            why.reason
        ):
            self.is_interrupted = True
        else:
            self.players[name] = why
            self._pacer.stop_waiting_for(name)

    def remove_seat(self, name: str) -> None:
        self.players.pop(name, None)
        self._pacer.wait_again_for(name)

    def update(
        self, now: float, away: Collection[str], awaited: Collection[str], in_lobby: bool
    ) -> None:
        """Charge the time since the last update, and note who is away or awaited from now on."""
        elapsed = min(now - self._updated_at, _LONGEST_CHARGE_SECONDS)
        before = self._seconds_away
        self._seconds_away = {n: before[n] + elapsed if n in before else 0 for n in away}
        for name in filter(self._banks.__contains__, self._awaited):
            self._banks[name] -= elapsed
            if self._banks[name] < 0 and name in self._seconds_away:
                self._seconds_away[name] = inf
            elif self._banks[name] < 0:
                self.add(name, MissedTick("OUT_OF_TIME"))
        self._awaited, self._updated_at = awaited, now
        longest = self._settings.absent_seconds
        if gone := [name for name, seconds in self._seconds_away.items() if seconds > longest]:
            why = MissedTick("NO_SHOW" if in_lobby else "LEFT")
            for name in gone:
                self.add(name, why)
            # If that ends the match, everyone who is away forfeits. Otherwise, in a network
            # outage, the last player to drop would win.
            for name in away if self.is_decided else ():
                self.add(name, why)

    def count_deadline(self, silent: Iterable[str]) -> None:
        """`silent` are the players who were connected, but had no plan when the window closed."""
        self._deadlines_missed = {name: self._deadlines_missed.get(name, 0) + 1 for name in silent}
        for name, count in self._deadlines_missed.items():
            if count >= HUNG_AFTER_DEADLINES:
                self.add(name, MissedTick("HUNG"))

    def add_increment(self) -> None:
        """Call this when a tick opens."""
        if (full := self._full_bank) is not None:
            increment = self._settings.time_increment_seconds or 0
            self._banks = {name: self._banks.get(name, full) + increment for name in self._seats}

    def bank_seconds(self, name: str, now: float) -> float:
        """Infinite in a match without time banks."""
        uncharged = now - self._updated_at if name in self._awaited else 0
        return max(0, self._banks.get(name, inf) - uncharged)

    def pack_banks(self, players: Iterable[str]) -> list[int]:
        """In milliseconds, for a tick's record."""
        if (full := self._full_bank) is None:
            return []
        return [round(1000 * self._banks.get(name, full)) for name in players]

    def restore(
        self, players: Iterable[str], banks_ms: list[int], missed: Mapping[str, MissedTick]
    ) -> None:
        """After a restart, from the record of the last tick."""
        self._banks = {name: ms / 1000 for name, ms in zip(players, banks_ms, strict=False)}
        for name, why in missed.items():
            if why.reason in CAUSES and (self._settings.forfeits or why.reason == "OUT_OF_TIME"):
                self.add(name, why)
