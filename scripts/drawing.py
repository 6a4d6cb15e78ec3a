"""Boards, standings and events for a terminal."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle

from rich import box
from rich.table import Table
from rich.text import Text

from fogline.engine import Cell, Event, Piece, Standing
from fogline.protocol.messages import Region

LEGEND = "C Core  W Worker  V Vanguard  R Ranger  * Beacon  $ resource  # obstacle"
_COLOURS = ("bright_cyan", "orange1", "bright_green", "orchid1", "dodger_blue1", "yellow1", "red1")
_NEWS = {
    "BEACON_PICKED_UP": "picks up the Beacon",
    "BEACON_DROPPED": "drops the Beacon",
    "BEACON_DROPPED_ON_DEATH": "loses the Beacon",
    "CORE_DESTROYED": "loses its Core",
    "CORE_RESPAWNED": "has a new Core",
}
_GROUND_STYLES = {"#": "grey50", "$": "bold yellow", ".": "grey30"}


class Palette:
    """Gives each player a colour, the first time that it is asked for one."""

    def __init__(self) -> None:
        self._colours: dict[str | None, str] = {None: "bright_white"}
        self._unused = cycle(_COLOURS)

    def __getitem__(self, player: str | None) -> str:
        if player not in self._colours:
            self._colours[player] = next(self._unused)
        return self._colours[player]


def board(
    region: Region,
    ground: Callable[[Cell], str],
    pieces: Iterable[Piece],
    beacon: Cell,
    palette: Palette,
) -> Text:
    """Two characters a cell, one for each object that it can hold."""
    marks: dict[Cell, list[tuple[str, str]]] = {}
    for piece in sorted(pieces, key=lambda piece: piece.type):
        marks.setdefault(piece.position, []).append((piece.type[0], f"bold {palette[piece.owner]}"))
    marks[beacon] = [*marks.get(beacon, [])[:1], ("*", "bold black on bright_yellow")]
    left, top, right, bottom = region
    text = Text(no_wrap=True, overflow="crop")
    for y in range(top, bottom + 1):
        for x in range(left, right + 1):
            symbol = ground((x, y))
            shown = marks.get((x, y)) or [(symbol, _GROUND_STYLES.get(symbol, ""))]
            text.append_tokens([*shown, (" ", "")][:2])
        text.append("\n" if y < bottom else "")
    return text


def standings_table(standings: Sequence[Standing], palette: Palette | None = None) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in ("#", "Player", "Beacon ticks", "Cores", "Damage", "Deposited"):
        table.add_column(heading, justify="left" if heading == "Player" else "right")
    for row in standings:
        name = Text(row.name, palette[row.name] if palette else "")
        scores = row.beacon_ticks, row.cores_destroyed, row.damage, row.deposited
        table.add_row(str(row.rank), name, *map(str, scores))
    return table


def headline(player: str, event: Event, palette: Palette) -> Text:
    what = _NEWS.get(event.event_type, event.event_type)
    if attackers := (event.values or {}).get("destroyed_by"):
        what += f" to {', '.join(attackers)}"
    return Text.assemble(f"tick {event.tick}: ", (player, palette[player]), f" {what}")


def describe(event: Event, labels: Mapping[str, str]) -> str:
    """One event in full. `labels` gives ids a shorter name."""
    actor, target = (i and labels.get(i, i) for i in (event.actor_id, event.target_id))
    parts = [
        actor,
        event.event_type + (f" ({event.reason_code})" if event.reason_code else ""),
        target and f"-> {target}",
        event.position and f"at {list(event.position)}",
        *(f"{key}={value}" for key, value in (event.values or {}).items()),
    ]
    return " ".join(filter(None, parts))
