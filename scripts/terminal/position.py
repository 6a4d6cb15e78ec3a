"""Printing one tick as text: the board, and each object's order and notes."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rich.console import RenderableType

from fogline.engine import Action, Cell, Piece, View
from fogline.engine.geometry.grid import HEX
from fogline.engine.model.notes import Note, TickNotes
from fogline.scripts.terminal.board import Mark, board, ground_mark, place_of
from fogline.scripts.terminal.tables import Palette, plain

_BORDER = 2
_WIDEST = 36
_ID_DIGITS = 4
_CELLS_LISTED = 12


def boards(views: Sequence[View], palette: Palette) -> Iterator[RenderableType]:
    """All that any of these players sees, as one board for each group of objects."""
    pieces = {p.id: p for view in views for p in view.objects}
    pieces |= {p.id: replace(p, owner=v.player) for v in views for p in v.objects if p.controlled}
    resources = {cell for view in views for cell in view.resource_cells}

    def ground(cell: Cell) -> Mark:
        seen = next(filter(None, (view.ground(cell) for view in views)), None)
        return ground_mark(seen, cell in resources)

    for group in _groups([piece.position for piece in pieces.values()]):
        rules, beacon = views[0].rules, views[0].beacon.position
        columns, lines = zip(*(place_of(rules.grid, cell) for cell in group), strict=True)
        left, top = min(columns) - _BORDER, min(lines) - _BORDER
        corners = (left, top), (max(columns) + _BORDER, max(lines) + _BORDER)
        span = f"x runs from {left} to {corners[1][0]}, and y down from {top} to {corners[1][1]}"
        where = f"The leftmost object is at {list(min(group))}"
        yield plain(f"{where}." if rules.grid is HEX else f"{where}; {span}.", "dim")
        yield board(rules, corners, ground, pieces.values(), beacon, palette)


def _groups(cells: list[Cell]) -> Iterator[set[Cell]]:
    """In groups that each fit a screen's width, however far apart the groups are."""
    left_over = sorted(cells)
    while left_over:
        x, y = left_over[0]
        group = {c for c in left_over if c[0] - x < _WIDEST and abs(c[1] - y) < _WIDEST}
        left_over = [cell for cell in left_over if cell not in group]
        yield group


def piece_in_words(piece: Piece) -> str:
    if piece.type == "CORE":
        return "Core"
    return f"{piece.type.capitalize()} {piece.id[-_ID_DIGITS:]} at {list(piece.position)}"


def action_in_words(action: Action) -> str:
    cell = action.expected_cell or action.target
    enemy = action.target_id and action.target_id[-_ID_DIGITS:]
    parts = action.type, action.direction, action.unit_type, enemy, cell and str(list(cell))
    return " ".join(filter(None, parts))


def notes_in_words(view: View, said: TickNotes) -> Iterator[str]:
    pieces = {piece.id: piece_in_words(piece) for piece in view.objects}
    for note in said.notes:
        about = pieces.get(note.unit, note.unit) if note.unit else note.at and str(list(note.at))
        said_and_drawn = ", ".join(filter(None, [note.text, _drawing(note) if note.cells else ""]))
        yield f"  Note{f' on {about}' if about else ''}: {said_and_drawn}"
    yield from (f"  | {line}" for line in said.log)


def _drawing(note: Note) -> str:
    cells = " ".join(str(list(cell)) for cell in note.cells[:_CELLS_LISTED])
    more = f" and {len(note.cells) - _CELLS_LISTED} more" * (len(note.cells) > _CELLS_LISTED)
    return f"draws {cells}{more}" + (f" in {note.colour}" if note.colour else "")
