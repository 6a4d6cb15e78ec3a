from collections import defaultdict
from random import Random

import pytest

from fogline.scripts.swarm.counters import Counters
from fogline.scripts.swarm.report import Percentiles, build_report, report_rows, warnings_about


def report_of(counters, overruns=0):
    growth = defaultdict(float, fogline_tick_overruns_total=overruns)
    return build_report(counters, 1, 0, 0, growth, defaultdict(float))


def with_deadlines(**by_match):
    counters = Counters()
    for match_id, deadlines in by_match.items():
        for tick, deadline in deadlines.items():
            counters.timings.add_deadline(match_id, tick, deadline)
    return counters


def test_percentiles_are_in_milliseconds_over_the_timings_of_all_workers():
    workers = Counters(), Counters()
    for number, ms in enumerate(Random(0).sample(range(1, 201), 200)):
        workers[number % 2].timings.ack_seconds[number % 7].append(ms / 1000)
    assert report_of(workers[0] + workers[1]).ack_ms == Percentiles(p50=100, p99=198, max=200)


def test_what_was_not_measured_is_none():
    report = report_of(with_deadlines(a={1: 10}))
    assert (report.ack_ms, report.plans_on_time, report.bytes_per_player_tick) == (None, None, None)
    assert report.mean_tick_seconds is None


def test_the_real_tick_is_the_mean_of_all_matches_without_the_ticks_that_nobody_saw():
    report = report_of(with_deadlines(a={1: 10, 2: 11, 3: 13}, b={1: 50, 2: 53, 9: 90}))
    assert report.mean_tick_seconds == 2
    assert report_rows(report)["Tick, s: real mean / asked for"] == "2.000 / 1.000"


def test_a_worker_that_reads_its_frames_late_does_not_stretch_the_tick():
    prompt, late = with_deadlines(a={1: 10, 2: 11}), with_deadlines(a={1: 10, 2: 11.5})
    assert [report_of(both).mean_tick_seconds for both in (prompt + late, late + prompt)] == [1, 1]


@pytest.mark.parametrize(
    ("real", "overruns", "warnings"),
    [
        (1.5, 1, ["The server fell behind: ticks of 1 s took 1.500 s."]),
        (1.01, 1, []),
        (1.05, 0, []),
    ],
)
def test_ticks_that_overruns_stretched_get_a_warning(real, overruns, warnings):
    assert warnings_about(report_of(with_deadlines(a={1: 0, 2: real}), overruns)) == warnings
