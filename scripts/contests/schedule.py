"""Who plays whom in a tournament, and on which map. No result changes it."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from fogline.scripts.contests.series import Pairing, Seeds

Group = frozenset[str]
Meeting = tuple[str, Group]
"""A seed, and the bots that play its map once in each rotation of their seats."""

_MOST_DRAWS, _MOST_GROUPS_DRAWN = 50, 20_000


@dataclass(frozen=True)
class Schedule:
    """The order of `names` changes only the order of the matches."""

    names: Sequence[str]
    seats: int
    seeds: Seeds
    maps: int
    most_matches: int | None

    @property
    def size(self) -> int:
        """How many matches there will be."""
        cap = self.most_matches
        return self._full_size if cap is None else min(self._full_size, cap - cap % self.seats)

    @property
    def _full_size(self) -> int:
        return math.comb(len(self.names), self.seats) * self.seats * self.maps

    def completing(self, earlier: Sequence[Pairing]) -> list[Pairing]:
        """The matches to add to those that are planned. No group plays a map twice."""
        met = {(pairing.seed, Group(pairing.seats)) for pairing in earlier}
        seeds = [self.seeds.of_map(number + 1) for number in range(self.maps)]
        meetings: Iterable[Meeting]
        if self.size == self._full_size:
            every = ((s, Group(g)) for s in seeds for g in combinations(self.names, self.seats))
            meetings = (meeting for meeting in every if meeting not in met)
        else:
            meetings = _on_maps(self._balanced_groups([group for _, group in met]), met, seeds)
        seatings = ((seed, seats) for seed, group in meetings for seats in self._rotations(group))
        first = max((pairing.number for pairing in earlier), default=0) + 1
        return [Pairing(number, *seating) for number, seating in enumerate(seatings, first)]

    def _rotations(self, group: Group) -> Iterator[list[str]]:
        ring = sorted(group)
        for turn in (ring.index(name) for name in self.names if name in group):
            yield ring[turn:] + ring[:turn]

    def _balanced_groups(self, earlier: Sequence[Group]) -> list[Group]:
        """A draw can leave for last bots that have just met, so the most even of a few is taken."""
        count, dice = self.size // self.seats - len(earlier), random.Random(self.seeds.stem)

        def unevenness(groups: list[Group]) -> int:
            return sum(n * n for n in _meetings_by_bot([*earlier, *groups]).values())

        draws = max(1, min(_MOST_DRAWS, _MOST_GROUPS_DRAWN // max(count, 1)))
        return min((self._draw(count, earlier, dice) for _ in range(draws)), key=unevenness)

    def _draw(self, count: int, earlier: Sequence[Group], dice: random.Random) -> list[Group]:
        """Those who have played least go next. No group meets again while another has met less."""
        times, meetings, most_times = Counter(earlier), _meetings_by_bot(earlier), 1
        names, groups = sorted(self.names), list[Group]()
        while len(groups) < count:
            names.sort(key=lambda name: meetings[name] + dice.random())
            candidates = map(Group, combinations(names, self.seats))
            if group := next((group for group in candidates if times[group] < most_times), None):
                groups.append(group)
                times[group] += 1
                meetings.update(group)
            else:
                most_times += 1
        return groups


def _on_maps(groups: Sequence[Group], met: set[Meeting], seeds: Sequence[str]) -> Iterator[Meeting]:
    """Each bot goes through the maps in turn, as far as its rivals allow."""
    taken, meetings = set(met), _meetings_by_bot(group for _, group in met)
    for group in groups:
        turn = min(meetings[name] for name in group)
        while (meeting := (seeds[turn % len(seeds)], group)) in taken:
            turn += 1
        taken.add(meeting)
        meetings.update(group)
        yield meeting


def _meetings_by_bot(groups: Iterable[Group]) -> Counter[str]:
    return Counter(name for group in groups for name in group)
