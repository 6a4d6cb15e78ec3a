import pytest

from bench.skill import Pairing, duel, measure_pairing
from bench.sparring import SPARRING


@pytest.mark.parametrize("rival", SPARRING)
def test_veteran_beats_each_sparring_bot(rival):
    assert duel(Pairing("contest", rival, 1), seed=1, seat=1, ticks=250).has_won


def test_a_row_counts_wins_from_both_seats():
    assert measure_pairing(Pairing("contest", "idle", 1), 40) == (
        "veteran",
        "contest",
        "idle",
        0,
        2,
        2,
        0,
        0,
    )


def test_a_head_start_for_the_whole_match_is_a_loss():
    row = measure_pairing(Pairing("contest", "champion", 1, head_start=40), 40)
    assert row == ("veteran", "contest", "champion", 40, 2, 0, 0, 0)
