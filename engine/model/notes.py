"""What a bot says and draws about a tick. It never reaches the game, a rival or a replay."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.plan_validation import is_cell, is_id
from fogline.engine.model.plans import json_form
from fogline.engine.text import printable
from fogline.engine.whole_numbers import with_whole_numbers

MOST_NOTES, MOST_CELLS, LONGEST_TEXT = 100, 2000, 300
"""In one tick."""
_COLOUR = re.compile(r"[a-z]{1,24}|#([0-9a-f]{3}){1,2}", re.IGNORECASE)


class Note(Struct, omit_defaults=True):
    text: str = ""
    at: Cell | None = None
    unit: str | None = None
    cells: list[Cell] = []
    colour: str | None = None


class TickNotes(Struct, omit_defaults=True):
    notes: list[Note] = []
    log: list[str] = []
    """The lines that the bot printed in the tick."""


NotesByPlayer = dict[str, dict[int, TickNotes]]


class _Sent(Struct, forbid_unknown_fields=True):
    text: Any = ""
    at: Any = None
    unit: Any = None
    cells: list[Any] = []
    colour: str | None = None
    color: str | None = None


def read_notes(sent: object) -> list[Note]:
    """Never raises: a mistake becomes a note that names it, and so does passing a limit."""
    entries = sent if isinstance(sent, list) else [] if sent is None else [sent]
    notes, cells_left = [], MOST_CELLS
    for entry in entries[:MOST_NOTES]:
        try:
            note = _read_note(entry, cells_left)
        except (ValueError, TypeError, RecursionError) as error:
            note = Note(printable(f"A note was left out: {error}")[:LONGEST_TEXT])
        notes.append(note)
        cells_left -= len(note.cells)
    if len(entries) > MOST_NOTES:
        notes[-1] = Note(f"{len(entries) - MOST_NOTES + 1} more notes were left out.")
    return notes


def _sent_map(entry: object) -> _Sent:
    return msgspec.convert(with_whole_numbers(json_form(entry)), _Sent)


def _read_note(entry: object, most_cells: int) -> Note:
    sent = _Sent(entry) if isinstance(entry, str) else _sent_map(entry)
    place, colour = sent.at or sent.unit, sent.colour or sent.color
    cells = [sent.cells] if is_cell(sent.cells) else sent.cells
    if not (place is None or is_id(place) or is_cell(place)):
        raise ValueError("`at` is a cell or an object's id")
    if len(cells) > most_cells:
        raise ValueError(f"a tick's drawings have at most {MOST_CELLS:,} cells")
    if not all(map(is_cell, cells)):
        raise ValueError("`cells` is a cell, or a list of cells")
    return Note(
        printable(str(sent.text)[:LONGEST_TEXT])[:LONGEST_TEXT],
        (place[0], place[1]) if is_cell(place) else None,
        place if is_id(place) else None,
        [(x, y) for x, y in cells],
        colour if colour and _COLOUR.fullmatch(colour) else None,
    )
