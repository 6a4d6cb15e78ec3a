"""How each bot of a local match did, apart from its score."""

from collections.abc import Mapping
from statistics import median

from msgspec import Struct, field
from rich import box
from rich.table import Table

from fogline.server.player_stats import PlayerStats

_REASONS_SHOWN = 3
_SDK_FOR = {"modern": "0.2", "classic": "0.1"}


class BotFailure(Struct):
    """Why a bot dropped out of its match, with the end of its log."""

    what: str
    last_lines: list[str]
    hint: str | None


class BotReport(Struct):
    think_ms_median: float | None
    think_ms_worst: float | None
    missed_ticks: int
    rejections: dict[str, int]
    failed_actions: dict[str, int]
    log: str | None
    failure: BotFailure | None = field(name="trouble")


def report_of(stats: PlayerStats, log: str | None, failure: BotFailure | None) -> BotReport:
    thinking = [1000 * seconds for seconds in stats.think_seconds]
    return BotReport(
        round(median(thinking), 1) if thinking else None,
        round(max(thinking), 1) if thinking else None,
        stats.missed_ticks,
        dict(stats.rejections.most_common()),
        dict(stats.failed_actions.most_common()),
        log,
        failure,
    )


def ruleset_hint(rules: str, stats: PlayerStats, last_lines: list[str]) -> str | None:
    """Each version of the Arena Hero SDK fails on the first state of the other's ruleset."""
    output = "\n".join(last_lines)
    sent_no_plan = not (stats.think_seconds or stats.rejections) and "ModuleNotFound" not in output
    if not (sent_no_plan and (stats.has_connected or "arena_hero.errors" in output)):
        return None
    others = (f"--rules {name} (SDK {sdk})" for name, sdk in _SDK_FOR.items() if name != rules)
    return f"It never sent a plan. If it is an Arena Hero bot, try {' or '.join(others)}."


def reports_table(reports: Mapping[str, BotReport]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("Bot", no_wrap=True)
    for heading in ("Think ms\nmedian", "\nworst", "Missed\nticks"):
        table.add_column(heading, justify="right")
    for heading in ("Rejections", "Failed actions"):
        table.add_column(heading, overflow="fold")
    for name, report in reports.items():
        times = (str(ms or "") for ms in (report.think_ms_median, report.think_ms_worst))
        counts = _commonest(report.rejections), _commonest(report.failed_actions)
        table.add_row(name, *times, str(report.missed_ticks), *counts)
    return table


def _commonest(counts: Mapping[str, int]) -> str:
    lines = [f"{count} {reason}" for reason, count in counts.items()]
    others = sum(list(counts.values())[_REASONS_SHOWN:])
    return "\n".join(lines[:_REASONS_SHOWN] + ([f"{others} others"] if others else []))
