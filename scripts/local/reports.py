"""How each bot of a local match did, apart from its score."""

from collections.abc import Mapping
from statistics import median

from msgspec import Struct
from rich import box
from rich.table import Table

from fogline.server.player_stats import PlayerStats

_REASONS_SHOWN = 3
_SDK_FOR = {"modern": "0.2", "classic": "0.1"}


class Trouble(Struct):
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
    trouble: Trouble | None


def report_of(conduct: PlayerStats, log: str | None, trouble: Trouble | None) -> BotReport:
    thinking = [1000 * seconds for seconds in conduct.think_seconds]
    return BotReport(
        round(median(thinking), 1) if thinking else None,
        round(max(thinking), 1) if thinking else None,
        conduct.missed_ticks,
        dict(conduct.rejections.most_common()),
        dict(conduct.failed_actions.most_common()),
        log,
        trouble,
    )


def ruleset_hint(rules: str, conduct: PlayerStats, last_lines: list[str]) -> str | None:
    """Each version of the Arena Hero SDK fails on the first state of the other's ruleset."""
    output = "\n".join(last_lines)
    got_nowhere = (
        not (conduct.think_seconds or conduct.rejections) and "ModuleNotFound" not in output
    )
    if not (got_nowhere and (conduct.has_connected or "arena_hero.errors" in output)):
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
