from collections import Counter

import pytest

from fogline.scripts.contests.schedule import Schedule
from fogline.scripts.contests.series import Seeds

SEEDS = Seeds("s", is_secret=False)


def names_of(bots):
    return [f"bot{number}" for number in range(bots)]


def matches_by_bot(pairings):
    return Counter(name for pairing in pairings for name in pairing.seats)


def test_a_capped_class_plays_equally_often_against_different_rivals_and_on_every_map():
    pairings = Schedule(names_of(40), 2, SEEDS, 5, 600).completing([])
    assert set(matches_by_bot(pairings).values()) == {30}
    assert len({frozenset(pairing.seats) for pairing in pairings}) == 300
    assert len({(name, p.seed) for p in pairings for name in p.seats}) == 40 * 5


@pytest.mark.parametrize(("bots", "seats"), [(3, 2), (5, 2), (6, 2), (5, 3), (3, 3), (5, 4)])
def test_under_any_cap_no_match_is_repeated_and_matches_and_seats_are_shared_evenly(bots, seats):
    full = Schedule(names_of(bots), seats, SEEDS, 2, None).size
    for cap in range(2 * bots, full + 2 * seats, seats + 1):
        pairings = Schedule(names_of(bots), seats, SEEDS, 2, cap).completing([])
        size = min(full, cap - cap % seats)
        assert [pairing.number for pairing in pairings] == list(range(1, size + 1))
        assert len({(pairing.seed, *pairing.seats) for pairing in pairings}) == size
        by_seat = [Counter(pairing.seats[seat] for pairing in pairings) for seat in range(seats)]
        assert all(counts == by_seat[0] for counts in by_seat)
        assert len(by_seat[0]) == bots
        assert max(by_seat[0].values()) - min(by_seat[0].values()) <= 1


@pytest.mark.parametrize("cap", [None, 18])
def test_the_order_of_the_bots_changes_no_match(cap):
    forwards, backwards = (
        sorted((p.seed, p.seats) for p in Schedule(names, 3, SEEDS, 2, cap).completing([]))
        for names in (names_of(5), names_of(5)[::-1])
    )
    assert forwards == backwards


def test_a_schedule_that_was_planned_in_part_is_completed_evenly():
    schedule = Schedule(names_of(8), 2, SEEDS, 2, 40)
    earlier = Schedule(names_of(8), 2, Seeds("s", is_secret=False), 2, 10).completing([])
    pairings = earlier + schedule.completing(earlier)
    assert len({(pairing.seed, *pairing.seats) for pairing in pairings}) == 40
    assert set(matches_by_bot(pairings).values()) == {10}
    assert schedule.completing(pairings) == []


def test_secret_seeds_show_neither_their_stem_nor_each_other():
    first, second = map(Seeds("stem", is_secret=True).of_map, (1, 2))
    assert "stem" not in first
    assert first[:4] != second[:4]
