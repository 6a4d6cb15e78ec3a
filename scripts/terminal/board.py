"""Square and hex boards for a terminal."""

from collections.abc import Callable, Iterable

from rich.text import Text

from fogline.engine import Cell, Ground, Piece, Rules
from fogline.engine.geometry.grid import HEX, Grid
from fogline.engine.text import printable
from fogline.scripts.terminal.tables import Palette

Place = tuple[int, int]
"""A column of cells, and a line of text."""
Mark = tuple[str, str]
"""A character and its style."""

_UNKNOWN: Mark = " ", ""
_RESOURCE: Mark = "$", "bold yellow"
_BEACON: Mark = "*", "bold black on bright_yellow"
_ZONE: Mark = ":", "yellow"
_BLOCKED: dict[str, Mark] = {
    "MOUNTAIN": ("#", "grey50"),
    "OCEAN": ("~", "blue"),
    "LAKE": ("~", "blue"),
}


def legend(rules: Rules) -> Text:
    ground = "# mountain  ~ water  2-7 cost" if rules.grid is HEX else "# obstacle"
    ground += "" if rules.zone_radius is None else "  : zone"
    return Text(f"C Core  W Worker  V Vanguard  R Ranger  * Beacon  $ resource  {ground}", "dim")


def column_width(grid: Grid) -> int:
    """In characters: one for each object that a cell holds, and on hexes a gap."""
    return 3 if grid is HEX else 2


def place_of(grid: Grid, cell: Cell) -> Place:
    """A hex is two lines high, so that neighbouring columns can interlock."""
    return (cell[0], 2 * cell[1] + cell[0]) if grid is HEX else cell


def _cell_at(grid: Grid, column: int, line: int) -> Cell | None:
    if grid is not HEX:
        return column, line
    return None if (line - column) % 2 else (column, (line - column) // 2)


def ground_mark(ground: Ground | None, has_resource: bool) -> Mark:
    if ground is None:
        return _UNKNOWN
    if has_resource:
        return _RESOURCE
    if ground.cost is None:
        return _BLOCKED[ground.base]
    return (".", "grey30") if ground.cost == 1 else (str(ground.cost), "dark_green")


def board(
    rules: Rules,
    corners: tuple[Place, Place],
    ground: Callable[[Cell], Mark],
    pieces: Iterable[Piece],
    beacon: Cell,
    palette: Palette,
) -> Text:
    grid, has_zone = rules.grid, rules.zone_radius is not None
    marks: dict[Cell, list[Mark]] = {}
    for piece in sorted(pieces, key=lambda piece: piece.type):
        letter = printable(piece.type)[:1]
        marks.setdefault(piece.position, []).append((letter, f"bold {palette[piece.owner]}"))
    marks[beacon] = [*marks.get(beacon, [])[:1], _BEACON]
    (left, top), (right, bottom), width = *corners, column_width(grid)
    text = Text(no_wrap=True, overflow="crop")
    for line in range(top, bottom + 1):
        for column in range(left, right + 1):
            cell = _cell_at(grid, column, line)
            shown = marks.get(cell) or [ground(cell)] if cell else []
            if cell and has_zone and rules.in_zone(cell):
                shown = [*shown, _ZONE]
            text.append_tokens([*shown, *[_UNKNOWN] * width][:width])
        text.append("\n" if line < bottom else "")
    return text
