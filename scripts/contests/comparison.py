"""Whether a new bot is better than an old one, from pairs of matches: one map, both seats."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import mean
from typing import Any

import msgspec

from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.checking import Check
from fogline.scripts.contests.printing import print_bot_failure
from fogline.scripts.contests.ratings import Record
from fogline.scripts.contests.sequential_test import Interval, score_interval
from fogline.scripts.contests.series import RESULTS_FILE, Pairing, PlayedMatch, Seeds, Series
from fogline.scripts.terminal.progress import ShowProgress

Pair = tuple[PlayedMatch, PlayedMatch]

_LOSSES_SHOWN = 3
_VOID_MAPS_TO_GIVE_UP = 3


@dataclass
class Comparison:
    """The series has two bots: the new one, and then the old one."""

    series: Series
    seeds: Seeds
    most_maps: int
    least_maps: int = 1
    pairs: list[Pair] = field(default_factory=list, init=False)
    """In the order of their maps, with no gap. Quick matches would otherwise be counted first."""
    checks: dict[str, Check] = field(default_factory=dict, init=False)
    interval: Interval = field(default=Interval(0, 1), init=False)

    def __post_init__(self) -> None:
        self.most_maps = 1 if self.series.is_one_map else max(self.most_maps, self.least_maps)

    async def check_and_play(self, show: ShowProgress) -> None:
        self.series.check_maps(map(self.seeds.of_map, range(1, self.most_maps + 1)), seats=2)
        async with self.series.started(show) as self.checks:
            refuse_bots_that_cannot_play(self.checks.values())
            await self.play(show)

    async def play(self, show: ShowProgress) -> None:
        started: list[Pairing] = []
        finished: dict[int, PlayedMatch] = {}

        def pairings() -> Iterator[Pairing]:
            for number in range(1, self.most_maps + 1):
                for seats in (self.series.names, self.series.names[::-1]):
                    started.append(Pairing(len(started) + 1, self.seeds.of_map(number), seats))
                    yield started[-1]

        def record(match: PlayedMatch) -> None:
            finished[match.number] = match
            while not self.is_done():
                first = 2 * len(self.pairs) + 1
                if first not in finished or first + 1 not in finished:
                    break
                self.pairs.append((finished.pop(first), finished.pop(first + 1)))
                self.interval = score_interval(map(self.score_of, self.counted))
            low, high = self.interval
            show(f"Score {low:.0%} to {high:.0%}. Maps", len(self.pairs), self.most_maps)

        try:
            await self.series.play(pairings(), record, self.is_done)
        finally:
            for pairing in started[2 * len(self.pairs) :]:
                self.series.remove_files_of(pairing)
            if self.pairs:
                self.series.save_json(RESULTS_FILE, self.results())

    def is_done(self) -> bool:
        is_hopeless = len(self.pairs) >= _VOID_MAPS_TO_GIVE_UP and not self.counted
        return is_hopeless or (self.interval.is_settled and len(self.counted) >= self.least_maps)

    @property
    def counted(self) -> list[Pair]:
        """A void match takes its partner with it, which would otherwise favour one seat."""
        return [pair for pair in self.pairs if not any(match.void for match in pair)]

    @property
    def matches(self) -> list[PlayedMatch]:
        return [match for pair in self.pairs for match in pair]

    @property
    def forfeits(self) -> dict[str, int]:
        """By bot, in the matches that count."""
        forfeited = [name for pair in self.counted for match in pair for name in match.forfeits]
        return {name: forfeited.count(name) for name in self.series.names}

    def require_counted_map(self) -> None:
        if not self.counted:
            folder = self.series.folder
            raise Failure(f"no map could be counted: a match on each was void. See {folder}")

    def score_of(self, pair: Pair) -> float:
        return mean(match.score(*self.series.names) for match in pair)

    def losses_to_watch(self) -> list[tuple[PlayedMatch, str]]:
        """At most one for a map, each with the reason to watch it."""
        new, old = self.series.names

        def deficit(match: PlayedMatch) -> tuple[bool, int]:
            return new in match.forfeits, match.lead(old, new)

        ranked = []
        for pair in self.counted:
            if losses := [m for m in pair if m.replay and m.score(new, old) == 0]:
                worst = max(losses, key=deficit)
                has_forfeited, behind = deficit(worst)
                why = "lost this map from both seats" if len(losses) == 2 else "lost from one seat"
                why += f", {behind} Beacon ticks behind" if behind > 0 else ""
                order = has_forfeited, len(losses), behind
                ranked.append((order, worst, "forfeited" if has_forfeited else why))
        ranked.sort(key=lambda entry: entry[0], reverse=True)
        return [(match, why) for _, match, why in ranked[:_LOSSES_SHOWN]]

    def results(self) -> dict[str, Any]:
        new, old = self.series.names
        counted, record = self.counted, Record()
        for pair in counted:
            for match in pair:
                record.add(match.score(new, old))
        margins = [match.lead(new, old) for pair in counted for match in pair]
        return {
            "new": new,
            "old": old,
            "rules": self.series.rules.name,
            "sha256": {name: check.sha256 for name, check in self.checks.items()},
            "params": {spec.name: spec.params for spec in self.series.specs},
            "verdict": self.interval.verdict,
            **msgspec.structs.asdict(record),
            "forfeits": self.forfeits,
            "score": round(mean(map(self.score_of, counted)), 4) if counted else None,
            "margin": round(mean(margins), 2) if margins else None,
            "interval": [round(end, 4) for end in self.interval],
            "pairs": len(counted),
            "void_pairs": len(self.pairs) - len(counted),
            "folder": str(self.series.folder),
            "watch": [match.replay for match, _ in self.losses_to_watch()],
            "matches": self.matches,
        }


def refuse_bots_that_cannot_play(checks: Iterable[Check]) -> None:
    """Beating a bot that never plans shows nothing. One that crashes later merely forfeits."""
    for check in checks:
        if check.failure and not (check.report and check.report.think_ms_median is not None):
            print_bot_failure(check.spec.shown, check.failure)
            raise Failure(f"no map could be counted, since {check.spec.shown} {check.failure.what}")
