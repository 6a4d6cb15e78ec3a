"""A ladder's rating model, and how much a match would teach it. It does no I/O."""

from collections.abc import Sequence
from typing import NamedTuple

from openskill.models import BradleyTerryFull

# A match counts as all its pairs. OpenSkill's default, Plackett-Luce, splits the gain of a shared
# place, so that with five seats or more, joint winners gain less than the player behind them.
_MODEL = BradleyTerryFull()


class Skill(NamedTuple):
    rating: float = _MODEL.mu
    uncertainty: float = _MODEL.sigma
    """One standard deviation."""

    @property
    def cautious_rating(self) -> float:
        """What a ladder ranks by. A rating that is high by luck is too uncertain to come first."""
        return self.rating - 3 * self.uncertainty


def after_match(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    """Each player's new skill. Place 1 is the best, and equal places are a draw."""
    teams = _MODEL.rate([[_MODEL.rating(*s)] for s in skills], ranks=list(map(float, places)))
    return [Skill(player.mu, player.sigma) for [player] in teams]


def of_new_version(skill: Skill) -> Skill:
    """A changed bot starts from its old rating, but is as uncertain as a newcomer."""
    return Skill(skill.rating)


def information(one: Skill, other: Skill) -> float:
    """Greatest when the result is a toss-up, and both ratings are uncertain."""
    wins, loses = _MODEL.predict_win([[_MODEL.rating(*one)], [_MODEL.rating(*other)]])
    return wins * loses * (one.uncertainty**2 + other.uncertainty**2)
