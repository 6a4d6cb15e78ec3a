"""The results of a load test, and the thresholds that they must meet."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

from msgspec import Struct
from rich import box
from rich.table import Table

from fogline.engine.text import printable
from fogline.scripts.swarm.counters import Counters

_SATURATED_CPU_SHARE = 0.85
_STRETCHED_RATIO = 1.02


class Percentiles(Struct):
    p50: float
    p99: float
    max: float

    def __str__(self) -> str:
        return f"{self.p50:.1f} / {self.p99:.1f} / {self.max:.1f}"


class Report(Struct):
    """A figure is None if nothing was there to measure."""

    plans_on_time: float | None
    tick_seconds: float
    """As asked for."""
    mean_tick_seconds: float | None
    """As played, over all matches."""
    tick_overruns: int
    desyncs: int
    views_checked: int
    bytes_per_player_tick: float | None
    bytes_per_spectator_tick: float | None
    server_cpu_us_per_player_tick: float | None
    server_peak_memory_mb: float | None
    ack_ms: Percentiles | None
    deadline_to_frame_ms: Percentiles | None
    rejections: dict[str, int]
    reconnections: int
    clients_lost: dict[str, int]
    swarm_cpu_share: float
    swarm_was_bottleneck: bool


def build_report(
    counters: Counters,
    tick_seconds: float,
    plans_due: int,
    swarm_cpu_share: float,
    growth: Mapping[str, float],
    metrics: Mapping[str, float],
) -> Report:
    cpu_us = 1e6 * growth.get("process_cpu_seconds_total", 0)
    real_ticks = list(chain(*counters.timings.tick_seconds().values()))
    return Report(
        plans_on_time=_ratio(counters.plans_on_time, plans_due, digits=6),
        tick_seconds=tick_seconds,
        mean_tick_seconds=_ratio(sum(real_ticks), len(real_ticks), digits=4),
        tick_overruns=int(growth["fogline_tick_overruns_total"]),
        desyncs=counters.desyncs,
        views_checked=counters.checks,
        bytes_per_player_tick=_ratio(counters.frame_bytes, counters.frames),
        bytes_per_spectator_tick=_ratio(counters.spectator_bytes, counters.spectator_frames),
        server_cpu_us_per_player_tick=_ratio(cpu_us, growth["fogline_player_ticks_total"]) or None,
        server_peak_memory_mb=_ratio(metrics["fogline_peak_memory_bytes"], 1e6) or None,
        ack_ms=percentiles_ms(counters.timings.ack_seconds.values()),
        deadline_to_frame_ms=percentiles_ms(counters.timings.frame_seconds.values()),
        rejections=dict(counters.rejections),
        reconnections=counters.reconnections,
        clients_lost=dict(counters.failures),
        swarm_cpu_share=round(swarm_cpu_share, 2),
        swarm_was_bottleneck=swarm_cpu_share > _SATURATED_CPU_SHARE,
    )


def warnings_about(report: Report) -> list[str]:
    """What makes a run worse than its share of plans on time suggests."""
    warnings, real, asked = [], report.mean_tick_seconds, report.tick_seconds
    if real and report.tick_overruns and real > _STRETCHED_RATIO * asked:
        warnings.append(f"The server fell behind: ticks of {asked:g} s took {real:.3f} s.")
    if report.swarm_was_bottleneck:
        advice = "Give it more --processes, or another machine."
        warnings.append(f"The swarm itself was the bottleneck, not the server. {advice}")
    return warnings


def report_rows(report: Report) -> dict[str, str]:
    """Labels and figures, without those that were not measured."""
    on_time, real = report.plans_on_time, report.mean_tick_seconds
    rows = {
        "Plans on time, of well-behaved players": None if on_time is None else f"{on_time:.3%}",
        "Tick, s: real mean / asked for": real and f"{real:.3f} / {report.tick_seconds:.3f}",
        "Tick overruns": report.tick_overruns,
        "Desyncs": f"{report.desyncs} in {report.views_checked} sampled views",
        "Bytes per player-tick": report.bytes_per_player_tick,
        "Bytes per spectator-tick": report.bytes_per_spectator_tick,
        "Server CPU per player-tick, µs": report.server_cpu_us_per_player_tick,
        "Server peak memory, MB": report.server_peak_memory_mb,
        "Plan to ack, ms: p50 / p99 / max": report.ack_ms,
        "Deadline to frame, ms: p50 / p99 / max": report.deadline_to_frame_ms,
        "Rejections": _listed(report.rejections),
        "Reconnections": report.reconnections or None,
        "Clients lost": _listed(report.clients_lost),
        "Busiest swarm process, of one core": f"{report.swarm_cpu_share:.0%}",
    }
    return {label: str(value) for label, value in rows.items() if value is not None}


def report_table(report: Report) -> Table:
    table = Table(box=box.SIMPLE, show_header=False, show_edge=False, pad_edge=False)
    table.add_column()
    table.add_column(justify="right")
    for row in report_rows(report).items():
        table.add_row(*row)
    return table


def _listed(counts: Mapping[str, int]) -> str | None:
    return "\n".join(f"{count} {printable(name)}" for name, count in sorted(counts.items())) or None


def _ratio(amount: float, per: float, digits: int = 1) -> float | None:
    return round(amount / per, digits) if per else None


def percentiles_ms(seconds: Iterable[Iterable[float]]) -> Percentiles | None:
    """Over all the given groups of durations together."""
    ordered = sorted(chain(*seconds))
    if not ordered:
        return None
    places = (len(ordered) - 1) // 2, (len(ordered) - 1) * 99 // 100, -1
    return Percentiles(*(round(1000 * ordered[place], 2) for place in places))


@dataclass(frozen=True)
class Thresholds:
    """What a load test must achieve to pass."""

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
