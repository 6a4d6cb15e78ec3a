"""Standings and events for a terminal."""

from collections.abc import Container, Mapping, Sequence
from itertools import cycle

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from fogline.engine import Event, Standing
from fogline.engine.text import printable

_COLOURS = ("bright_cyan", "orange1", "bright_green", "orchid1", "dodger_blue1", "yellow1", "red1")
_NEWS = {
    "BEACON_PICKED_UP": "picks up the Beacon",
    "BEACON_DROPPED": "drops the Beacon",
    "BEACON_DROPPED_ON_DEATH": "loses the Beacon",
    "BEACON_RETURNED": "takes the Beacon too far, so it returns to the centre",
    "CORE_DESTROYED": "loses its Core",
    "CORE_RESPAWNED": "has a new Core",
}


class Palette:
    """Gives each player a colour, the first time that it is asked for one."""

    def __init__(self) -> None:
        self._colours: dict[str | None, str] = {None: "bright_white"}
        self._unused = cycle(_COLOURS)

    def __getitem__(self, player: str | None) -> str:
        if player not in self._colours:
            self._colours[player] = next(self._unused)
        return self._colours[player]


def plain(value: object, style: str = "") -> Text:
    """Someone else's value as text: rich reads no markup in it, and a terminal no codes."""
    return Text(printable(str(value)), style)


def print_rich(*parts: RenderableType) -> None:
    Console(highlight=False, markup=False).print(*parts)


def new_table(*headings: str, right: Container[str] = ()) -> Table:
    """The columns in `right` hold numbers, and never wrap."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading in headings:
        if heading in right:
            table.add_column(heading, justify="right", no_wrap=True)
        else:
            table.add_column(heading, overflow="fold")
    return table


def standings_table(standings: Sequence[Standing], palette: Palette | None = None) -> Table:
    numbers = "Beacon ticks", "Cores", "Damage", "Deposited"
    table = new_table("#", "Player", *numbers, right=("#", *numbers))
    for row in standings:
        name = plain(row.name, palette[row.name] if palette else "")
        scores = row.beacon_ticks, row.cores_destroyed, row.damage, row.deposited
        table.add_row(plain(row.rank), name, *map(plain, scores))
    return table


def headline(player: str, event: Event, palette: Palette) -> Text:
    what = _NEWS.get(event.event_type, event.event_type)
    if attackers := (event.values or {}).get("destroyed_by"):
        what += f" to {', '.join(attackers)}"
    return Text.assemble(
        plain(f"tick {event.tick}: "), plain(player, palette[player]), " ", plain(what)
    )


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
    return printable(" ".join(filter(None, parts)))
