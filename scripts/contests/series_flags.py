"""The flags that `compare` and `tournament` share."""

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import click

from fogline.scripts.common.files import file_errors
from fogline.scripts.common.options import Command
from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.flags import settings_of, take_process_options
from fogline.scripts.contests.match import checked_settings
from fogline.scripts.contests.series import RESULTS_FILE, Seeds, Series
from fogline.scripts.contests.tournament_files import TOURNAMENT_FILES
from fogline.scripts.contests.tournament_plan import PLAN_FILE, holds_tournament
from fogline.scripts.players.snapshots.taking import Sources
from fogline.scripts.players.specs import BotSpec

DUEL_RULES = "contest"
MAPS = click.IntRange(1, 10_000)
_WRITTEN = (*TOURNAMENT_FILES, PLAN_FILE, "match-[0-9][0-9][0-9][0-9]*")

_SHARED = (
    click.option(
        "--seed", help="The maps' seeds are SEED-1, SEED-2, and so on.  [default: secret]"
    ),
    click.option(
        "--jobs", type=click.IntRange(1, 1024), help="Matches at once.  [default: the cores]"
    ),
    click.option(
        "--out", type=Path, help="For results, replays and logs.  [default: a new folder]"
    ),
    click.option(
        "--cluster", metavar="tcp://HOST:8786", help="Play on this Dask scheduler's workers."
    ),
)

least_maps_flag = click.option(
    "--min-seeds", type=MAPS, default=1, help="Compare on at least this many maps."
)


def series_flags(command: Command) -> Command:
    for decorate in reversed(_SHARED):
        command = decorate(command)
    return command


def read_series(
    specs: Sequence[BotSpec],
    seats: int,
    flags: dict[str, Any],
    kind: str,
    default_rules: str | None = None,
) -> tuple[Series, Seeds]:
    """`flags` holds only the shared ones. `kind` is the command, and names a new folder."""
    stem, folder, jobs, cluster = map(flags.pop, ("seed", "out", "jobs", "cluster"))
    seeds = Seeds(stem or secrets.token_hex(16), is_secret=not stem)
    flags["rules"] = flags["rules"] or (None if flags["scenario"] else default_rules)
    options = take_process_options(flags, None)
    settings = settings_of(flags)
    rules = checked_settings(specs[:seats], settings | {"seed": seeds.of_map(1)}).ruleset()
    folder = folder or _new_folder(kind)
    sources = Sources(specs, [folder, flags["scenario"]], bool(options.sandbox), bool(cluster))
    return Series(specs, settings, rules, options, sources, folder, jobs, cluster), seeds


def refuse_used_folder(folder: Path, advice: str = "choose another --out") -> None:
    """Unless it has nothing under a name that a tournament or a comparison writes."""
    with file_errors(folder):
        if (folder / RESULTS_FILE).exists():
            raise Failure(
                f"{folder} holds the results of another tournament or comparison; {advice}"
            )
        taken = [path.name for pattern in _WRITTEN for path in folder.glob(pattern)]
        if taken and not holds_tournament(folder):
            raise Failure(f"{folder} has {taken[0]}, which would be replaced; choose another --out")


def _new_folder(kind: str) -> Path:
    """Made at once, so that two commands that start in the same second do not share it."""
    name = time.strftime(f"fogline-{kind}-%Y%m%d-%H%M%S")
    folder, numbers = Path(name), count(2)
    while True:
        with file_errors(folder):
            try:
                folder.mkdir()
            except FileExistsError:
                folder = Path(f"{name}-{next(numbers)}")
            else:
                click.get_current_context().call_on_close(partial(_remove_if_empty, folder))
                return folder


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
