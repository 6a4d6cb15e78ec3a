import gc

import pytest

from bench.engine import STAGES, measure
from fogline.engine.rulesets import CLASSIC, MODERN


@pytest.mark.parametrize("rules", [CLASSIC, MODERN])
@pytest.mark.parametrize("crowded", [False, True])
def test_every_stage_is_reported_with_the_sizes(crowded, rules):
    results = measure({10: 2, 20: 1}, rounds=2, crowded=crowded, rules=rules)
    assert list(results) == [10, 20]
    for result in results.values():
        assert set(result) == {*STAGES, "frame_bytes", "json_bytes"}
        assert 0 < result["frame_bytes"] < result["json_bytes"]
    assert gc.isenabled()
