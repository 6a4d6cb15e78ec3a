from itertools import count

import pytest

from bench import game
from fogline.engine.rulesets import RULESETS


@pytest.mark.parametrize("rules", RULESETS)
def test_each_rate_counts_its_own_calls_and_their_time(rules, monkeypatch):
    # Every reading of this clock is a quarter of a second after the one before.
    monkeypatch.setattr(game, "process_time", count(step=0.25).__next__)
    rates = game.measure_duels(rules, duels=2, turns=1)
    assert rates == {"step": 4, "step and views": 2, "clone": 4, "environment step": 4}
