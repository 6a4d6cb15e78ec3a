import random
from collections import Counter
from statistics import correlation, mean

import pytest

from fogline.scripts.contests.schedule import Schedule
from fogline.scripts.contests.series import Seeds
from fogline.server.ratings import Skill, after_match


def simulate(bots, seats, maps, cap):
    """Bot "0" is the weakest. Returns the pairings and the final skills."""
    dice, names = random.Random(1), [str(number) for number in range(bots)]
    schedule = Schedule(names, seats, Seeds("s", is_secret=False), maps, cap)
    pairings, skills = [], dict.fromkeys(names, Skill())
    while next_round := schedule.next_round(pairings, skills):
        pairings += next_round
        for pairing in next_round:
            form = [dice.gauss(int(name), 5) for name in pairing.seats]
            places = [1 + sum(other > own for other in form) for own in form]
            after = after_match([skills[name] for name in pairing.seats], places)
            skills.update(zip(pairing.seats, after, strict=True))
    assert len(pairings) == schedule.size
    return pairings, skills


def test_a_capped_class_is_ranked_well_by_matches_between_neighbours():
    pairings, skills = simulate(bots=40, seats=2, maps=5, cap=600)
    ranking = sorted(skills, key=skills.get)
    assert correlation(list(map(int, ranking)), range(40)) > 0.95
    assert set(Counter(name for p in pairings for name in p.seats).values()) == {30}
    gap_of_random_pairs = 41 / 3
    gaps = [abs(int(p.seats[0]) - int(p.seats[1])) for p in pairings[300:]]
    assert mean(gaps) < 0.7 * gap_of_random_pairs


@pytest.mark.parametrize(
    ("bots", "seats", "maps", "cap", "size"),
    [(5, 2, 2, 39, 38), (5, 3, 1, 28, 27), (3, 3, 4, 7, 6), (3, 2, 2, 99, 12), (3, 2, 2, None, 12)],
)
def test_no_match_is_repeated_and_every_bot_gets_each_seat_as_often(bots, seats, maps, cap, size):
    pairings, _ = simulate(bots, seats, maps, cap)
    assert [pairing.number for pairing in pairings] == list(range(1, size + 1))
    assert len({(pairing.seed, *pairing.seats) for pairing in pairings}) == size
    by_seat = [Counter(pairing.seats[seat] for pairing in pairings) for seat in range(seats)]
    assert all(counts == by_seat[0] for counts in by_seat)


def test_secret_seeds_show_neither_their_stem_nor_each_other():
    first, second = map(Seeds("stem", is_secret=True).of_map, (1, 2))
    assert "stem" not in first
    assert first[:4] != second[:4]
