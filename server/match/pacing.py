"""When a tick's window for plans closes. The time is an argument, and nothing here waits."""

from collections import Counter
from math import ceil

from fogline.protocol.client_messages import SOURCES, Source
from fogline.server.match.settings import Settings

Slot = tuple[str, Source]
"""A player's name and one of its two sources of plans. A slot holds one plan per tick."""

_LONGEST_STEP_SECONDS, _FEWEST_STEPS_PER_TICK = 0.1, 10


class Pacer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.is_lockstep = settings.pacing == "lockstep"
        self.shortest_window_seconds = settings.tick_seconds / 3
        steps = max(_FEWEST_STEPS_PER_TICK, ceil(settings.tick_seconds / _LONGEST_STEP_SECONDS))
        self._step_seconds = settings.tick_seconds / steps
        """Fixed deadlines are multiples of this, so that many matches lock at the same moment.

        They then share a commit, and run the same code in a row while the CPU has it cached.
        """
        self._deadline: float | None = None
        self._sockets: Counter[Slot] = Counter()
        self._present_until: dict[Slot, float] = {}
        """Slots that have lost their socket, and until when lockstep still waits for each."""
        self._final: set[Slot] = set()
        self._awaited: set[Slot] = set()
        """Connected slots without a final plan."""
        self._forfeited: set[Slot] = set()
        """These count as having a final plan in every tick."""
        self._last_final_at = 0.0
        self._returning: set[Slot] = set()
        """Slots that a restart disconnected. They have until `_return_by` to reconnect."""
        self._return_by = 0.0

    @property
    def deadline(self) -> float:
        """Of the open tick."""
        assert self._deadline is not None
        return self._deadline

    def open(self, now: float) -> None:
        """Start the next window. A fixed period counts from the last deadline, to avoid drift."""
        if self._deadline is None or self.is_lockstep:
            self.restart_window(now)
        else:
            due, step = self._deadline + self._settings.tick_seconds, self._step_seconds
            self._deadline = round(due / step) * step
        self._final, self._awaited = set(self._forfeited), self._sockets.keys() - self._forfeited

    def ensure_shortest_window(self, now: float) -> bool:
        """Leave players some time after a slow tick. Returns whether the deadline moved."""
        earliest = now + self.shortest_window_seconds
        overran = self.deadline < earliest
        self._deadline = max(self.deadline, earliest)
        return overran

    def restart_window(self, now: float) -> None:
        """Give the open tick a whole window again, after a pause or a restart."""
        start = max(now, self._return_by) if self._returning else now
        self._deadline = start + self._settings.tick_seconds

    def forget_deadline(self) -> None:
        """Let the next window count from its opening, after a pause between two windows."""
        self._deadline = None

    def await_return(self, slots: set[Slot], now: float) -> None:
        """After a restart, lockstep waits for these slots as if they had just disconnected."""
        if self.is_lockstep:
            self._returning = slots - self._sockets.keys() - self._forfeited
            self._return_by = now + self._settings.absent_seconds
            self._present_until |= dict.fromkeys(self._returning, self._return_by)
            self.restart_window(now)

    def promised_deadline(self, now: float) -> float:
        """What players are told: `deadline` moves closer once all returning slots are back."""
        whole_window = now + self._settings.tick_seconds
        return min(self.deadline, whole_window) if self._returning else self.deadline

    def closes_at(self, now: float) -> float:
        """When the window closes if nothing else happens. Ask again after every change."""
        if not self.is_lockstep or self._awaited:
            return self.deadline
        away = self._present_until = {s: t for s, t in self._present_until.items() if t > now}
        waits = [until for slot, until in away.items() if slot not in self._final]
        ready_at = max(now, self._last_final_at + self._settings.grace_seconds, *waits)
        # With nobody present, lockstep would race through the ticks.
        somebody_is_present = self._sockets or any(until > ready_at for until in away.values())
        return min(self.deadline, ready_at) if somebody_is_present else self.deadline

    def awaited_players(self, now: float) -> set[str]:
        """Those without whose final plan lockstep will not close the window early."""
        away = {slot for slot, until in self._present_until.items() if until > now}
        return {name for name, _ in self._awaited | (away - self._final)}

    def stop_waiting_for(self, name: str) -> None:
        slots = {(name, source) for source in SOURCES}
        self._forfeited |= slots
        self._final |= slots
        self._awaited -= slots

    def wait_again_for(self, name: str) -> None:
        self._forfeited -= {(name, source) for source in SOURCES}

    def connected(self, slot: Slot, now: float) -> None:
        self._sockets[slot] += 1
        self._present_until.pop(slot, None)
        if self._returning == {slot} and self._deadline is not None:
            self._deadline = self.promised_deadline(now)
        self._returning.discard(slot)
        if slot not in self._final:
            self._awaited.add(slot)

    def disconnected(self, slot: Slot, now: float) -> None:
        self._sockets[slot] -= 1
        if not self._sockets[slot]:
            del self._sockets[slot]
            self._awaited.discard(slot)
            self._present_until[slot] = now + self._settings.absent_seconds

    def planned(self, slot: Slot, final: bool, now: float) -> None:
        if final:
            self._final.add(slot)
            self._awaited.discard(slot)
            self._last_final_at = max(self._last_final_at, now)
        else:
            self._final.discard(slot)
            if slot in self._sockets:
                self._awaited.add(slot)
