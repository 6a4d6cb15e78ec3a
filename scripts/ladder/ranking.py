"""A ladder's ranking, for a terminal and for a spreadsheet."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fogline.scripts.common.csv_table import as_csv
from fogline.scripts.common.runtime import say
from fogline.scripts.terminal.tables import new_table, plain, print_rich

Roster = Mapping[str, Mapping[str, str]]
"""By entrant, and then by heading."""

_COUNTS = ("wins", "losses", "draws", "forfeits")
_CSV_COLUMNS = (
    *("rank", "name", "rating", "uncertainty", "matches", *_COUNTS),
    *("version", "house", "ranked_as"),
)
_ORDERS = {
    "cautious_rating": "Ranked by the rating less three uncertainties.",
    "rating": "Ranked by the rating.",
}


def print_ranking(ladder: dict[str, Any]) -> None:
    numbers = "Ranked as", "Rating", "Won", "Lost", "Drawn", "Forfeits"
    table = new_table("#", "Entrant", *numbers, "", right=("#", *numbers))
    table.collapse_padding = True
    for row in ladder["ranking"]:
        rank, ranked_as, rating = "-", "-", "-"
        if row["matches"]:
            rank, ranked_as = row["rank"], f"{row['ranked_as']:.1f}"
            rating = f"{row['rating']:.1f} ± {row['uncertainty']:.1f}"
        note = next((key for key in ("house", "hosted", "online") if row.get(key)), "")
        cells = rank, row["name"], ranked_as, rating, *(row[key] for key in _COUNTS), note
        table.add_row(*map(plain, cells))
    if ladder["ranking"]:
        print_rich(table, "")
        say(_ORDERS[ladder["ranked_by"]])
    if names := [row["name"] for row in ladder["disqualified"]]:
        say(f"Disqualified after the close: {', '.join(names)}.")
    state = f"The ladder {ladder['name']} is {ladder['status']}"
    say(f"{state}. Rated matches: {ladder['matches']:,}. {ladder['url']}")


def ranking_as_csv(ladder: dict[str, Any], roster: Roster) -> bytes:
    disqualified = [row | {"rank": "disqualified"} for row in ladder["disqualified"]]
    return with_roster(_CSV_COLUMNS, ladder["ranking"] + disqualified, roster)


def with_roster(columns: Sequence[str], rows: Iterable[dict[str, Any]], roster: Roster) -> bytes:
    """CSV with these `columns` of each entrant's row, and then what the roster says of it."""
    others = list(dict.fromkeys(heading for cells in roster.values() for heading in cells))
    headings = (f"roster {each}" if each.lower() in columns else each for each in others)
    cells = (
        [*(row[key] for key in columns), *map(roster.get(row["name"], {}).get, others)]
        for row in rows
    )
    return as_csv([*columns, *headings], cells)
