"""Telling the user how a local match went."""

from collections.abc import Mapping

import click
from rich.console import Console

from fogline.protocol import End
from fogline.scripts.common.runtime import Failure, print_json, printable
from fogline.scripts.local.reports import BotReport, reports_table
from fogline.scripts.terminal.results import print_result, result_as_data


def print_outcome(result: End, reports: Mapping[str, BotReport], as_json: bool) -> None:
    if as_json:
        print_json(result_as_data(result) | {"bots": reports})
    elif result.ticks:
        Console(highlight=False, markup=False).print(reports_table(reports), "\n", end="")
        print_result(result, as_json=False)
        for name, report in reports.items():
            if report.log:
                click.echo(f"The output of {name} is in {report.log}.")


def explain_trouble(name: str, report: BotReport) -> None:
    if trouble := report.trouble:
        lines = [f"{name} {trouble.what}." + " Its last lines:" * bool(trouble.last_lines)]
        lines += [f"  | {line}" for line in trouble.last_lines]
        click.echo("\n".join(map(printable, ["", *lines, *filter(None, [trouble.hint])])), err=True)


def require_good_order(result: End, reports: Mapping[str, BotReport]) -> None:
    for name, report in reports.items():
        explain_trouble(name, report)
    if troubles := [f"{name} {r.trouble.what}" for name, r in reports.items() if r.trouble]:
        raise Failure("; ".join(troubles))
    if result.reason == "ERROR":
        raise Failure("the match failed; see the log above")
