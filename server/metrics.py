"""What `/metrics` reports."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.stage_seconds = self._histogram("tick_stage_seconds", "Time per tick stage", "stage")
        self.commit_seconds = self._histogram("commit_seconds", "Time per database commit")
        self.overruns = self._counter("tick_overruns", "Deadlines moved because a tick was slow")
        self.plans = self._counter("plans", "Plans, by STORED or the rejection's error", "outcome")
        self.sent_bytes = self._counter("sent_bytes", "Bytes written to sockets")
        self.received_bytes = self._counter("received_bytes", "Bytes read from sockets")
        self.evictions = self._counter("evictions", "Connections closed by a limit", "reason")
        self.failed_writes = self._counter("failed_writes", "Writes to a match's log that failed")
        self.connections = Gauge("fogline_connections", "Open sockets", registry=self.registry)
        self.matches = Gauge("fogline_matches", "Matches in memory", registry=self.registry)

    def _counter(self, name: str, about: str, *labels: str) -> Counter:
        return Counter(f"fogline_{name}", about, labels, registry=self.registry)

    def _histogram(self, name: str, about: str, *labels: str) -> Histogram:
        return Histogram(f"fogline_{name}", about, labels, registry=self.registry, buckets=_SECONDS)
