"""The rating model, and the choice of matches that teach it most. It does no I/O."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from openskill.models import PlackettLuce

_MODEL = PlackettLuce()

Group = tuple[str, ...]
"""The players of one match, in the order of their names."""


class Skill(NamedTuple):
    rating: float = _MODEL.mu
    uncertainty: float = _MODEL.sigma
    """One standard deviation."""


def after_match(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    """Each player's new skill. Place 1 is the best, and equal places are a draw."""
    teams = _MODEL.rate([[_MODEL.rating(*s)] for s in skills], ranks=list(map(float, places)))
    return [Skill(player.mu, player.sigma) for [player] in teams]


def of_new_version(skill: Skill) -> Skill:
    """A changed bot starts from its old rating, but is as uncertain as a newcomer."""
    return Skill(skill.rating)


def choose_groups(
    skills: Mapping[str, Skill],
    played: Sequence[Group],
    seats: int,
    is_allowed: Callable[[Group], bool],
) -> list[Group]:
    """One round of matches, in which nobody plays twice.

    Whoever has played least chooses first, so nobody is left out for long. It takes the rivals
    against whom a result says most, and prefers those whom it has met less often.
    """
    matches = Counter(name for group in played for name in group)
    meetings = Counter(frozenset(pair) for group in played for pair in combinations(group, 2))
    waiting = sorted(skills, key=lambda name: (matches[name], -skills[name].uncertainty))
    groups = []
    while len(waiting) >= seats:
        first = waiting.pop(0)
        worth = {
            rival: information(skills[first], skills[rival])
            / (1 + meetings[frozenset((first, rival))])
            for rival in waiting
        }
        best_first = combinations(sorted(worth, key=worth.__getitem__, reverse=True), seats - 1)
        candidates = (tuple(sorted((first, *rivals))) for rivals in best_first)
        if group := next(filter(is_allowed, candidates), None):
            groups.append(group)
            waiting = [name for name in waiting if name not in group]
    return groups


def information(one: Skill, other: Skill) -> float:
    """Greatest when the result is a toss-up, and both ratings are uncertain."""
    wins, loses = _MODEL.predict_win([[_MODEL.rating(*one)], [_MODEL.rating(*other)]])
    return wins * loses * (one.uncertainty**2 + other.uncertainty**2)
