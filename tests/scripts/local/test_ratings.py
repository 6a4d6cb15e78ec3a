import pytest

from fogline.engine import Standing
from fogline.scripts.local.ratings import MatchResult, rate
from fogline.scripts.local.reports import BotReport

NO_SCORES = dict.fromkeys(["beacon_ticks", "cores_destroyed", "damage", "deposited"], 0)


def ratings_after(*matches):
    """Each match is its seats' ranks, by name."""
    results = [
        MatchResult(
            number,
            "seed",
            list(ranks),
            None,
            1,
            None,
            [Standing(rank=rank, name=name, **NO_SCORES) for name, rank in ranks.items()],
            dict.fromkeys(ranks, BotReport(None, None, 0, {}, {}, None, None)),
        )
        for number, ranks in enumerate(matches)
    ]
    return {rating.name: rating.rating for rating in rate(list(matches[0]), results)}


def test_a_draw_between_equals_moves_neither():
    assert ratings_after({"a": 1, "b": 1}) == {"a": 25, "b": 25}


def test_a_draw_moves_the_stronger_down_and_the_weaker_up():
    wins = [{"a": 1, "b": 2}] * 3
    before, after = ratings_after(*wins), ratings_after(*wins, {"a": 1, "b": 1})
    assert before["b"] < after["b"] < after["a"] < before["a"]


@pytest.mark.parametrize("seats", ["abc", "bca", "cab"])
def test_a_shared_place_gives_the_same_rating_from_any_seat(seats):
    ratings = ratings_after({name: 3 if name == "c" else 1 for name in seats})
    assert ratings["a"] == ratings["b"] > 25 > ratings["c"]
