"""A tournament's result as one HTML file, which needs no script and no network."""

from collections.abc import Iterator, Sequence
from html import escape

from fogline.engine.text import printable
from fogline.scripts.contests.ratings import Rating, Record, Results

UNCERTAINTY = (
    "± is one standard deviation: a bot's true rating is probably within twice that.",
    "Where two ratings differ by less than their ± together, the order is still open.",
)
_STYLE = """
body { margin: 32px min(32px, 4vw); font: 15px / 1.45 system-ui, sans-serif; }
p, ul, .ranking { max-width: 1100px; }
h1 { font-size: 22px; }
h2 { margin: 28px 0 4px; font-size: 17px; }
p, thead, .number { color: #555; }
.scrolls { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 8px; border-bottom: 1px solid #ddd; text-align: right; white-space: nowrap; }
.name { max-width: min(30vw, 18em); overflow: hidden;
        text-align: left; text-overflow: ellipsis; }
.plot { width: 100%; min-width: 20vw; }
svg { display: block; width: 100%; height: 14px; overflow: visible; }
line { stroke: #2563a8; stroke-width: 2; }
circle { fill: #2563a8; }
.grid th, .grid td { padding: 4px 6px; border: 1px solid #ddd; font-size: 13px; }
.grid td { text-align: center; }
.grid .name { position: sticky; left: 0; background: white; }
li { overflow-wrap: anywhere; }
@media (max-width: 600px) { table { font-size: 12px; } th, td { padding: 4px 3px; }
  thead th { vertical-align: bottom; } .plot { min-width: 10vw; }
  .ranking .name { max-width: 22vw; } .plot ~ th { writing-mode: vertical-rl; } }
"""


def results_page(results: Results) -> str:
    rated = [rating for rating in results.ratings if rating.rank]
    state = f"{len(results.matches):,} of {results.planned:,} matches"
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>Fogline tournament</title><style>{_STYLE}</style><h1>Fogline tournament</h1>",
        f"<p>{state} under the rules {_text(results.rules)}.",
        "" if results.is_finished else "<strong>It is not finished.</strong>",
        f"<h2>Ranking</h2><p>Each bar is the rating ± its uncertainty. {' '.join(UNCERTAINTY)}",
        '<div class="scrolls"><table class="ranking">',
        *_ranking_rows(rated),
        "</table></div>",
    ]
    if others := [rating for rating in results.ratings if not rating.rank]:
        parts.append("<h2>Not ranked</h2><ul>")
        for rating in others:
            why = rating.failure.what if rating.failure else "has no match that counts"
            parts.append(f"<li><strong>{_name(rating)}</strong> {_text(why)}.")
        parts.append("</ul>")
    parts += [
        "<h2>Head to head</h2><p>The row's wins, draws and losses against the column.",
        '<div class="scrolls"><table class="grid">',
        *_grid_rows(rated, results),
        "</table></div></html>\n",
    ]
    return "\n".join(parts)


def _ranking_rows(ratings: Sequence[Rating]) -> Iterator[str]:
    ranges = [(r.rating or 0, r.uncertainty or 0) for r in ratings]
    least = min((rating - spread for rating, spread in ranges), default=0)
    most = max((rating + spread for rating, spread in ranges), default=0)
    yield '<thead><tr><th>#<th class="name">Bot<th>Rating<th class="plot">'
    yield "<th>Matches<th>Wins<th>Draws<th>Losses<th>Forfeits<tbody>"
    for r, (rating, spread) in zip(ratings, ranges, strict=True):
        values = rating - spread, rating, rating + spread
        low, middle, high = (f"{(value - least) / (most - least):.1%}" for value in values)
        bar = f'<line x1="{low}" x2="{high}" y1="7" y2="7"/><circle cx="{middle}" cy="7" r="4"/>'
        yield f"<tr><td>{r.rank}{_name_cell(r)}<td>{rating:.1f} ± {spread:.1f}"
        yield f'<td><svg aria-hidden="true">{bar}</svg>'
        yield "".join(f"<td>{n}" for n in (r.matches, r.wins, r.draws, r.losses, r.forfeits))


def _grid_rows(ratings: Sequence[Rating], results: Results) -> Iterator[str]:
    numbered = list(enumerate(ratings, 1))
    yield "<thead><tr><th><th>"
    yield "".join(f'<th title="{_text(r.shown)}">{number}' for number, r in numbered) + "<tbody>"
    for number, rating in numbered:
        records = results.head_to_head[rating.name]
        cells = (_record_cell(records.get(rival.name)) for rival in ratings)
        yield f'<tr><th class="number">{number}{_name_cell(rating)}{"".join(cells)}'


def _name_cell(rating: Rating) -> str:
    return f'<th class="name" title="{_text(rating.shown)}">{_name(rating)}'


def _name(rating: Rating) -> str:
    """A right-to-left label must not reorder what follows it."""
    after_label = rating.shown.removeprefix(rating.label)
    return f"<bdi>{_text(rating.label)}</bdi>{_text(after_label)}"


def _record_cell(record: Record | None) -> str:
    """Blue for a lead and orange for a deficit, which the colour-blind tell apart too."""
    if not record:
        return "<td>"
    lead = (record.wins - record.losses) / (record.wins + record.draws + record.losses)
    colour = "37 99 168" if lead > 0 else "230 120 20"
    return f'<td style="background: rgb({colour} / {0.4 * abs(lead):.0%})">{record}'


def _text(text: str) -> str:
    return escape(printable(text))
