"""Telling the user how a local match went."""

from collections.abc import Mapping

import click
from rich.console import Console

from fogline.engine.text import printable
from fogline.protocol import End
from fogline.scripts.common.runtime import Failure, print_json
from fogline.scripts.local.reports import BotReport, reports_table
from fogline.scripts.terminal.results import print_result, result_as_data


def print_result_and_reports(result: End, reports: Mapping[str, BotReport], as_json: bool) -> None:
    if as_json:
        print_json(result_as_data(result) | {"bots": reports})
    elif result.ticks:
        Console(highlight=False, markup=False).print(reports_table(reports), "\n", end="")
        print_result(result, as_json=False)
        for name, report in reports.items():
            if report.log:
                click.echo(f"The output of {name} is in {report.log}.")


def print_bot_failure(name: str, report: BotReport) -> None:
    if failure := report.failure:
        lines = [f"{name} {failure.what}." + " Its last lines:" * bool(failure.last_lines)]
        lines += [f"  | {line}" for line in failure.last_lines]
        click.echo("\n".join(map(printable, ["", *lines, *filter(None, [failure.hint])])), err=True)


def fail_on_bot_errors(result: End, reports: Mapping[str, BotReport]) -> None:
    for name, report in reports.items():
        print_bot_failure(name, report)
    if failures := [f"{name} {r.failure.what}" for name, r in reports.items() if r.failure]:
        raise Failure("; ".join(failures))
    if result.reason == "ERROR":
        raise Failure("the match failed; see the log above")
