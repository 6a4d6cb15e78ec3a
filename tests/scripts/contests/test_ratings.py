"""Run as a module, this prints the table of simulations in the docs."""

import random
from itertools import combinations, pairwise
from statistics import correlation, mean

import pytest

from fogline.scripts.contests.ratings import Record, head_to_head, rate
from fogline.scripts.contests.schedule import Schedule
from fogline.scripts.contests.series import PlayedMatch, Seeds
from fogline.scripts.players.specs import BotSpec


def bots(count):
    return [BotSpec(str(number), "idle", label=str(number)) for number in range(count)]


def match(places, seed="s", seats=None, void=False):
    seats = seats or [str(number) for number in range(len(places))]
    return PlayedMatch(1, seed, seats, None, 1, None, [], {}, places, [], void)


def simulate(form, count, seats, maps, cap, run):
    """The matches of a tournament in which `form(name, pairing)` puts the bots in order."""
    names = [spec.name for spec in bots(count)]
    matches = []
    for pairing in Schedule(names, seats, Seeds(str(run), False), maps, cap).completing([]):
        forms = [form(name, pairing) for name in pairing.seats]
        places = [1 + sum(other > own for other in forms) for own in forms]
        matches.append(match(places, pairing.seed, pairing.seats))
    return matches


def luck(*causes):
    return random.Random(repr(causes)).random()


EQUAL_BOTS = {
    "Each match is a coin toss": lambda name, p: luck(name, p.seed, p.seats),
    "A map's seatings repeat each other": lambda name, p: luck(name, p.seed, sorted(p.seats)),
    "A map suits a bot against every rival": lambda name, p: luck(name, p.seed),
}
SIZES = [(2, 2, 5, None, 100), (6, 6, 5, None, 20), (10, 2, 5, None, 8), (40, 2, 5, 600, 2)]


def share_read_as_ordered(form, count, seats, maps, cap, runs):
    return mean(
        abs(one.rating - other.rating) > one.uncertainty + other.uncertainty
        for run in range(runs)
        for one, other in combinations(
            rate(bots(count), simulate(form, count, seats, maps, cap, run)), 2
        )
    )


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize("case", EQUAL_BOTS)
def test_equal_bots_read_as_ordered_in_at_most_a_quarter_of_pairs(case, size):
    assert share_read_as_ordered(EQUAL_BOTS[case], *size) <= 0.25


def test_a_capped_class_is_ranked_well_and_its_ends_are_told_apart():
    dice = random.Random(1)
    ratings = rate(bots(40), simulate(lambda name, _: dice.gauss(int(name), 5), 40, 2, 5, 600, 1))
    assert correlation([-int(rating.name) for rating in ratings], range(40)) > 0.93
    best, worst = ratings[4], ratings[-5]
    assert best.rating - worst.rating > 2 * (best.uncertainty + worst.uncertainty)


@pytest.mark.parametrize("seats", [2, 3, 5])
@pytest.mark.parametrize("run", range(5))
def test_in_a_round_robin_more_points_never_rank_lower_in_any_order(seats, run):
    dice = random.Random(run)
    matches = simulate(lambda *_: dice.randrange(4), 5, seats, 2, None, run)
    ratings = rate(bots(5), matches)
    for better, worse in pairwise(ratings):
        assert better.points >= worse.points
        assert (better.rank == worse.rank) == (better.points == worse.points)
    assert rate(bots(5)[::-1], matches[::-1]) == ratings


@pytest.mark.parametrize("seats", [5, 9])
def test_joint_winners_are_rated_above_those_they_beat(seats):
    ratings = rate(bots(seats), [match([1, 1, *range(3, seats + 1)], seed) for seed in "abc"])
    assert [(r.name, r.rank, r.draws) for r in ratings[:3]] == [
        ("0", 1, 3),
        ("1", 1, 3),
        ("2", 3, 0),
    ]


def test_repeats_of_a_scenario_are_no_more_certain_than_one_map():
    repeats = [match([1, 2], str(seed)) for seed in range(50)]
    [repeated, _], [once, _] = rate(bots(2), repeats, is_one_map=True), rate(bots(2), repeats[:1])
    assert (repeated.rating, repeated.uncertainty) == (once.rating, once.uncertainty)


def test_a_bot_that_has_not_played_is_last_with_no_rank_or_rating():
    ratings = rate(bots(3), [match([1, 2], seats=["1", "2"])] * 9)
    assert [(r.name, r.rank) for r in ratings] == [("1", 1), ("2", 2), ("0", None)]
    assert ratings[-1].rating is None


def test_a_void_match_counts_nowhere():
    played, void = [match([2, 1])], [match([1, 2], void=True)]
    assert rate(bots(2), played + void) == rate(bots(2), played)
    assert head_to_head(played + void) == {"0": {"1": Record(losses=1)}, "1": {"0": Record(wins=1)}}


if __name__ == "__main__":
    for case, form in EQUAL_BOTS.items():
        shares = (share_read_as_ordered(form, *size[:-1], 20 * size[-1]) for size in SIZES)
        print(f"| {case} |", *(f"{share:.0%} |" for share in shares))
