from array import array
from collections import defaultdict
from random import Random

from fogline.scripts.swarm.counters import Counters
from fogline.scripts.swarm.report import Percentiles, build_report


def report_of(counters):
    return build_report(counters, 0, 0, defaultdict(float), defaultdict(float))


def test_percentiles_are_in_milliseconds_over_the_timings_of_all_workers():
    seconds = Random(0).sample([ms / 1000 for ms in range(1, 201)], 200)
    first, second = (Counters(ack_seconds=array("f", seconds[n::2])) for n in range(2))
    assert report_of(first + second).ack_ms == Percentiles(p50=100, p99=198, max=200)


def test_what_was_not_measured_is_none():
    report = report_of(Counters())
    assert (report.ack_ms, report.plans_on_time, report.bytes_per_player_tick) == (None, None, None)
