import asyncio
from pathlib import Path
from typing import Any

import click

from fogline.scripts import options
from fogline.scripts.entrants import Entrant, entrants_from
from fogline.scripts.files import naming, scenario_setting
from fogline.scripts.local_match import local_match
from fogline.scripts.progress import progress_bar
from fogline.scripts.results import print_result, require_good_order
from fogline.scripts.runtime import Failure, run, start_logging


@click.command(epilog="Example: fogline run my_bot.py raider --seed 7 --replay game.fogline")
@click.argument("bots", metavar="BOT...", nargs=-1, required=True)
@options.ticks
@options.rules
@options.seed
@options.scenario
@click.option("--tick-seconds", type=float, default=30, help="How long a bot may think.")
@click.option("--replay", type=click.Path(dir_okay=False, path_type=Path), help="Save the replay.")
@options.as_json
def command(
    bots: tuple[str, ...], scenario: Path | None, replay: Path | None, as_json: bool, **flags: Any
) -> None:
    """Play one local match, as fast as the bots think.

    BOT is idle, random, farmer, raider, champion, or a Python file with act(view).
    """
    start_logging()
    if replay and not replay.parent.is_dir():
        raise Failure(f"{replay}: there is no folder {replay.parent}")
    settings = options.given(scenario=scenario_setting(scenario, flags["rules"]), **flags)
    settings |= {"pacing": "lockstep", "absent_seconds": 0}
    run(_play(entrants_from(bots), settings, replay, as_json))


async def _play(
    entrants: list[Entrant], settings: dict[str, Any], replay: Path | None, as_json: bool
) -> None:
    async with local_match(entrants, settings) as match:
        with progress_bar() as show:
            result = await match.result(lambda done: show("Ticks", done, settings["ticks"]))
        if result.checksum:
            print_result(result, as_json)
        if replay and result.ticks:
            content = await match.admin.replay(match.id)
            with naming(replay):
                await asyncio.to_thread(replay.write_bytes, content)
        require_good_order(result, match.failures)
