"""A load test as one HTML file, which needs no script and no network."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import count
from math import ceil, floor, log10

from msgspec import structs

from fogline.scripts.swarm.capacity import CapacitySearch
from fogline.scripts.swarm.counters import SecondsByTick
from fogline.scripts.swarm.load_test import Outcome
from fogline.scripts.swarm.report import Percentiles, percentiles_ms, report_rows

_STYLE = """
body { max-width: 860px; margin: 32px auto; padding: 0 16px; background: #0b0e14; color: #e6ebf2;
       font: 15px / 1.45 system-ui, sans-serif; color-scheme: dark; }
h1 { font-size: 22px; }
h2 { margin: 28px 0 4px; font-size: 16px; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 4px 0; border-bottom: 1px solid #2c3646; vertical-align: top; }
th { color: #93a0b4; font-weight: normal; text-align: left; }
td { text-align: right; white-space: pre-line; font-variant-numeric: tabular-nums; }
path { fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round;
       stroke-linejoin: round; }
text { fill: #93a0b4; font-size: 12px; text-anchor: middle; }
.level { text-anchor: end; dominant-baseline: middle; }
.grid { color: #2c3646; stroke-width: 1; }
.asked { color: #e6ebf2; stroke-width: 1; stroke-dasharray: 4 6; }
.p50 { color: #6cb6ff; }
.p99 { color: #ffd75e; }
.max, .remark { color: #ff9a8a; }
.legend { margin: 0; font-size: 13px; }
.legend span { margin-right: 16px; }
"""
_LEGEND = (
    '<span class="p50">━ median</span><span class="p99">━ 99th percentile</span>'
    '<span class="max">━ longest</span>'
)
_WIDTH, _HEIGHT = 860, 220
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 836, 12, 180
_MOST_POINTS = 200


def report_page(outcome: Outcome, remarks: Sequence[str], search: CapacitySearch | None) -> str:
    load, timings = outcome.load, outcome.timings
    title = escape(f"{load}, for {load.ticks:,} ticks of {load.tick_seconds:g} s")
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Fogline swarm: {title}</title><style>{_STYLE}</style><h1>{title}</h1>",
        f"<p>{escape(search.conclusion())}</p>" if search else "",
        *(f'<p class="remark">{escape(remark)}</p>' for remark in remarks),
    ]
    for heading, seconds, asked_ms in (
        ("Tick time, from deadline to deadline", timings.tick_seconds(), 1000 * load.tick_seconds),
        ("From a plan to its ack", timings.ack_seconds, 0),
        ("From a deadline to the next frame", timings.frame_seconds, 0),
    ):
        legend = _LEGEND + ("<span>┅ asked for</span>" if asked_ms else "")
        parts.append(f'<h2>{heading}, in ms</h2><p class="legend">{legend}</p>')
        parts.append(_chart(heading, seconds, load.ticks, asked_ms))
    parts.append(_table("The whole run", report_rows(outcome.report)))
    if search:
        verdicts = {str(trial.load): trial.verdict() for trial in search.trials}
        parts.append(_table("The search for the capacity", verdicts))
    return "\n".join([*parts, "</html>\n"])


def _table(heading: str, rows: Mapping[str, str]) -> str:
    cells = (f"<tr><th>{escape(k)}</th><td>{escape(v)}</td></tr>" for k, v in rows.items())
    return "\n".join([f"<h2>{heading}</h2><table>", *cells, "</table>"])


def _chart(title: str, seconds: SecondsByTick, last_tick: int, asked_ms: float = 0) -> str:
    """SVG with a line per percentile, whose CSS class is its name, and a level at `asked_ms`."""
    points = _points(seconds)
    if not points:
        return "<p>Nothing was there to measure.</p>"
    levels = _round_numbers(1.05 * max(asked_ms, *(p.max for p in points.values())) or 1, 5)

    def x(tick: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * (tick - 1) / max(1, last_tick - 1):.1f}"

    def y(ms: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * ms / levels[-1]:.1f}"

    shapes = [f'<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 4}">Tick</text>']
    for ms in levels:
        shapes.append(f'<path class="grid" d="M{_LEFT} {y(ms)}H{_RIGHT}"/>')
        shapes.append(f'<text class="level" x="{_LEFT - 8}" y="{y(ms)}">{ms:,.10g}</text>')
    for tick in _round_numbers(max(last_tick, 10), 10):
        if 1 <= tick <= last_tick:
            shapes.append(f'<text x="{x(tick)}" y="{_BOTTOM + 18}">{tick:,.0f}</text>')
    for name in reversed([field.name for field in structs.fields(Percentiles)]):
        corners = [f"{x(tick)} {y(getattr(point, name))}" for tick, point in points.items()]
        # The first corner comes twice, so that a single one still shows, as a dot.
        shapes.append(f'<path class="{name}" d="M{corners[0]}L{" ".join(corners)}"/>')
    if asked_ms:
        shapes.append(f'<path class="asked" d="M{_LEFT} {y(asked_ms)}H{_RIGHT}"/>')
    svg = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}">'
    return "\n".join([svg, *shapes, "</svg>"])


def _points(seconds: SecondsByTick) -> dict[int, Percentiles]:
    """A long run has one point for several ticks, at the last of them."""
    ticks = sorted(seconds)
    size = ceil(len(ticks) / _MOST_POINTS) or 1
    groups = (ticks[first : first + size] for first in range(0, len(ticks), size))
    return {
        group[-1]: point
        for group in groups
        if (point := percentiles_ms(seconds[tick] for tick in group))
    }


def _round_numbers(highest: float, most_steps: int) -> Sequence[float]:
    """From 0 to at least `highest`, in steps of 1, 2 or 5 times a power of ten."""
    powers = count(floor(log10(highest / most_steps)))
    steps = (digit * 10.0**power for power in powers for digit in (1, 2, 5))
    step = next(step for step in steps if step * most_steps >= highest)
    return [number * step for number in range(ceil(highest / step) + 1)]
