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
from fogline.scripts.swarm.client import FAULTS
from fogline.scripts.swarm.load_test import Load, LoadTest
from fogline.scripts.swarm.report import Report, report_table
from fogline.scripts.swarm.server_under_test import own_server
from fogline.scripts.terminal.progress import progress_bar

_COUNT, _POSITIVE = click.IntRange(0), click.IntRange(1)


def _share(fault: str, what: str) -> Callable[[Any], Any]:
    about = f"The share of players that {what}."
    return click.option(f"--{fault}", type=options.Number(1), default=0, help=about)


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
    report = run(_test(server, admin_token, _load(flags)))
    if as_json:
        print_json(report)
    else:
        Console(highlight=False, markup=False).print(report_table(report))
    if report.swarm_was_bottleneck:
        advice = "Give it more --processes, or another machine."
        click.echo(f"The swarm itself was the bottleneck, not the server. {advice}", err=True)
    if missed := _missed(report, *thresholds):
        raise Failure("; ".join(missed))


def _load(flags: dict[str, Any]) -> Load:
    shares = {fault: flags.pop(fault) for fault in FAULTS}
    if round(sum(shares.values()), 9) > 1:
        raise Failure("the shares of slow, silent, reconnecting and misbehaving players exceed 1")
    if flags["players"] < flags["matches"]:
        raise Failure("--players counts all matches together, so it cannot be below --matches")
    for script in flags["scripts"]:
        if script != DRILL and script not in BUILT_IN:
            bot_file(script)
    flags["processes"] = flags["processes"] or min(8, max(1, (os.cpu_count() or 1) - 1))
    return Load(shares=shares, **flags)


async def _test(server: str | None, admin_token: str | None, load: Load) -> Report:
    with progress_bar() as show:
        async with Admin(server, admin_token) if server else own_server() as admin:
            return await LoadTest(admin, load, show).run()


def _missed(
    report: Report, min_on_time: float | None, max_overruns: int | None, max_ack_ms: float | None
) -> list[str]:
    missed = [f"{count} clients lost: {why}" for why, count in report.clients_lost.items()]
    if report.desyncs:
        missed.append(f"{report.desyncs} desyncs")
    if min_on_time is not None and (report.plans_on_time or 0) < min_on_time:
        missed.append(f"plans on time are {report.plans_on_time}, below {min_on_time}")
    if max_overruns is not None and report.tick_overruns > max_overruns:
        missed.append(f"{report.tick_overruns} overruns, above {max_overruns}")
    if max_ack_ms is not None and report.ack_ms and report.ack_ms.p99 > max_ack_ms:
        missed.append(f"ack time is {report.ack_ms.p99} ms at p99, above {max_ack_ms}")
    return missed
