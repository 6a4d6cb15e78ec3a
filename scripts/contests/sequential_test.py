"""Whether a bot scores above one half, by a test that may be looked at after every sample.

The method is a confidence sequence by betting. To test "the true score is at most m", a gambler
stakes a fixed share of its wealth on each sample, at odds that are fair if the score is m. If the
claim holds, the chance that its wealth ever grows k-fold is at most 1/k (Ville's inequality).
That needs only independent samples between 0 and 1, whatever their distribution.
"""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

Verdict = Literal["BETTER", "WORSE", "UNDECIDED"]

ERROR_RATE = 0.05
NEGLIGIBLE_DIFFERENCE = 0.05

# Each end of the interval gets half of the error rate.
_LOG_WEALTH_TO_REJECT = math.log(2 / ERROR_RATE)
# The wealth is split over these stakes. Large ones find a large difference soon, and small ones
# find a small difference at all.
_STAKES = (0.1, 0.25, 0.45, 0.7, 0.95)
_BISECTIONS = 14


class Interval(NamedTuple):
    low: float
    high: float

    @property
    def verdict(self) -> Verdict:
        return "BETTER" if self.low >= 0.5 else "WORSE" if self.high <= 0.5 else "UNDECIDED"

    @property
    def is_negligible(self) -> bool:
        """Whether any difference that is still possible is too small to look for."""
        return max(0.5 - self.low, self.high - 0.5) <= NEGLIGIBLE_DIFFERENCE

    @property
    def is_settled(self) -> bool:
        return self.verdict != "UNDECIDED" or self.is_negligible


def score_interval(samples: Iterable[float]) -> Interval:
    """The true scores that the samples have not ruled out. Both ends are excluded, bar 0 and 1."""
    counts = Counter(samples)
    mirrored = Counter({1 - sample: count for sample, count in counts.items()})
    return Interval(_lower_bound(counts), 1 - _lower_bound(mirrored))


def _lower_bound(counts: Counter[float]) -> float:
    rejected, possible = 0.0, 1.0
    for _ in range(_BISECTIONS):
        middle = (rejected + possible) / 2
        if _log_wealth(counts, middle) >= _LOG_WEALTH_TO_REJECT:
            rejected = middle
        else:
            possible = middle
    return rejected


def _log_wealth(counts: Counter[float], score: float) -> float:
    logs = [
        sum(n * math.log(1 - stake + stake * sample / score) for sample, n in counts.items())
        for stake in _STAKES
    ]
    most = max(logs)  # Factored out, so that nothing overflows.
    return most + math.log(sum(math.exp(log - most) for log in logs) / len(logs))
