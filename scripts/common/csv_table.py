"""The one writer of CSV, which keeps people's names as text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from fogline.engine.text import printable

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NUMBER = r"\d[\d\W]*"
# What a spreadsheet would turn into a formula, a number, a time, a truth value or a date.
_NOT_KEPT_AS_TEXT = re.compile(
    rf"\W.*|{_NUMBER}(e[+-]?\d+|[ap]m?)?|true|false|{_NUMBER}{_MONTH}[\d\W]*|{_MONTH}\W*{_NUMBER}",
    re.IGNORECASE,
)


def as_csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """In UTF-8. None is an empty cell. Text that a spreadsheet would change gets a `'` first."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in (columns, *rows))
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.3f}"
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _NOT_KEPT_AS_TEXT.fullmatch(text) else text
