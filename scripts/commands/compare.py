from typing import Any

import click

from fogline.scripts.common.runtime import Failure, print_json, run
from fogline.scripts.contests.comparison import Comparison
from fogline.scripts.contests.flags import BOT_HELP, match_flags, param_flag
from fogline.scripts.contests.series_flags import (
    DUEL_RULES,
    MAPS,
    least_maps_flag,
    read_series,
    refuse_used_folder,
    series_flags,
)
from fogline.scripts.contests.series_printing import print_comparison, print_failures
from fogline.scripts.players.params import with_param_flags
from fogline.scripts.players.specs import parse_bot_specs
from fogline.scripts.terminal.progress import progress_bar


@click.command(
    help="Find out whether the bot NEW is better than the bot OLD.\n\n"
    "They play each map from both seats, until the result is clear." + BOT_HELP,
    epilog="Example: fogline compare new.py old.py",
)
@match_flags("NEW OLD", DUEL_RULES)
@click.option("--seeds", type=MAPS, default=100, help="The most maps to play.")
@least_maps_flag
@param_flag
@series_flags
def command(
    bots: tuple[str, ...],
    copies: tuple[str, ...],
    as_json: bool,
    seeds: int,
    min_seeds: int,
    **flags: Any,
) -> None:
    if len(bots) != 2:
        raise Failure(f"compare takes two bots, NEW and OLD, not {len(bots)}")
    specs = with_param_flags(parse_bot_specs(bots, copies), flags.pop("params"))
    series, map_seeds = read_series(specs, 2, flags, "compare", DUEL_RULES)
    refuse_used_folder(series.folder)
    comparison = Comparison(series, map_seeds, seeds, min_seeds)
    try:
        with progress_bar() as show:
            run(comparison.check_and_play(show))
    finally:
        print_failures(comparison.matches)
        if comparison.pairs and as_json:
            print_json(comparison.results())
        elif comparison.counted:
            print_comparison(comparison)
    comparison.require_counted_map()
