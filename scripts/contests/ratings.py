"""A tournament's ratings and head-to-head records, from its matches. Void ones do not count."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from statistics import mean
from typing import Any

from msgspec import Struct, field

from fogline.scripts.contests.rating_fit import Ranked, fit_skills
from fogline.scripts.contests.reports import BotFailure
from fogline.scripts.contests.series import PlayedMatch
from fogline.scripts.players.specs import BotSpec, shown_name


class Rating(Struct):
    """A bot that has not played has no rank, rating or mean place."""

    name: str
    label: str
    rank: int | None = None
    rating: float | None = None
    uncertainty: float | None = None
    """One standard deviation."""
    matches: int = 0
    wins: int = 0
    """First places that it did not share."""
    draws: int = 0
    """First places that it shared."""
    losses: int = 0
    points: float = 0
    """1 for each rival placed after it, and a half for each that shared its place."""
    mean_place: float | None = None
    forfeits: int = field(default=0, name="troubles")
    sha256: str | None = None
    params: dict[str, Any] = {}
    failure: BotFailure | None = None
    """Why it failed its check, and did not play."""

    @property
    def shown(self) -> str:
        return shown_name(self.name, self.label)


class Record(Struct):
    """One bot's results against one rival."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    def add(self, score: float) -> None:
        self.wins += score == 1
        self.draws += score == 0.5
        self.losses += score == 0

    def __str__(self) -> str:
        return f"{self.wins}-{self.draws}-{self.losses}"


class Results(Struct):
    rules: str
    planned: int
    ratings: list[Rating]
    head_to_head: dict[str, dict[str, Record]]
    matches: list[PlayedMatch]

    @property
    def is_finished(self) -> bool:
        return sum(match.is_final for match in self.matches) == self.planned


def rate(
    specs: Sequence[BotSpec], matches: Sequence[PlayedMatch], is_one_map: bool = False
) -> list[Rating]:
    """Best first. `is_one_map` says that the matches' seeds all give the same map."""
    counted = [match for match in matches if not match.void]
    skills = fit_skills([Ranked("" if is_one_map else m.seed, m.place_of) for m in counted])
    matches_of = defaultdict(list)
    for match in counted:
        for name in match.seats:
            matches_of[name].append(match)
    ratings = [_counts(spec, matches_of[spec.name]) for spec in specs]
    for rating in ratings:
        if skill := skills.get(rating.name):
            rating.rating, rating.uncertainty = (round(value, 2) for value in skill)

    def order(rating: Rating) -> tuple[bool, float, float]:
        return not rating.matches, -(rating.rating or 0), -rating.points

    ratings.sort(key=lambda rating: (order(rating), rating.label, rating.name))
    ranks: dict[object, int] = {}
    for number, rating in enumerate(ratings, 1):
        rating.rank = ranks.setdefault(order(rating), number) if rating.matches else None
    return ratings


def _counts(spec: BotSpec, matches: Sequence[PlayedMatch]) -> Rating:
    name, places = spec.name, [match.place_of[spec.name] for match in matches]
    winners = [match.places.count(1) for match in matches if match.place_of[name] == 1]
    return Rating(
        name,
        spec.label,
        matches=len(matches),
        wins=winners.count(1),
        draws=len(winners) - winners.count(1),
        losses=len(matches) - len(winners),
        points=sum(m.score(name, rival) for m in matches for rival in m.seats if rival != name),
        mean_place=round(mean(places), 2) if places else None,
        forfeits=sum(name in match.forfeits for match in matches),
    )


def head_to_head(matches: Iterable[PlayedMatch]) -> dict[str, dict[str, Record]]:
    """By bot and then by rival, for those who met. To win is to be placed before the rival."""
    records: dict[str, dict[str, Record]] = {}
    for match in matches:
        if not match.void:
            for name, rival in permutations(match.seats, 2):
                record = records.setdefault(name, {}).setdefault(rival, Record())
                record.add(match.score(name, rival))
    return records
