import asyncio
from itertools import cycle, islice
from typing import Any

import click
from rich.console import Console

from fogline.protocol import End, watch
from fogline.scripts import options
from fogline.scripts.bots import DEMO_LINEUP
from fogline.scripts.drawing import Palette
from fogline.scripts.following import follow
from fogline.scripts.local.entrants import entrants_from
from fogline.scripts.local.match import Terms, local_match
from fogline.scripts.local.outcome import require_good_order
from fogline.scripts.local.reports import BotReport
from fogline.scripts.results import print_result
from fogline.scripts.runtime import run, start_logging


@click.command(epilog="Example: fogline demo --bots 6 --ticks 500 --tick-seconds 0.1")
@click.option("--bots", type=click.IntRange(1, 100), default=4, help="How many bots play.")
@options.ticks
@click.option("--tick-seconds", type=float, default=0.2, help="From one deadline to the next.")
@options.rules
@options.seed
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes any free port.")
@options.as_json
def command(bots: int, port: int, as_json: bool, **settings: Any) -> None:
    """Watch built-in bots play a match on a real server."""
    start_logging()
    palette = Palette()
    result, reports = run(_demo(bots, port, options.given(**settings), palette))
    print_result(result, as_json, palette)
    require_good_order(result, reports)


async def _demo(
    bots: int, port: int, settings: dict[str, Any], palette: Palette
) -> tuple[End, dict[str, BotReport]]:
    console = Console(stderr=True, highlight=False, markup=False)
    entrants = entrants_from(list(islice(cycle(DEMO_LINEUP), bots)))
    async with local_match(entrants, settings | {"spectator_delay": 0}, Terms(), port) as match:
        link = match.watch_url
        console.print(
            f"See the map, from another terminal:\n  fogline watch {link}\n", soft_wrap=True
        )
        async with watch(link) as spectator:
            _, result = await asyncio.gather(follow(spectator, console, palette), match.result())
        return result, match.reports()
