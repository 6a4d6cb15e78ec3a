import os
import secrets
import time
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from fogline.engine.custom_rules import rules_from
from fogline.scripts.common import options
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.rules_file import rules_as_toml
from fogline.scripts.common.runtime import Failure, print_json, run
from fogline.scripts.local.bot_specs import parse_bot_specs
from fogline.scripts.local.flags import BOT_HELP, match_flags
from fogline.scripts.local.printing import print_bot_failure
from fogline.scripts.local.ratings import ratings_table
from fogline.scripts.local.tournament import Tournament, pairings
from fogline.scripts.terminal.progress import progress_bar


@click.command(
    help="Rate bots over many seeds, with their seats rotated." + BOT_HELP,
    epilog="Example: fogline tournament my_bot.py raider champion --seeds 10",
)
@match_flags
@click.option("--seeds", type=click.IntRange(1), default=5, help="How many maps to play.")
@click.option("--seed", help="The maps' seeds are SEED-1, SEED-2, and so on.  [default: random]")
@click.option("--seats", type=click.IntRange(2), help="Bots per match.  [default: all]")
@click.option("--jobs", type=click.IntRange(1), help="Matches at once.  [default: the cores]")
@click.option("--out", type=Path, help="For results, replays and logs.  [default: a new folder]")
def command(bots: tuple[str, ...], copies: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    specs = parse_bot_specs(bots, copies)
    seats, jobs = flags.pop("seats") or len(specs), flags.pop("jobs") or os.cpu_count() or 1
    if not 2 <= seats <= len(specs):
        raise Failure(f"a tournament needs at least {max(2, seats)} bots, not {len(specs)}")
    options.check_seats(flags["rules"], seats)
    folder = flags.pop("out") or Path(time.strftime("fogline-tournament-%Y%m%d-%H%M%S"))
    if (folder / "results.json").exists():
        raise Failure(f"{folder} holds the results of another tournament; choose another --out")
    stem = flags.pop("seed") or secrets.token_hex(8)
    seeds = [f"{stem}-{number + 1}" for number in range(flags.pop("seeds"))]
    if isinstance(flags["rules"], dict):
        flags["rules"] = _saved_rules(flags["rules"], folder)
    tournament = Tournament(specs, pairings(specs, seats, seeds), _for_run(flags), folder)
    try:
        with progress_bar() as show:
            show("Matches", 0, len(tournament.pairings))
            run(tournament.play(jobs, lambda done: show("Matches", done, len(tournament.pairings))))
    finally:
        if tournament.played:
            _print(tournament, as_json)


def _saved_rules(rules: dict[str, Any], folder: Path) -> Path:
    """Every match reads this copy, so an edit of the original cannot change a tournament."""
    path = folder / "rules-played.toml"
    with file_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(rules_as_toml(rules_from(rules)) + "\n", encoding="utf-8")
    return path


def _for_run(flags: dict[str, Any]) -> list[str]:
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.given(**flags).items()
        if value is not False
    ]


def _print(tournament: Tournament, as_json: bool) -> None:
    results = tournament.results()
    failed = {n: r for match in tournament.played for n, r in match.bots.items() if r.failure}
    for name, report in failed.items():
        print_bot_failure(name, report)
    if as_json:
        return print_json(results)
    Console(highlight=False, markup=False).print(ratings_table(results["ratings"]))
    played = f"{len(tournament.played)} of {results['planned']} matches"
    return click.echo(f"\nPlayed {played}. Results, replays and logs are in {tournament.folder}.")
