"""A tournament's ratings, from its matches."""

from collections.abc import Sequence
from statistics import mean

from msgspec import Struct, field
from openskill.models import PlackettLuce
from rich import box
from rich.table import Table

from fogline.engine import Standing
from fogline.scripts.local.reports import BotReport


class MatchResult(Struct):
    """One match: what `fogline run --json` printed, and its place in the tournament."""

    number: int
    seed: str
    seats: list[str]
    replay: str | None
    ticks: int
    checksum: str | None
    standings: list[Standing]
    bots: dict[str, BotReport]

    def places(self) -> list[int]:
        """Each seat's place. A bot that crashed or hung comes last, whatever it had scored."""
        ranks = {row.name: row.rank for row in self.standings}
        keys = [
            (True, 0) if self.bots[name].failure else (False, ranks.get(name, 0))
            for name in self.seats
        ]
        return [1 + sum(other < key for other in keys) for key in keys]


class Rating(Struct):
    name: str
    rating: float
    uncertainty: float
    """One standard deviation."""
    matches: int
    wins: int
    """First places that it did not share."""
    mean_place: float | None
    failures: int = field(name="troubles")
    """Matches in which it crashed, hung or never connected."""


def rate(names: Sequence[str], matches: Sequence[MatchResult]) -> list[Rating]:
    """Best first. Matches count in their planned order, so parallel play changes nothing."""
    model = PlackettLuce()
    skills = {name: model.rating(name=name) for name in names}
    places: dict[str, list[int]] = {name: [] for name in names}
    wins = dict.fromkeys(names, 0)
    for match in sorted(matches, key=lambda match: match.number):
        taken = match.places()
        teams = model.rate([[skills[name]] for name in match.seats], ranks=list(map(float, taken)))
        for name, place, [skill] in zip(match.seats, taken, teams, strict=True):
            skills[name] = skill
            places[name].append(place)
            wins[name] += place == 1 and taken.count(1) == 1
    ratings = [
        Rating(
            name,
            round(skills[name].mu, 2),
            round(skills[name].sigma, 2),
            len(places[name]),
            wins[name],
            round(mean(places[name]), 2) if places[name] else None,
            sum(bool(name in match.bots and match.bots[name].failure) for match in matches),
        )
        for name in names
    ]
    return sorted(ratings, key=lambda rating: -rating.rating)


def ratings_table(ratings: Sequence[Rating]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in ("#", "Bot", "Rating", "Matches", "Wins", "Mean place", "Crashed or hung"):
        table.add_column(heading, justify="left" if heading == "Bot" else "right")
    for number, r in enumerate(ratings, 1):
        counts = r.matches, r.wins, f"{r.mean_place:.2f}" if r.mean_place else "", r.failures
        table.add_row(
            str(number), r.name, f"{r.rating:.1f} ± {r.uncertainty:.1f}", *map(str, counts)
        )
    return table
