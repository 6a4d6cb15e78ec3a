"""Reading a class list as a spreadsheet saves it."""

import csv
import io
import re
from pathlib import Path

from fogline.engine.text import quote
from fogline.scripts.common.files import read_text_file
from fogline.scripts.common.runtime import Failure

Rows = list[tuple[int, list[str]]]
"""The rows that are not empty, each with its line's number."""

_LARGEST_BYTES = 2**22
_DELIMITERS = ",;\t"
_MOST_TITLE_ROWS = 20
_LOGIN_HEADINGS = (
    *("login", "loginid", "sisloginid", "username", "user", "userid", "netid", "entrant"),
    *("email", "emailaddress", "name", "student", "studentid", "id"),
)
"""The best first."""


def read_roster(path: Path, column: str | None) -> list[tuple[str, dict[str, str]]]:
    """Each person's login, and all of their columns. `column` is the logins' heading."""
    text = read_text_file(path, _LARGEST_BYTES)
    try:
        tables = [_rows(text, delimiter) for delimiter in _DELIMITERS]
        heading_row, rows, index = _find_logins(tables, column)
        headings, people = _headings(heading_row), {}
        for line, cells in rows:
            login = cells[index] if index < len(cells) else ""
            if not any(map(str.isalnum, login)):
                raise ValueError(f"line {line} has no {headings[index]}")
            if len(cells) > len(headings):
                raise ValueError(f"line {line} has more cells than there are headings")
            if login.casefold() in people:
                raise ValueError(f"line {line} has {quote(login)} a second time")
            cells += [""] * (len(headings) - len(cells))
            people[login.casefold()] = login, dict(zip(headings, cells, strict=True))
        if not people:
            raise ValueError("it lists nobody")
    except (csv.Error, ValueError) as error:
        raise Failure(f"{path}: {error}. Nobody was added") from None
    return list(people.values())


def _rows(text: str, delimiter: str) -> Rows:
    reader, rows = (
        csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True),
        [],
    )
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((reader.line_num, cells))
    return rows


def _find_logins(tables: list[Rows], column: str | None) -> tuple[list[str], Rows, int]:
    """The headings, the rows below them, and which column has the logins."""
    for wanted in [_plain(column)] if column else _LOGIN_HEADINGS:
        for rows in tables:
            for number, (_, cells) in enumerate(rows[:_MOST_TITLE_ROWS]):
                if wanted in (headings := list(map(_plain, cells))):
                    return cells, rows[number + 1 :], headings.index(wanted)
    if column:
        raise ValueError(f"no column is headed {quote(column)}")
    if any(len(cells) > 1 for rows in tables for _, cells in rows):
        raise ValueError("no column is headed login, username, email or name; give --column")
    return ["login"], tables[0], 0


def _plain(heading: str) -> str:
    return re.sub(r"[\s_-]+", "", heading.casefold())


def _headings(cells: list[str]) -> list[str]:
    """Every one different, and none empty."""
    return [
        cell if cell and cell not in cells[:number] else f"{cell or 'column'} {number + 1}"
        for number, cell in enumerate(cells)
    ]
