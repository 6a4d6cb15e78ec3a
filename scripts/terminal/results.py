"""Printing how a match ended."""

from rich.console import Console

from fogline.engine.model.standings import with_forfeits_last
from fogline.protocol import End
from fogline.scripts.common.runtime import print_json
from fogline.scripts.terminal.tables import Palette, plain, standings_table


def print_result(result: End, as_json: bool, palette: Palette | None = None) -> None:
    if as_json:
        return print_json(result_as_data(result))
    console = Console(highlight=False, markup=False)
    if rows := with_forfeits_last(result.standings, result.forfeits):
        console.print(standings_table(rows, palette), "")
    ending = f"{result.reason.capitalize()} after {result.ticks} ticks."
    ending += "".join(f" {name} forfeits ({why})." for name, why in result.forfeits.items())
    details = f"Seed {result.seed!a}. Checksum {result.checksum or 'none'}."
    return console.print(plain(f"{ending} {details}"), soft_wrap=True)


def result_as_data(result: End) -> dict[str, object]:
    return {key: getattr(result, key) for key in ("ticks", "checksum", "standings", "seed")}
