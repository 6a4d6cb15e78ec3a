"""Telling the user how a local match went."""

from collections.abc import Mapping

from fogline.scripts.common.runtime import Failure, print_json, say
from fogline.scripts.contests.reports import BotFailure, BotReport, MatchOutcome
from fogline.scripts.players.specs import shown_name
from fogline.scripts.terminal.results import print_result, result_as_data
from fogline.scripts.terminal.tables import new_table, plain, print_rich

_REASONS_SHOWN = 3


def print_outcome(outcome: MatchOutcome, as_json: bool) -> None:
    if as_json:
        print_json(result_as_data(outcome.result, outcome.rules) | {"bots": outcome.bots})
        return
    shown = {name: shown_name(name, report.label) for name, report in outcome.bots.items()}
    if outcome.result.ticks:
        print_reports(outcome.bots, shown)
    print_result(outcome.result, outcome.rules, as_json=False, shown=shown)
    for name, report in outcome.bots.items():
        if report.first_rejection:
            say(f"The first rejected plan of {shown[name]}: {report.first_rejection}")
        if report.log:
            say(f"The output of {shown[name]} is in {report.log}.")
        if report.output:
            say(f"The files that {shown[name]} wrote are in {report.output}.")


def print_reports(reports: Mapping[str, BotReport], shown: Mapping[str, str]) -> None:
    numbers = "Think ms\nmedian", "\nworst", "Missed\nticks"
    table = new_table("Bot", *numbers, "Rejections", "Failed actions", right=numbers)
    for name, report in reports.items():
        times = (str(ms or "") for ms in (report.think_ms_median, report.think_ms_worst))
        counts = _commonest(report.rejections), _commonest(report.failed_actions)
        table.add_row(plain(shown[name]), *times, str(report.missed_ticks), *counts)
    print_rich(table, "")


def _commonest(counts: Mapping[str, int]) -> str:
    lines = [f"{count} {reason}" for reason, count in counts.items()]
    others = sum(list(counts.values())[_REASONS_SHOWN:])
    return "\n".join(lines[:_REASONS_SHOWN] + ([f"{others} others"] if others else []))


def print_bot_failure(who: str, failure: BotFailure) -> None:
    say("", *failure_lines(who, failure), err=True)


def failure_lines(who: str, failure: BotFailure) -> list[str]:
    lines = [f"{who} {failure.what}." + " Its last lines:" * bool(failure.last_lines)]
    return [*lines, *(f"  | {line}" for line in failure.last_lines), *filter(None, [failure.hint])]


def fail_on_bot_errors(outcome: MatchOutcome) -> None:
    failures = []
    for name, report in outcome.bots.items():
        if report.failure:
            print_bot_failure(shown_name(name, report.label), report.failure)
            failures.append(f"{shown_name(name, report.label)} {report.failure.what}")
    if outcome.result.reason == "ERROR":
        raise Failure("the match failed, and is void; see the log above")
    if failures:
        raise Failure("; ".join(failures))
