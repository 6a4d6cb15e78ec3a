"""A load test as one HTML file, which needs no script and no network."""

from collections.abc import Mapping, Sequence
from html import escape

from fogline.scripts.swarm.capacity import CapacitySearch
from fogline.scripts.swarm.chart import chart
from fogline.scripts.swarm.load_test import Outcome
from fogline.scripts.swarm.report import report_rows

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
        parts.append(chart(heading, seconds, load.ticks, asked_ms))
    parts.append(_table("The whole run", report_rows(outcome.report)))
    if search:
        verdicts = {str(trial.load): trial.verdict() for trial in search.trials}
        parts.append(_table("The search for the capacity", verdicts))
    return "\n".join([*parts, "</html>\n"])


def _table(heading: str, rows: Mapping[str, str]) -> str:
    cells = (f"<tr><th>{escape(k)}</th><td>{escape(v)}</td></tr>" for k, v in rows.items())
    return "\n".join([f"<h2>{heading}</h2><table>", *cells, "</table>"])
