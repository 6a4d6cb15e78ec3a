"""A tournament's ratings and head-to-head records, from its matches. Void ones do not count."""

from collections.abc import Iterable, Sequence
from itertools import permutations
from statistics import mean

from msgspec import Struct, field

from fogline.scripts.contests.series import PlayedMatch
from fogline.scripts.players.specs import BotSpec
from fogline.server.ratings import Skill, after_match


class Rating(Struct):
    name: str
    label: str
    rating: float
    uncertainty: float
    """One standard deviation."""
    matches: int
    wins: int
    """First places that it did not share."""
    mean_place: float | None
    forfeits: int = field(name="troubles")


class Record(Struct):
    """One bot's results against one rival."""

    wins: int = 0
    draws: int = 0
    losses: int = 0

    def add(self, score: float) -> None:
        self.wins += score == 1
        self.draws += score == 0.5
        self.losses += score == 0


def skills_after(names: Iterable[str], matches: Iterable[PlayedMatch]) -> dict[str, Skill]:
    """Matches count in their planned order, so parallel play changes nothing."""
    skills = dict.fromkeys(names, Skill())
    for match in sorted(matches, key=lambda match: match.number):
        if not match.void:
            after = after_match([skills[name] for name in match.seats], match.places)
            skills.update(zip(match.seats, after, strict=True))
    return skills


def rate(specs: Sequence[BotSpec], matches: Sequence[PlayedMatch]) -> list[Rating]:
    """Best first."""
    skills = skills_after((spec.name for spec in specs), matches)
    ratings = []
    for spec in specs:
        own = [match for match in matches if spec.name in match.seats and not match.void]
        places = [match.places[match.seats.index(spec.name)] for match in own]
        ratings.append(
            Rating(
                spec.name,
                spec.label,
                round(skills[spec.name].rating, 2),
                round(skills[spec.name].uncertainty, 2),
                len(own),
                sum(p == 1 and m.places.count(1) == 1 for p, m in zip(places, own, strict=True)),
                round(mean(places), 2) if places else None,
                sum(spec.name in match.forfeits for match in own),
            )
        )
    return sorted(ratings, key=lambda rating: -rating.rating)


def head_to_head(matches: Iterable[PlayedMatch]) -> dict[str, dict[str, Record]]:
    """By bot and then by rival, for those who met. To win is to be placed before the rival."""
    records: dict[str, dict[str, Record]] = {}
    for match in matches:
        if not match.void:
            for name, rival in permutations(match.seats, 2):
                record = records.setdefault(name, {}).setdefault(rival, Record())
                record.add(match.score(name, rival))
    return records
