from importlib.util import find_spec
from typing import Any

import click
import msgspec

from fogline.engine.text import quote
from fogline.scripts.common.runtime import Failure, print_json, run, say
from fogline.scripts.contests.flags import BOT_HELP, match_flags
from fogline.scripts.contests.series_flags import (
    DUEL_RULES,
    MAPS,
    least_maps_flag,
    read_series,
    refuse_used_folder,
    series_flags,
)
from fogline.scripts.contests.series_printing import as_flags, print_comparison, print_failures
from fogline.scripts.contests.tournament_plan import read_stored
from fogline.scripts.players.params import require_params
from fogline.scripts.players.specs import parse_bot_specs
from fogline.scripts.terminal.progress import progress_bar


@click.command(
    help="Search for the parameters with which BOT does best against its rivals.\n\n"
    "It ends by comparing the best values with the defaults, on fresh maps." + BOT_HELP,
    epilog="Example: fogline tune bot.py veteran --param workers=2:8 --matches 200",
)
@match_flags("BOT RIVAL...", DUEL_RULES)
@click.option(
    "--param",
    "params",
    metavar="KEY=LOW:HIGH|KEY=a,b,c",
    multiple=True,
    required=True,
    help="A key of the bot's PARAMS, and the values to try.",
)
@click.option("--matches", type=click.IntRange(2), default=200, help="For the search.")
@click.option("--seeds", "maps", type=MAPS, default=100, help="The most maps for the comparison.")
@click.option("--resume", is_flag=True, help="Go on with the search in --out.")
@least_maps_flag
@series_flags
def command(bots: tuple[str, ...], as_json: bool, resume: bool, **flags: Any) -> None:
    if not find_spec("optuna"):
        raise Failure("tune needs Optuna: in Fogline's checkout, pip install '.[tune]'")
    from fogline.scripts.contests.tuning import TUNING_FILE, Tuning, TuningState

    specs = parse_bot_specs(bots, flags.pop("copies"))
    ranges = _ranges(flags.pop("params"), specs[0].label)
    matches, maps, least_maps = map(flags.pop, ("matches", "maps", "min_seeds"))
    require_params(specs[0])
    if not 0 < 2 * len(specs[1:]) <= matches:
        raise Failure("tune takes a bot and at least one rival, and two --matches for each rival")
    if resume and not flags["out"]:
        raise Failure("--resume needs --out, with the search's folder")
    arguments = {"bots": bots, "--param": ranges, "--seed": flags["seed"]}
    series, seeds = read_series(specs, 2, flags, "tune", DUEL_RULES)
    state = TuningState(
        msgspec.json.decode(msgspec.json.encode(arguments | series.settings)), seeds
    )
    if resume:
        stored = read_stored(series.folder / TUNING_FILE, TuningState)
        if stored.arguments != state.arguments:
            raise Failure(
                f"the search began with other arguments; see {series.folder / TUNING_FILE}"
            )
        state = stored
    elif (series.folder / TUNING_FILE).exists():
        raise Failure(f"{series.folder} holds a search; add --resume, or choose another --out")
    else:
        refuse_used_folder(series.folder)
    tuning = Tuning(series, state, ranges, matches, maps, least_maps)
    try:
        with progress_bar() as show:
            run(tuning.run(show))
    except KeyboardInterrupt:
        if state.trials:
            say(f"To go on, repeat the command with --resume --out {series.folder}", err=True)
        raise
    assert tuning.comparison
    comparison, played = tuning.comparison, len(state.trials) * tuning.matches_per_trial
    print_failures(comparison.matches)
    if as_json:
        search = {"best": tuning.best, "search_matches": played, "trials": state.trials}
        print_json(comparison.results() | search)
    elif comparison.counted:
        say(f"After {played} matches, the best values are {as_flags(tuning.best)}", "")
        print_comparison(comparison)
    comparison.require_counted_map()


def _ranges(flags: tuple[str, ...], label: str) -> dict[str, str]:
    ranges = {}
    for flag in flags:
        key, _, values = flag.removeprefix(f"{label}.").partition("=")
        if not values or key in ranges:
            raise Failure(f"--param takes KEY=LOW:HIGH or KEY=a,b,c once a key, not {quote(flag)}")
        ranges[key] = values
    return ranges
