import gc

import pytest

from fogline.engine.rulesets import CLASSIC, MODERN
from fogline.scripts.bench.engine import STAGES, measure


@pytest.mark.parametrize("rules", [CLASSIC, MODERN])
@pytest.mark.parametrize("crowded", [False, True])
def test_every_stage_is_reported_with_the_sizes(crowded, rules):
    result = measure(players=20, crowded=crowded, ticks=2, rules=rules)
    assert set(result) == {*STAGES, "frame_bytes", "json_bytes"}
    assert 0 < result["frame_bytes"] < result["json_bytes"]
    assert gc.isenabled()
