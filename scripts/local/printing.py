"""Telling the user how a local match went."""

import click
from msgspec.structs import replace
from rich.console import Console

from fogline.engine.text import printable
from fogline.scripts.common.runtime import Failure, print_json
from fogline.scripts.local.bot_specs import shown_name
from fogline.scripts.local.outcome import MatchOutcome
from fogline.scripts.local.reports import BotReport, reports_table
from fogline.scripts.terminal.results import print_result


def print_outcome(outcome: MatchOutcome, as_json: bool) -> None:
    if as_json:
        print_json(outcome.as_data())
        return
    if not outcome.result.ticks:
        return
    shown = {name: shown_name(name, report.label) for name, report in outcome.bots.items()}
    marked = shown | {name: f"{shown[name]}, forfeit" for name in outcome.forfeits}
    rows = [replace(row, name=marked.get(row.name, row.name)) for row in outcome.result.standings]
    Console(highlight=False, markup=False).print(reports_table(outcome.bots), "\n", end="")
    print_result(replace(outcome.result, standings=rows), as_json=False)
    for name, report in outcome.bots.items():
        if report.first_rejection:
            _say(f"The first rejected plan of {shown[name]}: {report.first_rejection}")
        if report.log:
            _say(f"The output of {shown[name]} is in {report.log}.")
        if report.output:
            _say(f"The files that {shown[name]} wrote are in {report.output}.")


def _say(line: str) -> None:
    click.echo(printable(line))


def print_bot_failure(name: str, report: BotReport) -> None:
    if failure := report.failure:
        who = shown_name(name, report.label)
        lines = [f"{who} {failure.what}." + " Its last lines:" * bool(failure.last_lines)]
        lines += [f"  | {line}" for line in failure.last_lines]
        click.echo("\n".join(map(printable, ["", *lines, *filter(None, [failure.hint])])), err=True)


def fail_on_bot_errors(outcome: MatchOutcome) -> None:
    failures = []
    for name, report in outcome.bots.items():
        print_bot_failure(name, report)
        if report.failure:
            failures.append(f"{shown_name(name, report.label)} {report.failure.what}")
    if outcome.result.reason == "ERROR":
        raise Failure("the match failed, and is void; see the log above")
    if failures:
        raise Failure("; ".join(failures))
