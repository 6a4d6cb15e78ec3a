import asyncio
from pathlib import Path
from typing import Any

import click

from fogline.scripts.common import options
from fogline.scripts.common.files import check_writable, naming, scenario_setting
from fogline.scripts.common.runtime import run, start_logging
from fogline.scripts.local.bot_specs import Entrant, entrants_from
from fogline.scripts.local.flags import BOT_HELP, match_flags
from fogline.scripts.local.match import Terms, local_match
from fogline.scripts.local.printing import print_outcome, require_good_order
from fogline.scripts.terminal.progress import progress_bar


@click.command(
    help="Play one local match, as fast as the bots think." + BOT_HELP,
    epilog='Example: fogline run --rules modern "mine=python bot.py --base-url {url}" raider',
)
@match_flags
@options.seed
@options.scenario
@click.option("--replay", type=click.Path(dir_okay=False, path_type=Path), help="Save the replay.")
@click.option("--logs", type=Path, default=Terms.logs, help="The folder for the bots' output.")
def command(bots: tuple[str, ...], copies: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    start_logging()
    terms = Terms(flags.pop("logs"), flags.pop("connect_seconds"), flags.pop("allow_network"))
    replay = flags.pop("replay")
    if replay:
        check_writable(replay)
    settings = options.given(
        **flags | {"scenario": scenario_setting(flags["scenario"], flags["rules"])}
    )
    # A bot that is reconnecting is waited for. One that is gone costs this wait only once.
    settings |= {"pacing": "lockstep", "absent_seconds": min(2, flags["tick_seconds"])}
    entrants = entrants_from(bots, copies)
    if not all(entrant.is_built_in for entrant in entrants):
        with naming(terms.logs):
            terms.logs.mkdir(parents=True, exist_ok=True)
    run(_play(entrants, settings, terms, replay, as_json))


async def _play(
    entrants: list[Entrant],
    settings: dict[str, Any],
    terms: Terms,
    replay: Path | None,
    as_json: bool,
) -> None:
    async with local_match(entrants, settings, terms) as match:
        with progress_bar() as show:
            result = await match.result(lambda done: show("Ticks", done, settings["ticks"]))
        print_outcome(result, match.reports(), as_json)
        if replay and result.ticks:
            content = await match.admin.replay(match.id)
            with naming(replay):
                await asyncio.to_thread(replay.write_bytes, content)
        require_good_order(result, match.reports())
