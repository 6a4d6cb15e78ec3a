"""Who plays whom in a tournament, and on which map."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from fogline.scripts.contests.series import Pairing, Seeds
from fogline.server.ratings import Group, Skill, choose_groups


@dataclass(frozen=True)
class Schedule:
    """A group of bots plays a map once in each rotation of its seats, and never again."""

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

    def next_round(self, earlier: Sequence[Pairing], skills: Mapping[str, Skill]) -> list[Pairing]:
        """Empty at the end. Unless a cap leaves matches out, there is only one round."""
        if len(earlier) >= self.size:
            return []
        seeds = [self.seeds.of_map(number + 1) for number in range(self.maps)]
        meetings: Iterable[tuple[str, Group]]
        if self.size == self._full_size:
            meetings = ((s, group) for s in seeds for group in combinations(self.names, self.seats))
        else:
            meetings = self._most_informative(earlier, skills, seeds)
        seatings = [
            (seed, [*group[turn:], *group[:turn]])
            for seed, group in meetings
            for turn in range(self.seats)
        ]
        numbered = enumerate(seatings[: self.size - len(earlier)], len(earlier) + 1)
        return [Pairing(number, seed, seats) for number, (seed, seats) in numbered]

    def _most_informative(
        self, earlier: Sequence[Pairing], skills: Mapping[str, Skill], seeds: list[str]
    ) -> list[tuple[str, Group]]:
        met = [(pairing.seed, tuple(sorted(pairing.seats))) for pairing in earlier[:: self.seats]]
        played = [group for _, group in met]
        times, taken, uses = Counter(played), set(met), Counter(seed for seed, _ in met)
        groups = choose_groups(skills, played, self.seats, lambda group: times[group] < self.maps)
        least_used_first = sorted(seeds, key=uses.__getitem__)
        return [
            (next(seed for seed in least_used_first if (seed, group) not in taken), group)
            for group in groups
        ]
