"""How each bot of a local match did, apart from its score."""

from collections.abc import Mapping
from statistics import median

from msgspec import Struct, field
from rich import box
from rich.table import Table

from fogline.scripts.local.bot_specs import BotSpec, shown_name
from fogline.scripts.local.processes import ProcessOptions
from fogline.scripts.terminal.tables import plain
from fogline.server.player_stats import PlayerStats

MISSED_DEADLINES_LIMIT = 3
HUNG = f"hung: no plan for {MISSED_DEADLINES_LIMIT} deadlines in a row"

SDK_FOR = {"modern": "0.2.9", "classic": "0.1.0"}
"""The version of the Arena Hero SDK that can read rules built on each base."""

_REASONS_SHOWN = 3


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
    label: str = ""
    """What the user called the bot."""
    first_rejection: str | None = None
    output: str | None = None
    """The folder of the files that it wrote in its copy."""


def report_of(
    name: str,
    spec: BotSpec,
    stats: PlayerStats,
    failure: str | None,
    options: ProcessOptions,
    base_rules: str | None = None,
) -> BotReport:
    """`base_rules` names the shipped ruleset under the match's, for a hint if a command failed."""
    has_log = not (spec.is_built_in or options.is_debugging)
    lines = options.last_lines(name) if failure and has_log else []
    hint = _sdk_hint(base_rules, stats, lines) if base_rules and spec.is_command else None
    output = options.output_of(name)
    thinking = [1000 * seconds for seconds in stats.think_seconds]
    return BotReport(
        round(median(thinking), 1) if thinking else None,
        round(max(thinking), 1) if thinking else None,
        stats.missed_ticks,
        dict(stats.rejections.most_common()),
        dict(stats.failed_actions.most_common()),
        str(options.log_of(name)) if has_log else None,
        BotFailure(failure, lines, hint) if failure else None,
        spec.label,
        stats.first_rejection,
        str(output) if spec.folder and output.is_dir() else None,
    )


def _sdk_hint(rules: str, stats: PlayerStats, last_lines: list[str]) -> str | None:
    """Each version of the Arena Hero SDK fails on the first state of the other's ruleset."""
    output = "\n".join(last_lines)
    sent_no_plan = not (stats.think_seconds or stats.rejections) and "ModuleNotFound" not in output
    if not (sent_no_plan and (stats.has_connected or "arena_hero.errors" in output)):
        return None
    others = (f"--rules {name} (SDK {sdk})" for name, sdk in SDK_FOR.items() if name != rules)
    return (
        f"It never sent a plan. If it is an Arena Hero bot, try {' or '.join(others)}. "
        f"Only the SDK versions {' and '.join(SDK_FOR.values())} are known to work: "
        f"from an earlier 0.2, upgrade with pip install arena-hero=={SDK_FOR['modern']}"
    )


def reports_table(reports: Mapping[str, BotReport]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("Bot", overflow="fold")
    for heading in ("Think ms\nmedian", "\nworst", "Missed\nticks"):
        table.add_column(heading, justify="right")
    for heading in ("Rejections", "Failed actions"):
        table.add_column(heading, overflow="fold")
    for name, report in reports.items():
        times = (str(ms or "") for ms in (report.think_ms_median, report.think_ms_worst))
        counts = _commonest(report.rejections), _commonest(report.failed_actions)
        shown = plain(shown_name(name, report.label))
        table.add_row(shown, *times, str(report.missed_ticks), *counts)
    return table


def _commonest(counts: Mapping[str, int]) -> str:
    lines = [f"{count} {reason}" for reason, count in counts.items()]
    others = sum(list(counts.values())[_REASONS_SHOWN:])
    return "\n".join(lines[:_REASONS_SHOWN] + ([f"{others} others"] if others else []))
