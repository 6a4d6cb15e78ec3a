"""What `/metrics` reports."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

_SECONDS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)


class Metrics(Collector):
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        stages = self._histogram("tick_stage_seconds", "Time per tick stage", "stage")
        # Looking up a label costs as much as using it, and every tick of every match needs these.
        self.stage_seconds = cache(stages.labels)
        self.commit_seconds = self._histogram("commit_seconds", "Time per database commit")
        self.overruns = self._counter("tick_overruns", "Deadlines moved because a tick was slow")
        self.player_ticks = self._counter("player_ticks", "Connected players, summed over ticks")
        self.plans = self._counter("plans", "Plans, by STORED or the rejection's error", "outcome")
        self.stored_plans = self.plans.labels("STORED")
        # Plain integers, because a counter takes a lock and these grow with every frame.
        self.sent_bytes = self.received_bytes = 0
        self.registry.register(self)
        self.evictions = self._counter("evictions", "Connections closed by a limit", "reason")
        self.failed_writes = self._counter("failed_writes", "Writes to a match's log that failed")
        self.connections = Gauge("fogline_connections", "Open sockets", registry=self.registry)
        self.matches = Gauge("fogline_matches", "Matches in memory", registry=self.registry)

    def collect(self) -> Iterator[Metric]:
        yield CounterMetricFamily("fogline_sent_bytes", "To sockets", self.sent_bytes)
        yield CounterMetricFamily("fogline_received_bytes", "From sockets", self.received_bytes)
        yield GaugeMetricFamily("fogline_peak_memory_bytes", "So far", _peak_memory_bytes())

    def _counter(self, name: str, about: str, *labels: str) -> Counter:
        return Counter(f"fogline_{name}", about, labels, registry=self.registry)

    def _histogram(self, name: str, about: str, *labels: str) -> Histogram:
        return Histogram(f"fogline_{name}", about, labels, registry=self.registry, buckets=_SECONDS)


def _peak_memory_bytes() -> float:
    """Linux only, like the process's other metrics. getrusage would count the parent's peak."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+) kB", status.read_text() if status.exists() else "")
    return 1024 * int(found[1]) if found else 0
