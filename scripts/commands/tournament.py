from typing import Any

import click
from click.core import ParameterSource

from fogline.scripts.common.runtime import Failure, print_json, run
from fogline.scripts.contests import tournament_plan
from fogline.scripts.contests.flags import BOT_HELP, match_flags, param_flag
from fogline.scripts.contests.series_flags import (
    MAPS,
    read_series,
    refuse_used_folder,
    series_flags,
)
from fogline.scripts.contests.series_printing import print_failures, print_tournament
from fogline.scripts.contests.tournament import Tournament
from fogline.scripts.players.params import with_param_flags
from fogline.scripts.players.sandbox.bubblewrap import NoSandbox
from fogline.scripts.players.specs import parse_bot_specs, storable
from fogline.scripts.terminal.progress import progress_bar


@click.command(
    help="Rate bots over many seeds, with their seats rotated." + BOT_HELP,
    epilog="Example: fogline tournament entries/* --rules course.toml --seats 2 --out final",
)
@match_flags(sandbox=True)
@click.option("--seeds", "maps", type=MAPS, default=5, help="How many maps to play.")
@click.option("--seats", type=click.IntRange(2), help="Bots per match.  [default: all]")
@click.option(
    "--matches",
    type=click.IntRange(1),
    help="Play at most this many, spread evenly over the bots.",
)
@click.option(
    "--resume",
    is_flag=True,
    help="Go on with the tournament in --out, with any changed or new bots, or more seeds.",
)
@param_flag
@series_flags
def command(
    bots: tuple[str, ...], copies: tuple[str, ...], as_json: bool, resume: bool, **flags: Any
) -> None:
    specs = with_param_flags(parse_bot_specs(bots, copies), flags.pop("params"))
    seats, maps, cap = flags.pop("seats"), flags.pop("maps"), flags.pop("matches")
    if resume and not flags["out"]:
        raise Failure("--resume needs --out, with the tournament's folder")
    stored = tournament_plan.read_plan(flags["out"]) if resume else None
    specs = tournament_plan.with_lasting_names(specs, stored)
    seats = seats or (stored and stored.arguments["--seats"])
    _check_counts(len(specs), seats or len(specs), None if stored else cap)
    sandbox_source = click.get_current_context().get_parameter_source("sandbox")
    if flags["allow_network"] and sandbox_source is ParameterSource.DEFAULT:
        raise Failure("the sandbox has no network, so --allow-network needs --no-sandbox")
    arguments: dict[str, Any] = {"bots": [*map(storable, bots)]}
    arguments |= {"--copy": sorted(map(storable, copies)), "--seed": flags["seed"]}
    arguments |= {"--seeds": maps, "--seats": seats, "--matches": cap}
    series, seeds = read_series(specs, seats or len(specs), flags, "tournament")
    arguments |= {f"--{name.replace('_', '-')}": value for name, value in series.settings.items()}
    if stored:
        tournament_plan.keep_stored_rules(stored, series, arguments)
        tournament_plan.check_same_contest(stored, arguments, series.folder)
        stored.arguments = arguments
        tournament = Tournament(series, stored, tournament_plan.read_matches(series.folder))
    else:
        refuse_used_folder(series.folder, "add --resume, or choose another --out")
        plan = tournament_plan.TournamentPlan(arguments, seeds, revision=series.rules.revision)
        tournament = Tournament(series, plan, [])
    _play(tournament, as_json)


def _check_counts(bots: int, seats: int, cap: int | None) -> None:
    if not 2 <= seats <= bots:
        raise Failure(f"a tournament needs at least {max(2, seats)} bots, not {bots}")
    if cap and cap < (least := seats * -(-bots // seats)):
        raise Failure(f"--matches must be at least {least}, for every bot to play from every seat")


def _play(tournament: Tournament, as_json: bool) -> None:
    try:
        with progress_bar() as show:
            run(tournament.play(show))
    except NoSandbox as error:
        raise Failure(f"{error}. For bots that you trust, add --no-sandbox") from None
    finally:
        if tournament.has_begun and tournament.played:
            print_failures(tournament.played)
            if as_json:
                print_json(tournament.results())
            else:
                print_tournament(tournament.series, tournament.results())
