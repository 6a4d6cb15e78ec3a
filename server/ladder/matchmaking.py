"""Who plays whom next, and from which seat. It does no I/O, and the time is an argument."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from heapq import nsmallest
from math import inf
from typing import NamedTuple

from fogline.server.ratings import Skill, information

PATIENCE_SECONDS = 20
"""The longest that an entrant passes over free rivals, in the hope of a better one."""
RECENT_MATCHES = 20
"""How many of an entrant's last matches make a meeting a repeat."""
SETTLED_MATCHES = 50
HOUSE_MATCHES = 10
"""House bots play each other until each has this many, so that their ratings mean something."""
_GOOD_ENOUGH = 0.6
"""A rival who is worth this share of the best is taken at once."""
_REPEAT_PENALTY = 4
_RIVALS_WEIGHED = 24
_ABSENCES = ("NO_SHOW", "LEFT", "HUNG")
"""The forfeits that keep a rival waiting."""
_BACK_OFF_SECONDS = 0, 5, 20, 80, 320
"""How long an entrant waits for a match, by its absences in a row."""
_WAIT_FOR_UNPROVEN_SECONDS, _WAIT_AFTER_ABSENCE_SECONDS = 1, 10
_RECENT_ABSENCE_SECONDS = 60


class Candidate(NamedTuple):
    """An entrant that is online."""

    skill: Skill
    matches: int
    is_house: bool
    waiting_since: float | None
    """None while it plays, or has not asked for a match."""
    is_expected: bool = True
    """Whether others may wait for it: it is in a match that has started."""
    is_settled: bool = False
    """Its version has had `SETTLED_MATCHES`, so it keeps to the ladder's pace."""


class Matchmaker:
    """An entrant is *unproven* until it has played a match, and again after an absence from one.

    The unproven play each other where they can, so that no-shows hold up nobody who plays.
    """

    def __init__(self, seats: int, matches_per_hour: float | None = None) -> None:
        self._seats = seats
        self._rest_seconds = 3600 / matches_per_hour if matches_per_hour else 0
        self._due_at = defaultdict[str, float](lambda: -inf)
        """Each match adds one rest, so an entrant that is called early makes up for it."""
        self._recent: defaultdict[str, deque[Sequence[str]]] = defaultdict(
            partial(deque, maxlen=RECENT_MATCHES)
        )
        """Each entrant's last matches, newest first."""
        self._seats_taken: defaultdict[str, Counter[int]] = defaultdict(Counter)
        self._absences = Counter[str]()
        self._last_absence_at = -inf

    def note_match(self, seating: Sequence[str], now: float = -inf) -> None:
        rest = self._rest_seconds
        for seat, name in enumerate(seating):
            self._due_at[name] = min(max(self._due_at[name], now) + rest, now + 2 * rest)
            self._recent[name].appendleft(seating)
            self._seats_taken[name][seat] += 1

    def note_forfeits(self, causes: Mapping[str, str | None], now: float) -> None:
        """For every seat of a finished match: why it forfeited, or None."""
        for name, cause in causes.items():
            if cause in _ABSENCES:
                self._absences[name] += 1
                self._last_absence_at = now
            else:
                del self._absences[name]

    def is_unproven(self, name: str, candidate: Candidate) -> bool:
        return not candidate.is_house and (name in self._absences or not candidate.matches)

    def next_matches(
        self, online: Mapping[str, Candidate], now: float, room_for_unproven: int | None = None
    ) -> Iterator[list[str]]:
        """The most urgent first, each in the order of its seats. Take as many as there is room for.

        Newcomers choose their rivals first, and then whoever has waited longest, so nobody starves.
        `room_for_unproven` bounds the matches that have no proven entrant.
        """
        waiting = {n: c.waiting_since for n, c in online.items() if c.waiting_since is not None}
        unproven = {name for name in online if self.is_unproven(name, online[name])}
        groups, rest = self._group_unproven(unproven, waiting, online, now)
        yield from map(self._seated, groups[:room_for_unproven])
        waiting = {name: at for name, at in waiting.items() if name not in unproven or name in rest}
        expected = [n for n, c in online.items() if c.is_expected and n not in self._absences]
        has_entrants = not all(candidate.is_house for candidate in online.values())

        # Only an entrant whose rating is uncertain may call on those who are a match ahead.
        too_early = {
            name
            for name, candidate in online.items()
            if candidate.is_settled and self._due_at[name] > now + self._rest_seconds
        }

        def may_choose(name: str) -> bool:
            candidate = online[name]
            if candidate.is_settled and self._due_at[name] > now:
                return False
            return not (candidate.is_house and (has_entrants or candidate.matches >= HOUSE_MATCHES))

        def urgency(name: str) -> tuple[bool, float]:
            return bool(online[name].matches or self._recent[name]), waiting[name]

        for name in sorted(filter(may_choose, waiting), key=urgency):
            resting = too_early if online[name].is_settled else ()
            ready = [rival for rival in waiting if rival not in resting]
            if name not in waiting or len(ready) < self._seats:
                continue
            busy = (rival for rival in expected if rival not in waiting and rival not in resting)
            rivals = *_nearest(name, ready, online), *_nearest(name, busy, online)
            worth = self._worth_of_rivals(name, rivals, online)
            best = sorted(worth, key=worth.__getitem__, reverse=True)
            free = [rival for rival in best if rival in waiting][: self._seats - 1]
            # Without some patience, two who have just met would meet again: they are free together.
            patience = max(0, 1 - (now - waiting[name]) / PATIENCE_SECONDS)
            if worth[free[-1]] >= _GOOD_ENOUGH * patience * worth[best[self._seats - 2]]:
                for player in (name, *free):
                    del waiting[player]
                yield self._seated([name, *free])

    def _group_unproven(
        self,
        unproven: set[str],
        waiting: Mapping[str, float],
        online: Mapping[str, Candidate],
        now: float,
    ) -> tuple[list[list[str]], list[str]]:
        """Their matches with each other, and those left over who may meet the proven now."""

        def back_off(name: str) -> float:
            return _BACK_OFF_SECONDS[min(self._absences[name], len(_BACK_OFF_SECONDS) - 1)]

        due = [n for n in waiting if n in unproven and now - waiting[n] >= back_off(n)]
        due.sort(key=lambda name: (self._absences[name], waiting[name]))
        grouped = len(due) - len(due) % self._seats
        groups = [due[start : start + self._seats] for start in range(0, grouped, self._seats)]
        if all(name in unproven or candidate.is_house for name, candidate in online.items()):
            return groups, due[grouped:]
        # No-shows come in crowds, so the first of them waits a moment for the next.
        is_recent = now < self._last_absence_at + _RECENT_ABSENCE_SECONDS
        least = _WAIT_AFTER_ABSENCE_SECONDS if is_recent else _WAIT_FOR_UNPROVEN_SECONDS
        return groups, [n for n in due[grouped:] if now - waiting[n] >= max(least, 2 * back_off(n))]

    def _worth_of_rivals(
        self, name: str, rivals: Iterable[str], online: Mapping[str, Candidate]
    ) -> dict[str, float]:
        """How informative a match against each rival would be, discounted for recent meetings."""
        repeats = defaultdict[str, float](float)
        for age, seating in enumerate(self._recent[name], 1):
            for rival in seating:
                repeats[rival] += _REPEAT_PENALTY / age
        return {
            rival: information(online[name].skill, online[rival].skill) / (1 + repeats[rival])
            for rival in rivals
        }

    def _seated(self, group: Iterable[str]) -> list[str]:
        """Each seat goes to the player who has had least of it, for its number of matches."""
        unseated, seating = list(group), []
        for seat in range(self._seats):
            surplus = {
                name: self._seats * self._seats_taken[name][seat] - self._seats_taken[name].total()
                for name in unseated
            }
            seating.append(min(unseated, key=surplus.__getitem__))
            unseated.remove(seating[-1])
        return seating


def _nearest(name: str, among: Iterable[str], online: Mapping[str, Candidate]) -> list[str]:
    """The rivals whose ratings may be closest. Weighing every rival would delay live ticks."""
    rating = online[name].skill.rating

    def distance(rival: str) -> float:
        skill = online[rival].skill
        return abs(skill.rating - rating) - 2 * skill.uncertainty

    return nsmallest(_RIVALS_WEIGHED, (rival for rival in among if rival != name), key=distance)
