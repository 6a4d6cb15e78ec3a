import asyncio
from pathlib import Path
from typing import Any

import click

from fogline.scripts.common import options
from fogline.scripts.common.files import check_writable, file_errors, scenario_setting
from fogline.scripts.common.runtime import run, start_logging
from fogline.scripts.local.bot_specs import BotSpec, parse_bot_specs
from fogline.scripts.local.flags import BOT_HELP, match_flags
from fogline.scripts.local.match import ProcessOptions, local_match
from fogline.scripts.local.printing import fail_on_bot_errors, print_result_and_reports
from fogline.scripts.terminal.progress import progress_bar


@click.command(
    help="Play one local match, as fast as the bots think." + BOT_HELP,
    epilog='Example: fogline run --rules modern "mine=python bot.py --base-url {url}" raider',
)
@match_flags
@options.seed
@options.scenario
@click.option("--replay", type=click.Path(dir_okay=False, path_type=Path), help="Save the replay.")
@click.option(
    "--logs", type=Path, default=ProcessOptions.logs, help="The folder for the bots' output."
)
def command(bots: tuple[str, ...], copies: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    start_logging()
    process_options = ProcessOptions(
        flags.pop("logs"), flags.pop("connect_seconds"), flags.pop("allow_network")
    )
    replay = flags.pop("replay")
    if replay:
        check_writable(replay)
    settings = options.given(
        **flags | {"scenario": scenario_setting(flags["scenario"], flags["rules"])}
    )
    # `absent_seconds` gives a bot time to reconnect. A dead bot delays the match only once.
    settings |= {"pacing": "lockstep", "absent_seconds": min(2, flags["tick_seconds"])}
    specs = parse_bot_specs(bots, copies)
    if not all(spec.is_built_in for spec in specs):
        with file_errors(process_options.logs):
            process_options.logs.mkdir(parents=True, exist_ok=True)
    run(_play(specs, settings, process_options, replay, as_json))


async def _play(
    specs: list[BotSpec],
    settings: dict[str, Any],
    process_options: ProcessOptions,
    replay: Path | None,
    as_json: bool,
) -> None:
    async with local_match(specs, settings, process_options) as match:
        with progress_bar() as show:
            result = await match.result(lambda done: show("Ticks", done, settings["ticks"]))
        print_result_and_reports(result, match.reports(), as_json)
        if replay and result.ticks:
            content = await match.admin.replay(match.id)
            with file_errors(replay):
                await asyncio.to_thread(replay.write_bytes, content)
        fail_on_bot_errors(result, match.reports())
