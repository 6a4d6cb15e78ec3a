"""The results of a load test."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from rich import box
from rich.table import Table

from fogline.scripts.swarm.counters import Tally

_SATURATED_CPU_SHARE = 0.85


class Spread(Struct):
    p50: float
    p99: float
    max: float

    def __str__(self) -> str:
        return f"{self.p50:.1f} / {self.p99:.1f} / {self.max:.1f}"


class Figures(Struct):
    """A figure is None if nothing was there to measure."""

    plans_on_time: float | None
    tick_overruns: int
    desyncs: int
    views_checked: int
    bytes_per_player_tick: float | None
    bytes_per_spectator_tick: float | None
    server_cpu_us_per_player_tick: float | None
    server_peak_memory_mb: float | None
    ack_ms: Spread | None
    deadline_to_frame_ms: Spread | None
    rejections: dict[str, int]
    reconnections: int
    clients_lost: dict[str, int]
    swarm_cpu_share: float
    swarm_was_bottleneck: bool


def figures_of(
    tally: Tally,
    plans_due: int,
    swarm_cpu_share: float,
    growth: Mapping[str, float],
    metrics: Mapping[str, float],
) -> Figures:
    cpu_us = 1e6 * growth.get("process_cpu_seconds_total", 0)
    return Figures(
        plans_on_time=_ratio(tally.plans_on_time, plans_due, digits=6),
        tick_overruns=int(growth["fogline_tick_overruns_total"]),
        desyncs=tally.desyncs,
        views_checked=tally.checks,
        bytes_per_player_tick=_ratio(tally.frame_bytes, tally.frames),
        bytes_per_spectator_tick=_ratio(tally.spectator_bytes, tally.spectator_frames),
        server_cpu_us_per_player_tick=_ratio(cpu_us, growth["fogline_player_ticks_total"]) or None,
        server_peak_memory_mb=_ratio(metrics["fogline_peak_memory_bytes"], 1e6) or None,
        ack_ms=_spread_ms(tally.ack_seconds),
        deadline_to_frame_ms=_spread_ms(tally.frame_seconds),
        rejections=dict(tally.rejections),
        reconnections=tally.reconnections,
        clients_lost=dict(tally.failures),
        swarm_cpu_share=round(swarm_cpu_share, 2),
        swarm_was_bottleneck=swarm_cpu_share > _SATURATED_CPU_SHARE,
    )


def figures_table(figures: Figures) -> Table:
    on_time = figures.plans_on_time
    rows = {
        "Plans on time, of well-behaved players": None if on_time is None else f"{on_time:.3%}",
        "Tick overruns": figures.tick_overruns,
        "Desyncs": f"{figures.desyncs} in {figures.views_checked} sampled views",
        "Bytes per player-tick": figures.bytes_per_player_tick,
        "Bytes per spectator-tick": figures.bytes_per_spectator_tick,
        "Server CPU per player-tick, µs": figures.server_cpu_us_per_player_tick,
        "Server peak memory, MB": figures.server_peak_memory_mb,
        "Plan to ack, ms: p50 / p99 / max": figures.ack_ms,
        "Deadline to frame, ms: p50 / p99 / max": figures.deadline_to_frame_ms,
        "Rejections": _listed(figures.rejections),
        "Reconnections": figures.reconnections or None,
        "Clients lost": _listed(figures.clients_lost),
        "Busiest swarm process, of one core": f"{figures.swarm_cpu_share:.0%}",
    }
    table = Table(box=box.SIMPLE, show_header=False, show_edge=False, pad_edge=False)
    table.add_column()
    table.add_column(justify="right")
    for label, value in rows.items():
        if value is not None:
            table.add_row(label, str(value))
    return table


def _listed(counts: Mapping[str, int]) -> str | None:
    return "\n".join(f"{count} {name}" for name, count in sorted(counts.items())) or None


def _ratio(amount: float, per: float, digits: int = 1) -> float | None:
    return round(amount / per, digits) if per else None


def _spread_ms(seconds: Sequence[float]) -> Spread | None:
    if not seconds:
        return None
    ordered = sorted(seconds)
    places = (len(ordered) - 1) // 2, (len(ordered) - 1) * 99 // 100, -1
    return Spread(*(round(1000 * ordered[place], 2) for place in places))
