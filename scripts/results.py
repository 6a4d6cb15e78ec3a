"""Printing how a match ended."""

from collections.abc import Mapping

from rich.console import Console

from fogline.protocol import End
from fogline.scripts.drawing import Palette, standings_table
from fogline.scripts.runtime import Failure, print_json


def print_result(result: End, as_json: bool, palette: Palette | None = None) -> None:
    if as_json:
        keys = "ticks", "checksum", "standings", "seed"
        return print_json({key: getattr(result, key) for key in keys})
    console = Console(highlight=False, markup=False)
    if result.standings:
        console.print(standings_table(result.standings, palette), "")
    ending = f"{result.reason.capitalize()} after {result.ticks} ticks."
    return console.print(
        ending, f"Seed {result.seed!a}.", f"Checksum {result.checksum or 'none'}.", soft_wrap=True
    )


def require_good_order(result: End, failures: Mapping[str, str]) -> None:
    if failures:
        raise Failure("; ".join(f"{name} {what}" for name, what in failures.items()))
    if result.reason == "ERROR":
        raise Failure("the match failed; see the log above")
