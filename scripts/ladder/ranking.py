"""A ladder's ranking, for a terminal and for a spreadsheet."""

import csv
import io
import re
from typing import Any

from fogline.engine.text import printable
from fogline.scripts.common.runtime import say
from fogline.scripts.terminal.tables import new_table, plain, print_rich

_COUNTS = ("matches", "wins", "losses", "draws", "forfeits")
_CSV_COLUMNS = ("rank", "name", "rating", "uncertainty", *_COUNTS, "version", "house")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would turn into a formula, a number, a time, a truth value or a date.
_NOT_KEPT_AS_TEXT = re.compile(
    rf"\W.*|\d+(e\d+|[ap]m?)?|true|false|\d+{_MONTH}\d*|{_MONTH}\d+", re.IGNORECASE
)


def print_ranking(ladder: dict[str, Any]) -> None:
    numbers = "Rating", "Matches", "Won", "Lost", "Drawn", "Forfeits"
    table = new_table("#", "Entrant", *numbers, "", right=("#", *numbers))
    table.collapse_padding = True
    for row in ladder["ranking"]:
        rating = f"{row['rating']:.1f} ± {row['uncertainty']:.1f}"
        note = "house" if row["house"] else "online" if row["online"] else ""
        rank = row["rank"] if row["matches"] else "-"  # Its rating is only the starting one.
        cells = rank, row["name"], rating, *(row[key] for key in _COUNTS), note
        table.add_row(*map(plain, cells))
    if ladder["ranking"]:
        print_rich(table, "")
    state = f"The ladder {ladder['name']} is {ladder['status']}"
    say(f"{state}. Rated matches: {ladder['matches']:,}. {ladder['url']}")


def ranking_as_csv(ladder: dict[str, Any]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_CSV_COLUMNS)
    writer.writerows([_cell(row[key]) for key in _CSV_COLUMNS] for row in ladder["ranking"])
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.3f}"
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _NOT_KEPT_AS_TEXT.fullmatch(text) else text
