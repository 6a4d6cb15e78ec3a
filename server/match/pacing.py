"""When a tick's window closes. It is told the time, and never waits."""

from collections import Counter

from fogline.protocol.messages import Source
from fogline.server.match.settings import Settings

Slot = tuple[str, Source]
"""A player's name and one of its two sources of plans."""


class Pacer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.is_lockstep = settings.pacing == "lockstep"
        self._deadline: float | None = None
        self._is_sending = False
        self._sockets: Counter[Slot] = Counter()
        self._present_until: dict[Slot, float] = {}
        """Sources without a socket that still count as present."""
        self._final: set[Slot] = set()
        self._thinking: set[Slot] = set()
        """Connected sources without a final plan."""
        self._last_final_at = 0.0
        self._returning: set[Slot] = set()
        """Sources that a restart cut off, and that have until `_return_by` to come back."""
        self._return_by = 0.0

    def open(self, now: float) -> None:
        """Start the next window. A beat counts from the last deadline, so it cannot drift."""
        if self._deadline is None or self.is_lockstep:
            self.reopen(now)
        else:
            self._deadline += self._settings.tick_seconds
        self._is_sending = True
        self._final, self._thinking = set(), set(self._sockets)

    def sent(self, now: float) -> bool:
        """Everyone has the frame. Returns whether that took so long that the deadline moved."""
        assert self._deadline is not None
        earliest = now + self._settings.tick_seconds / 3
        overran = self._deadline < earliest
        self._deadline, self._is_sending = max(self._deadline, earliest), False
        return overran

    def reopen(self, now: float) -> None:
        """Give the open tick a whole window again, after a pause or a restart."""
        start = max(now, self._return_by) if self._returning else now
        self._deadline = start + self._settings.tick_seconds

    def lose_the_beat(self) -> None:
        """Let the next window count from its opening, after a pause between two windows."""
        self._deadline = None

    def await_return(self, slots: set[Slot], now: float) -> None:
        """After a restart, lockstep waits for these sources as if they had just left."""
        if self.is_lockstep:
            self._returning = slots - self._sockets.keys()
            self._return_by = now + self._settings.absent_seconds
            self._present_until |= dict.fromkeys(self._returning, self._return_by)
            self.reopen(now)

    def seconds_left(self, now: float) -> float:
        assert self._deadline is not None
        return max(self._deadline - now, self._settings.tick_seconds / 3 if self._is_sending else 0)

    def has_passed(self, now: float) -> bool:
        return self.seconds_left(now) <= 0

    def closes_at(self, now: float) -> float:
        """If nothing else happens. Ask again after any call, and whenever a timer fires."""
        assert self._deadline is not None
        if not self.is_lockstep or self._thinking:
            return self._deadline
        away = self._present_until = {s: t for s, t in self._present_until.items() if t > now}
        awaited = [until for slot, until in away.items() if slot not in self._final]
        ready_at = max(now, self._last_final_at + self._settings.grace_seconds, *awaited)
        somebody_is_present = self._sockets or any(until > ready_at for until in away.values())
        return min(self._deadline, ready_at) if somebody_is_present else self._deadline

    def connected(self, slot: Slot) -> None:
        self._sockets[slot] += 1
        self._present_until.pop(slot, None)
        self._returning.discard(slot)
        if slot not in self._final:
            self._thinking.add(slot)

    def disconnected(self, slot: Slot, now: float) -> None:
        self._sockets[slot] -= 1
        if not self._sockets[slot]:
            del self._sockets[slot]
            self._thinking.discard(slot)
            self._present_until[slot] = now + self._settings.absent_seconds

    def planned(self, slot: Slot, final: bool, now: float) -> None:
        if final:
            self._final.add(slot)
            self._thinking.discard(slot)
            self._last_final_at = max(self._last_final_at, now)
        else:
            self._final.discard(slot)
            if slot in self._sockets:
                self._thinking.add(slot)
