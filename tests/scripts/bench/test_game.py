import pytest

from fogline.engine.rulesets import RULESETS
from fogline.scripts.bench.game import measure_duels


@pytest.mark.parametrize("rules", RULESETS)
def test_steps_clones_and_environment_steps_are_reported(rules):
    rates = measure_duels(rules, duels=1, turns=1)
    assert list(rates) == ["step", "step and views", "clone", "environment step"]
    assert 0 < rates["step and views"] < rates["step"]
