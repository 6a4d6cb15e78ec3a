"""Ratings that fit all of a tournament's results at once: a Bradley-Terry model with a weak prior.

The order of the results changes nothing. The work is done in log-odds, where a bot of strength
`a` beats one of strength `b` with the chance `1 / (1 + exp(b - a))`.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from statistics import fmean
from typing import NamedTuple

from fogline.server.ratings import Skill

_NEWCOMER = Skill()
# A ladder's scale: a lead of this many points is odds of e to 1.
_POINTS_PER_LOG_ODDS = _NEWCOMER.uncertainty / math.sqrt(2)
_PRIOR_PRECISION = (_POINTS_PER_LOG_ODDS / _NEWCOMER.uncertainty) ** 2
_TOLERANCE = 1e-8


class Ranked(NamedTuple):
    """One match's result."""

    map: str
    places: Mapping[str, int]
    """By bot. Place 1 is the best, and equal places are a draw."""


def fit_skills(results: Sequence[Ranked]) -> dict[str, Skill]:
    """For every bot that has played. All matches must have the same number of seats."""
    if not results:
        return {}
    weight = _weight_of_a_pair(results)
    games: defaultdict[str, Counter[str]] = defaultdict(Counter)
    points: Counter[str] = Counter()
    for _, name, rival, score in _pairs(results):
        games[name][rival] += 1
        points[name] += round(2 * score)

    strength = dict.fromkeys(sorted(games), 0.0)
    precision: dict[str, float] = {}
    largest_step = math.inf
    while largest_step > _TOLERANCE:  # Newton's method, for one bot at a time.
        largest_step = 0
        for name, own in strength.items():
            chances = [(n, _chance(own - strength[rival])) for rival, n in games[name].items()]
            surplus = weight * (points[name] / 2 - sum(n * p for n, p in chances))
            precision[name] = _PRIOR_PRECISION + weight * sum(n * p * (1 - p) for n, p in chances)
            step = (surplus - _PRIOR_PRECISION * own) / precision[name]
            strength[name] += max(-1, min(step, 1))  # A longer step can overshoot.
            largest_step = max(largest_step, abs(step))
        # The best fit has a mean of 0, which the steps alone would approach very slowly.
        centre = fmean(strength.values())
        strength = {name: own - centre for name, own in strength.items()}

    between_maps = _variance_between_maps(results, strength)
    return {
        name: Skill(
            _NEWCOMER.rating + _POINTS_PER_LOG_ODDS * own,
            _POINTS_PER_LOG_ODDS
            * math.sqrt(max(precision[name], _PRIOR_PRECISION + weight**2 * between_maps[name]))
            / precision[name],
        )
        for name, own in strength.items()
    }


def _weight_of_a_pair(results: Sequence[Ranked]) -> float:
    """How much of an independent duel each pair of bots in a match is worth.

    The matches of one group on one map often repeat each other, so together they count once.
    A bot's pairs in one match all follow from its one place, which makes their sum vary
    (seats + 1) / 3 times as much as that of separate duels.
    """
    repeats = Counter((result.map, frozenset(result.places)) for result in results)
    return 3 / (len(results[0].places) + 1) / max(repeats.values())


def _variance_between_maps(
    results: Sequence[Ranked], strength: Mapping[str, float]
) -> dict[str, float]:
    """Of each bot's total points. A map that suits a bot does so against every rival."""
    surpluses: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for played_on, name, rival, score in _pairs(results):
        surpluses[name][played_on] += score - _chance(strength[name] - strength[rival])
    variances = {}
    for name, by_map in surpluses.items():
        maps, mean = len(by_map), fmean(by_map.values())
        variances[name] = sum((s - mean) ** 2 for s in by_map.values()) * maps / max(maps - 1, 1)
    return variances


def _pairs(results: Iterable[Ranked]) -> Iterable[tuple[str, str, str, float]]:
    """The map, a bot, a rival, and the bot's score against it."""
    for result in results:
        for (name, own), (rival, other) in permutations(result.places.items(), 2):
            yield result.map, name, rival, score_of(own, other)


def score_of(place: int, rivals_place: int) -> float:
    return 0.5 if place == rivals_place else float(place < rivals_place)


def _chance(lead: float) -> float:
    return 1 / (1 + math.exp(-lead))
