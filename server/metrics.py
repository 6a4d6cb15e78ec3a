"""What `/metrics` reports."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from math import inf
from pathlib import Path
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

_SECONDS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, inf)


class Durations:
    def __init__(self) -> None:
        self._counts, self.total = [0] * len(_SECONDS), 0.0

    def observe(self, seconds: float) -> None:
        self._counts[bisect_left(_SECONDS, seconds)] += 1
        self.total += seconds

    def observe_since(self, began: float) -> None:
        """`began` is a time of `perf_counter`."""
        self.observe(perf_counter() - began)

    def buckets(self) -> list[tuple[str, float]]:
        return list(zip(map(floatToGoString, _SECONDS), accumulate(self._counts), strict=True))


class Metrics(Collector):
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        # Plain numbers: the library's metrics take a lock, and these grow with every tick or frame.
        self.stage_seconds: dict[str, Durations] = defaultdict(Durations)
        self.commit_seconds = Durations()
        self.plans: dict[str, int] = defaultdict(int, STORED=0)
        self.sent_bytes = self.received_bytes = self.player_ticks = 0
        self.registry.register(self)
        self.overruns = self._counter("tick_overruns", "Deadlines moved because a tick was slow")
        self.evictions = self._counter("evictions", "Connections closed by a limit", "reason")
        self.failed_writes = self._counter("failed_writes", "Writes to a match's log that failed")
        self.connections = Gauge("fogline_connections", "Open sockets", registry=self.registry)
        self.matches = Gauge("fogline_matches", "Matches in memory", registry=self.registry)

    def collect(self) -> Iterator[Metric]:
        yield CounterMetricFamily("fogline_sent_bytes", "To sockets", self.sent_bytes)
        yield CounterMetricFamily("fogline_received_bytes", "From sockets", self.received_bytes)
        yield CounterMetricFamily(
            "fogline_player_ticks", "Connected players, summed over ticks", self.player_ticks
        )
        plans = CounterMetricFamily("fogline_plans", "By STORED or the error", labels=["outcome"])
        for outcome, count in self.plans.items():
            plans.add_metric([outcome], count)
        stages = HistogramMetricFamily("fogline_tick_stage_seconds", "Per tick", labels=["stage"])
        for stage, durations in self.stage_seconds.items():
            stages.add_metric([stage], durations.buckets(), durations.total)
        commits = HistogramMetricFamily("fogline_commit_seconds", "Time per database commit")
        commits.add_metric([], self.commit_seconds.buckets(), self.commit_seconds.total)
        yield from (plans, stages, commits)
        yield GaugeMetricFamily("fogline_peak_memory_bytes", "So far", _peak_memory_bytes())

    def _counter(self, name: str, about: str, *labels: str) -> Counter:
        return Counter(f"fogline_{name}", about, labels, registry=self.registry)


def _peak_memory_bytes() -> float:
    """Linux only, like the process's other metrics. getrusage would count the parent's peak."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+) kB", status.read_text() if status.exists() else "")
    return 1024 * int(found[1]) if found else 0
