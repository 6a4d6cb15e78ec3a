from collections import defaultdict

from msgspec.structs import replace

from fogline.scripts.swarm.counters import Counters
from fogline.scripts.swarm.load_test import Outcome
from fogline.scripts.swarm.report import build_report


def outcome_of(load, **figures):
    """The outcome of a load test in which nothing was measured but `figures`."""
    counters, metrics = Counters(), defaultdict(float)
    report = build_report(counters, load.tick_seconds, 0, 0, metrics, metrics)
    return Outcome(load, replace(report, **figures), counters.timings)
