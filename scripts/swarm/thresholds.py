"""What a load test must achieve to pass."""

from dataclasses import dataclass

from fogline.scripts.swarm.report import Report


@dataclass(frozen=True)
class Thresholds:
    min_on_time: float | None = None
    max_overruns: int | None = None
    max_ack_ms: float | None = None

    def missed_by(self, report: Report) -> list[str]:
        """Each miss in words. A lost client or a desync is always one."""
        missed = [f"{count} clients lost: {why}" for why, count in report.clients_lost.items()]
        if report.desyncs:
            missed.append(f"{report.desyncs} desyncs")
        if self.min_on_time and report.plans_on_time is None:
            missed.append("no player was well-behaved, so no plan counts as on time")
        elif self.min_on_time and (report.plans_on_time or 0) < self.min_on_time:
            missed.append(f"plans on time are {report.plans_on_time}, below {self.min_on_time}")
        if self.max_overruns is not None and report.tick_overruns > self.max_overruns:
            missed.append(f"{report.tick_overruns} overruns, above {self.max_overruns}")
        if self.max_ack_ms is not None and report.ack_ms and report.ack_ms.p99 > self.max_ack_ms:
            missed.append(f"ack time is {report.ack_ms.p99} ms at p99, above {self.max_ack_ms}")
        return missed
