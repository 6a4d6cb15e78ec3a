import random
from functools import cache
from itertools import combinations

import pytest

from fogline.server.ratings import Skill, after_match, of_new_version


def test_a_draw_between_equals_moves_neither():
    assert [skill.rating for skill in after_match([Skill(), Skill()], [1, 1])] == [25, 25]


def test_a_draw_moves_the_stronger_down_and_the_weaker_up():
    stronger, weaker = after_match([Skill(30), Skill(20)], [1, 1])
    assert 20 < weaker.rating < stronger.rating < 30


@pytest.mark.parametrize("places", [(1, 1, 3), (1, 3, 1), (3, 1, 1)])
def test_a_shared_place_gives_the_same_rating_from_any_seat(places):
    last, second, first = sorted(skill.rating for skill in after_match([Skill()] * 3, places))
    assert first == pytest.approx(second)
    assert second > 25 > last


def every_order_with_ties(seats):
    """As places, best first, such as 1, 1, 3."""
    for groups in range(seats):
        for starts in combinations(range(2, seats + 1), groups):
            yield [max(s for s in (1, *starts) if s <= seat) for seat in range(1, seats + 1)]


@pytest.mark.parametrize("seats", range(2, 9))
def test_nobody_is_rated_or_ranked_below_a_bot_that_it_always_beats(seats):
    for places in every_order_with_ties(seats):
        skills = [Skill()] * seats
        for _ in range(10):
            skills = after_match(skills, places)
            for ahead, behind in combinations(range(seats), 2):
                if places[ahead] < places[behind]:
                    assert skills[ahead].rating > skills[behind].rating, places
                    assert skills[ahead].cautious_rating > skills[behind].cautious_rating, places


ENTRANTS, THIRD_BEST, WARM_UP, ROUNDS = 8, 5, 20, 50
# Whether to mark a new version before a round, while the entrant is not first.
STRATEGIES = {
    "never": lambda **_: False,
    "unless first": lambda **_: True,
    "unless rated highest": lambda is_highest, **_: not is_highest,
    "once": lambda number, **_: number == WARM_UP,
    "every tenth round": lambda number, **_: number % 10 == 0,
}


def comes_first(seed, marks_version, ranked_by):
    """The third best entrant would stop as soon as it is first. Neighbours are 80 Elo apart."""
    dice, skills = random.Random(seed), [Skill()] * ENTRANTS

    def leads(field):
        return max(skills, key=lambda skill: getattr(skill, field)) is skills[THIRD_BEST]

    for number in range(ROUNDS):
        if number >= WARM_UP:
            if leads(ranked_by):
                return True
            if marks_version(number=number, is_highest=leads("rating")):
                skills[THIRD_BEST] = of_new_version(skills[THIRD_BEST])
        order = dice.sample(range(ENTRANTS), ENTRANTS)
        for one, other in zip(order[::2], order[1::2], strict=True):
            wins = dice.random() < 1 / (1 + 10 ** ((other - one) * 80 / 400))
            places = [1, 2] if wins else [2, 1]
            skills[one], skills[other] = after_match([skills[one], skills[other]], places)
    return False


@cache
def first_places(strategy, ranked_by="cautious_rating"):
    return sum(comes_first(seed, STRATEGIES[strategy], ranked_by) for seed in range(30))


@pytest.mark.parametrize("strategy", list(STRATEGIES)[1:])
def test_marking_new_versions_brings_first_place_no_more_often(strategy):
    assert first_places(strategy) <= first_places("never")


def test_marking_new_versions_would_pay_if_the_rating_decided():
    assert first_places("unless first", "rating") > first_places("never", "rating") + 5
