"""A line chart of durations over the ticks of a load test, as SVG."""

from collections.abc import Sequence
from html import escape
from itertools import count
from math import ceil, floor, log10

from msgspec import structs

from fogline.scripts.swarm.report import Percentiles, percentiles_ms
from fogline.scripts.swarm.timings import SecondsByTick

_WIDTH, _HEIGHT = 860, 220
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 836, 12, 180
_MOST_POINTS = 200


def chart(title: str, seconds: SecondsByTick, last_tick: int, asked_ms: float = 0) -> str:
    """A line for each percentile, whose CSS class is its name, and a level line at `asked_ms`."""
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
