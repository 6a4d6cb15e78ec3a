from typing import Any

import click

from fogline.engine.custom_rules import rules_from
from fogline.scripts.common.rules_file import rules_as_toml
from fogline.scripts.common.runtime import Failure, print_json, run
from fogline.scripts.contests.flags import BOT_HELP, match_flags
from fogline.scripts.contests.schedule import Schedule
from fogline.scripts.contests.series_flags import (
    MAPS,
    read_series,
    refuse_used_folder,
    series_flags,
)
from fogline.scripts.contests.series_printing import print_failures, print_tournament
from fogline.scripts.contests.tournament import (
    RULES_FILE,
    Tournament,
    TournamentPlan,
    read_unfinished,
)
from fogline.scripts.players.specs import parse_bot_specs
from fogline.scripts.terminal.progress import progress_bar

_MOST_MATCHES = 100_000


@click.command(
    help="Rate bots over many seeds, with their seats rotated." + BOT_HELP,
    epilog="Example: fogline tournament my_bot.py raider champion --seeds 10",
)
@match_flags()
@click.option("--seeds", "maps", type=MAPS, default=5, help="How many maps to play.")
@click.option("--seats", type=click.IntRange(2), help="Bots per match.  [default: all]")
@click.option(
    "--matches",
    type=click.IntRange(1),
    help="Play at most this many, spread evenly over the bots.",
)
@click.option("--resume", is_flag=True, help="Go on with the tournament in --out.")
@series_flags
def command(
    bots: tuple[str, ...], copies: tuple[str, ...], as_json: bool, resume: bool, **flags: Any
) -> None:
    specs = parse_bot_specs(bots, copies)
    seats, maps, cap = flags.pop("seats") or len(specs), flags.pop("maps"), flags.pop("matches")
    if not 2 <= seats <= len(specs):
        raise Failure(f"a tournament needs at least {max(2, seats)} bots, not {len(specs)}")
    if cap and cap < (least := seats * -(-len(specs) // seats)):
        raise Failure(f"--matches must be at least {least}, for every bot to play from every seat")
    if resume and not flags["out"]:
        raise Failure("--resume needs --out, with the tournament's folder")
    arguments = {"bots": bots, "--copy": sorted(copies), "--seed": flags["seed"]}
    arguments |= {"--seeds": maps, "--seats": seats, "--matches": cap}
    series, seeds = read_series(specs, seats, flags, "tournament")
    arguments |= {f"--{name.replace('_', '-')}": value for name, value in series.settings.items()}
    if resume:
        plan, played = read_unfinished(series.folder, arguments)
    else:
        refuse_used_folder(series.folder, "add --resume, or choose another --out")
        plan, played = TournamentPlan(arguments, seeds), []
    schedule = Schedule(series.names, seats, plan.seeds, maps, cap)
    if schedule.size > _MOST_MATCHES:
        raise Failure(
            f"that is {schedule.size:,} matches; set --matches to {_MOST_MATCHES:,} or less"
        )
    if isinstance(rules := series.settings.get("rules"), dict):
        series.save(RULES_FILE, f"{rules_as_toml(rules_from(rules))}\n".encode())
    _play(Tournament(series, schedule, plan, played), as_json)


def _play(tournament: Tournament, as_json: bool) -> None:
    planned = tournament.schedule.size
    try:
        with progress_bar() as show:
            show("Matches", len(tournament.played), planned)
            run(tournament.play(lambda done: show("Matches", done, planned)))
    finally:
        print_failures(tournament.played)
        if tournament.played and as_json:
            print_json(tournament.results())
        elif tournament.played:
            print_tournament(tournament)
