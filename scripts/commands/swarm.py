import os
import sys
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import click

from fogline.engine.text import printable
from fogline.scripts.bots import BUILT_IN
from fogline.scripts.common import options
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.output_files import FileKind, check_output
from fogline.scripts.common.runtime import Failure, print_json, run
from fogline.scripts.players.specs import bot_file
from fogline.scripts.swarm.behaviours import DRILL
from fogline.scripts.swarm.capacity import CapacitySearch
from fogline.scripts.swarm.client import FAULTS
from fogline.scripts.swarm.load_test import Load, LoadTest, Outcome
from fogline.scripts.swarm.report import Thresholds, report_table, warnings_about
from fogline.scripts.swarm.report_page import report_page
from fogline.scripts.swarm.server_under_test import own_server
from fogline.scripts.terminal.progress import progress_bar
from fogline.scripts.terminal.tables import print_rich

_COUNT, _POSITIVE = click.IntRange(0), click.IntRange(1)
_CAPACITY_THRESHOLDS: dict[str, Any] = {"min_on_time": 0.99, "max_overruns": 0}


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
@click.option(
    "--find-capacity",
    "finds_capacity",
    is_flag=True,
    help="Search from --players for the most that pass: by default with no overrun, and 99% of"
    " plans on time. With --matches, it adds matches of the same size.",
)
@click.option(
    "--report",
    "page",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Draw latency and tick time over the run.",
)
@options.as_json
def command(
    server: str | None,
    admin_token: str | None,
    finds_capacity: bool,
    page: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Load-test a server with real clients. A desync or a lost client always fails the test."""
    given = options.given(**{field.name: flags.pop(field.name) for field in fields(Thresholds)})
    thresholds = Thresholds(**(_CAPACITY_THRESHOLDS | given if finds_capacity else given))
    load, test = _load(flags), partial(_test, server, admin_token)
    if page:
        check_output(page, FileKind.SWARM_REPORT)
    search = CapacitySearch(test, thresholds, _say) if finds_capacity else None
    outcome = run(search.run(load) if search else test(load))
    if as_json:
        print_json(search.as_data() if search else outcome.report)
    else:
        print_rich(report_table(outcome.report))
        if search:
            click.echo(f"\n{search.conclusion()}")
    warnings, missed = warnings_about(outcome.report), thresholds.missed_by(outcome.report)
    for warning in warnings:
        _say(warning)
    if page:
        remarks = warnings + [f"Failed: {miss}." for miss in missed]
        with file_errors(page):
            page.write_text(report_page(outcome, remarks, search), encoding="utf-8")
        _say(f"Report: {page}")
    if missed:
        raise Failure("; ".join(missed))


def _load(flags: dict[str, Any]) -> Load:
    shares = {fault: flags.pop(fault) for fault in FAULTS}
    if round(sum(shares.values()), 9) > 1:
        raise Failure("the shares of slow, silent, reconnecting and misbehaving players exceed 1")
    if flags["players"] < flags["matches"]:
        raise Failure("--players counts all matches together, so it cannot be below --matches")
    for script in flags["scripts"]:
        if script != DRILL and script not in BUILT_IN and not Path(script).is_dir():
            bot_file(script)
    flags["processes"] = flags["processes"] or min(8, max(1, (os.cpu_count() or 1) - 1))
    return Load(shares=shares, **flags)


async def _test(server: str | None, admin_token: str | None, load: Load) -> Outcome:
    with progress_bar() as show:
        async with Admin(server, admin_token) if server else own_server() as admin:
            return await LoadTest(admin, load, show, lambda link: _say(f"Watch: {link}")).run()


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr)  # Unlike click.echo, this goes above a progress bar.
