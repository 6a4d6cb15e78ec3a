from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import click

from fogline.scripts.common import options
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.output_files import FileKind, check_output
from fogline.scripts.common.runtime import Failure, collect_garbage_rarely, run, say, start_logging
from fogline.scripts.contests.flags import (
    BOT_HELP,
    match_flags,
    param_flag,
    settings_of,
    take_process_options,
)
from fogline.scripts.contests.match import MatchJob, play_match
from fogline.scripts.contests.printing import fail_on_bot_errors, print_outcome
from fogline.scripts.contests.reports import MatchOutcome
from fogline.scripts.players.notes_file import notes_path
from fogline.scripts.players.params import default_params, with_param_flags, with_typed_params
from fogline.scripts.players.processes import LOGS
from fogline.scripts.players.snapshots.preparing import prepared
from fogline.scripts.players.specs import parse_bot_specs
from fogline.scripts.terminal.progress import progress_bar

_DAY_SECONDS = 86_400


@click.command(
    help="Play one local match, as fast as the bots think." + BOT_HELP,
    epilog='Example: fogline run --rules modern "mine=python bot.py --base-url {url}" raider',
)
@match_flags()
@param_flag
@options.seed
@click.option("--replay", type=click.Path(dir_okay=False, path_type=Path), help="Save the replay.")
@click.option("--logs", type=Path, default=LOGS, help="The folder for the bots' output.")
@click.option("--debug", is_flag=True, help="No deadline, and the bots get the terminal.")
def command(
    bots: tuple[str, ...],
    copies: tuple[str, ...],
    params: tuple[str, ...],
    as_json: bool,
    **flags: Any,
) -> None:
    start_logging()
    collect_garbage_rarely()
    logs = flags.pop("logs")
    process_options = take_process_options(flags, logs)
    if flags.pop("debug"):
        if process_options.sandbox:
            raise Failure("--sandbox cannot be used with --debug, which gives bots the terminal")
        process_options = replace(
            process_options, logs=None, connect_seconds=_DAY_SECONDS, is_debugging=True
        )
        flags.update(tick_seconds=_DAY_SECONDS, time_bank_seconds=None, time_increment_seconds=None)
    replay = flags.pop("replay")
    if replay:
        check_output(replay, FileKind.REPLAY)
        if replay.is_file() or not replay.exists():
            check_output(notes_path(replay), FileKind.NOTES)
    settings = settings_of(flags)
    specs = with_param_flags(parse_bot_specs(bots, copies), params)
    job, interrupted = MatchJob(specs, settings, process_options, replay), list[MatchOutcome]()
    try:
        outcome = run(_play(job, flags["scenario"], on_cancel=interrupted.append))
    except KeyboardInterrupt:
        for outcome in interrupted:
            print_outcome(outcome, as_json)
            ticks = outcome.result.ticks
            saved = f" They are saved in {replay}." if replay and outcome.result.checksum else ""
            say(f"Interrupted after {ticks} ticks.{saved}", err=True)
        raise
    print_outcome(outcome, as_json)
    fail_on_bot_errors(outcome)


async def _play(
    job: MatchJob, scenario: Path | None, on_cancel: Callable[[MatchOutcome], None]
) -> MatchOutcome:
    async with prepared(job.specs, job.options, job.replay, scenario) as specs:
        for number, spec in enumerate(specs):
            if spec.params:
                specs[number] = with_typed_params(spec, await default_params(spec, job.options))
        job = replace(job, specs=specs)
        if (logs := job.options.logs) and not all(spec.is_built_in for spec in specs):
            with file_errors(logs):
                logs.mkdir(parents=True, exist_ok=True)
        if job.options.is_debugging:  # A progress bar would draw over the debugger's prompt.
            return await play_match(job, on_cancel=on_cancel)
        with progress_bar() as show:
            done, ticks = count(1), job.settings["ticks"]
            return await play_match(job, lambda: show("Ticks", next(done), ticks), on_cancel)
