import gc

import pytest

from fogline.scripts.bench.engine import STAGES, measure


@pytest.mark.parametrize("crowded", [False, True])
def test_every_stage_is_reported_with_the_sizes(crowded):
    result = measure(players=20, crowded=crowded, ticks=2)
    assert set(result) == {*STAGES, "frame_bytes", "json_bytes"}
    assert 0 < result["frame_bytes"] < result["json_bytes"]
    assert gc.isenabled()
