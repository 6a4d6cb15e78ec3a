import os
from collections.abc import Callable
from typing import Any

import click
from rich.console import Console

from fogline.scripts.bots import BUILT_IN
from fogline.scripts.bots.file_bot import bot_file
from fogline.scripts.common import options
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure, print_json, run
from fogline.scripts.swarm.behaviours import DRILL
from fogline.scripts.swarm.client import HABITS
from fogline.scripts.swarm.load_test import Load, Trial
from fogline.scripts.swarm.report import Figures, figures_table
from fogline.scripts.swarm.server_under_test import own_server
from fogline.scripts.terminal.progress import progress_bar

_COUNT, _POSITIVE = click.IntRange(0), click.IntRange(1)


def _share(habit: str, what: str) -> Callable[[Any], Any]:
    about = f"The share of players that {what}."
    return click.option(f"--{habit}", type=options.Number(1), default=0, help=about)


@click.command(epilog="Example: fogline swarm --players 1000 --ticks 30 --min-on-time 0.999")
@click.option("--server", metavar="URL", help="[default: start one, with storage on]")
@options.admin_token
@click.option("--players", type=_POSITIVE, default=100, help="In all, spread over the matches.")
@click.option("--matches", type=_POSITIVE, default=1)
@click.option("--units", type=_POSITIVE, default=10, help="Each player's starting Units.")
@click.option("--spectators", type=_COUNT, default=0, help="In all, spread over the matches.")
@click.option("--ticks", type=_POSITIVE, default=30)
@click.option("--tick-seconds", type=options.Number(), default=1.0)
@options.rules
@click.option(
    "--ramp-up",
    "ramp_up_seconds",
    type=options.Number(),
    default=0,
    help="Seconds over which clients connect.",
)
@click.option(
    "--script",
    "scripts",
    multiple=True,
    default=[DRILL],
    help="drill, a built-in bot, or a file with act(view). Repeat it for a mix.",
)
@_share("slow", "answer around the deadline")
@_share("silent", "never send a plan")
@_share("reconnecting", "drop their socket now and then")
@_share("misbehaving", "send broken plans and floods")
@click.option(
    "--processes", type=_POSITIVE, help="For the clients.  [default: the cores less one, up to 8]"
)
@click.option(
    "--min-on-time", type=options.Number(1), help="Fail below this share of plans on time."
)
@click.option("--max-overruns", type=_COUNT, help="Fail above this many overruns.")
@click.option(
    "--max-ack-ms", type=options.Number(), help="Fail above this 99th percentile of ack time."
)
@click.option("--keep", "keeps_matches", is_flag=True, help="Leave the matches on --server.")
@options.as_json
def command(server: str | None, admin_token: str | None, as_json: bool, **flags: Any) -> None:
    """Load-test a server with real clients. A desync or a lost client always fails the test."""
    thresholds = [flags.pop(name) for name in ("min_on_time", "max_overruns", "max_ack_ms")]
    figures = run(_test(server, admin_token, _load(flags)))
    if as_json:
        print_json(figures)
    else:
        Console(highlight=False, markup=False).print(figures_table(figures))
    if figures.swarm_was_bottleneck:
        advice = "Give it more --processes, or another machine."
        click.echo(f"The swarm itself was the bottleneck, not the server. {advice}", err=True)
    if missed := _missed(figures, *thresholds):
        raise Failure("; ".join(missed))


def _load(flags: dict[str, Any]) -> Load:
    shares = {habit: flags.pop(habit) for habit in HABITS}
    if round(sum(shares.values()), 9) > 1:
        raise Failure("the shares of slow, silent, reconnecting and misbehaving players exceed 1")
    if flags["players"] < flags["matches"]:
        raise Failure("--players counts all matches together, so it cannot be below --matches")
    for script in flags["scripts"]:
        if script != DRILL and script not in BUILT_IN:
            bot_file(script)
    flags["processes"] = flags["processes"] or min(8, max(1, (os.cpu_count() or 1) - 1))
    return Load(shares=shares, **flags)


async def _test(server: str | None, admin_token: str | None, load: Load) -> Figures:
    with progress_bar() as show:
        async with Admin(server, admin_token) if server else own_server() as admin:
            return await Trial(admin, load, show).run()


def _missed(
    figures: Figures, min_on_time: float | None, max_overruns: int | None, max_ack_ms: float | None
) -> list[str]:
    missed = [f"{count} clients lost: {why}" for why, count in figures.clients_lost.items()]
    if figures.desyncs:
        missed.append(f"{figures.desyncs} desyncs")
    if min_on_time is not None and (figures.plans_on_time or 0) < min_on_time:
        missed.append(f"plans on time are {figures.plans_on_time}, below {min_on_time}")
    if max_overruns is not None and figures.tick_overruns > max_overruns:
        missed.append(f"{figures.tick_overruns} overruns, above {max_overruns}")
    if max_ack_ms is not None and figures.ack_ms and figures.ack_ms.p99 > max_ack_ms:
        missed.append(f"ack time is {figures.ack_ms.p99} ms at p99, above {max_ack_ms}")
    return missed
