import random
from functools import cache
from operator import mul
from statistics import mean, median

import pytest

from fogline.scripts.contests.sequential_test import score_interval

PAIR_SCORES = 0, 0.25, 0.5, 0.75, 1
EQUAL_BOTS = {
    "every map is drawn, or decided by the seat": (0, 0, 1, 0, 0),
    "the seat decides most maps": (0.05, 0, 0.9, 0, 0.05),
    "each match is a coin toss": (0.25, 0, 0.5, 0, 0.25),
    "each map is a coin toss": (0.5, 0, 0, 0, 0.5),
    "many small gains and a few large losses": (1 / 3, 0, 0, 2 / 3, 0),
}


@cache
def interval_of(counts):
    return score_interval(s for s, n in zip(PAIR_SCORES, counts, strict=True) for _ in range(n))


def simulated(chances, runs, most_pairs=100):
    """The last interval and the number of pairs of comparisons that stop as `compare` does."""
    dice = random.Random(1)
    for _ in range(runs):
        counts = [0] * len(PAIR_SCORES)
        for outcome in dice.choices(range(len(counts)), chances, k=most_pairs):
            counts[outcome] += 1
            if (interval := interval_of(tuple(counts))).is_settled:
                break
        yield interval, sum(counts)


@pytest.mark.parametrize("chances", EQUAL_BOTS.values(), ids=list(EQUAL_BOTS))
def test_equal_bots_seldom_get_a_verdict(chances):
    verdicts = [interval.verdict for interval, _ in simulated(chances, runs=1000, most_pairs=30)]
    assert verdicts.count("UNDECIDED") >= 950


def test_a_better_bot_is_found_and_stopping_early_does_not_flatter_it():
    intervals = [interval for interval, _ in simulated((0.09, 0, 0.42, 0, 0.49), runs=100)]
    assert sum(interval.verdict == "BETTER" for interval in intervals) >= 95
    assert sum(low < 0.7 < high for low, high in intervals) >= 95


@pytest.mark.parametrize(("score", "verdict"), [(1, "BETTER"), (0, "WORSE")])
def test_a_clean_sweep_takes_eight_maps(score, verdict):
    assert score_interval([score] * 7).verdict == "UNDECIDED"
    assert score_interval([score] * 8).verdict == verdict


def test_bots_that_split_every_map_are_settled_as_too_close():
    interval = score_interval([0.5] * 60)
    assert (interval.verdict, interval.is_settled) == ("UNDECIDED", True)


def test_no_samples_rule_out_nothing_and_very_many_do_not_overflow():
    assert score_interval([]) == (0, 1)
    assert score_interval([1] * 100_000).low > 0.999


if __name__ == "__main__":  # The table in docs/bots/compare.md.
    rows = {f"Equal: {how}": chances for how, chances in EQUAL_BOTS.items()}
    for p in (0.55, 0.6, 0.7, 0.9):
        rows[f"The new bot wins {p:.0%} of matches"] = (1 - p) ** 2, 0, 2 * p * (1 - p), 0, p**2
    print(
        "| The truth | `BETTER` | `WORSE` | The interval misses | Median maps |\n"
        + "|---" * 5
        + "|"
    )
    for name, chances in rows.items():
        truth = sum(map(mul, chances, PAIR_SCORES))
        intervals, maps = zip(*simulated(chances, runs=2000), strict=True)
        shares = [mean(i.verdict == verdict for i in intervals) for verdict in ("BETTER", "WORSE")]
        shares.append(mean(not low < truth < high for low, high in intervals))
        print(f"| {name}", *(f"{s:.1%}" for s in shares), f"{median(maps):.0f} |", sep=" | ")
