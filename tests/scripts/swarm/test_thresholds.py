import pytest

from fogline.scripts.swarm.load_test import Load
from fogline.scripts.swarm.report import Percentiles, Thresholds
from tests.scripts.swarm.outcomes import outcome_of

AT_THE_LIMITS = {"plans_on_time": 0.9, "tick_overruns": 2, "ack_ms": Percentiles(1, 50, 900)}


@pytest.mark.parametrize(
    ("figures", "missed"),
    [
        ({}, []),
        ({"plans_on_time": 0.8}, ["plans on time are 0.8, below 0.9"]),
        ({"plans_on_time": None}, ["no player was well-behaved, so no plan counts as on time"]),
        ({"tick_overruns": 3}, ["3 overruns, above 2"]),
        ({"ack_ms": Percentiles(1, 51, 51)}, ["ack time is 51 ms at p99, above 50"]),
        ({"desyncs": 2}, ["2 desyncs"]),
    ],
)
def test_each_miss_is_named(figures, missed):
    report = outcome_of(Load(1, 1, 1), **AT_THE_LIMITS | figures).report
    assert Thresholds(0.9, 2, 50).missed_by(report) == missed
