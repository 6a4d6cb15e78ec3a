"""Printing how a match ended."""

from collections.abc import Mapping

from msgspec.structs import asdict, replace

from fogline.protocol import End
from fogline.scripts.common.runtime import print_json, say
from fogline.scripts.terminal.tables import Palette, print_rich, standings_table

CAUSES_IN_WORDS = {
    "CRASHED": "crashed",
    "HUNG": "hung",
    "LEFT": "left",
    "NO_SHOW": "did not come",
    "OUT_OF_TIME": "ran out of time",
}


def print_result(
    result: End,
    rules: str | None,
    as_json: bool,
    palette: Palette | None = None,
    shown: Mapping[str, str] = {},
) -> None:
    """`shown` has what to print in place of a player's name."""
    if as_json:
        return print_json(result_as_data(result, rules))
    marked = {**shown} | {name: f"{shown.get(name, name)}, forfeit" for name in result.forfeits}
    if rows := [replace(row, name=marked.get(row.name, row.name)) for row in result.standings]:
        print_rich(standings_table(rows, palette), "")
    ending = f"{result.reason.capitalize()} after {result.ticks} ticks."
    ending += "".join(f" {name} forfeits ({why})." for name, why in result.forfeits.items())
    void_cause = f" ({result.void_cause})" if result.void_cause else ""
    ending += f" The match is void{void_cause}." * result.void
    ending += f" Rules: {rules}." if rules else ""
    return say(f"{ending} Seed {result.seed!a}. Checksum {result.checksum or 'none'}.")


def result_as_data(result: End, rules: str | None) -> dict[str, object]:
    data = asdict(result) | {"forfeits": list(result.forfeits), "causes": result.forfeits}
    del data["deleted"]
    return data | {"rules": rules}
