"""Trying a command in a short local match, so that one that cannot play forfeits nothing."""

import tempfile
from dataclasses import replace
from pathlib import Path

from fogline.engine import Rules
from fogline.engine.custom_rules import rules_as_spec
from fogline.scripts.common.programs import join_command
from fogline.scripts.common.runtime import Failure, start_logging
from fogline.scripts.contests.match import MatchJob, play_match
from fogline.scripts.contests.printing import print_bot_failure
from fogline.scripts.contests.reports import SDK_FOR
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import STDIO_PREFIX, BotSpec

_SETTINGS = {"ticks": 2, "tick_seconds": 20}


async def try_command(spec: BotSpec, options: ProcessOptions, rules: Rules) -> None:
    """Raises `Failure`, with the cause, unless the command sends a plan under these rules."""
    start_logging()
    with tempfile.TemporaryDirectory(prefix="fogline-") as logs:
        settings = _SETTINGS | {"rules": rules_as_spec(rules)}
        outcome = await play_match(MatchJob([spec], settings, replace(options, logs=Path(logs))))
    report = outcome.bots[spec.name]
    if report.think_ms_median is not None or report.rejections:
        return
    if report.failure:
        report.failure.hint = None  # It is about `--rules`, which an entrant cannot choose.
        print_bot_failure(spec.shown, report.failure)
    problem = f"{spec.shown} sent no plan in a local trial, and was not entered in a match"
    as_stdio = join_command([f"{spec.name}={STDIO_PREFIX}{spec.bot}"])
    raise Failure(
        f"{problem}. {sdk_advice(rules.name, rules.base)} "
        f"If it plays over stdin and stdout, give it as {as_stdio}"
    )


def sdk_advice(name: str, base: str) -> str:
    """Which Arena Hero bots can play on a ladder with these rules, and what the others need."""
    rules = f"This ladder's rules are {name}" + f", built on {base}" * (name != base)
    readers = f"only on SDK {SDK_FOR[base]}" if base in SDK_FOR else "on no version of the SDK"
    others = (
        f" One on SDK {sdk} needs a ladder with rules built on {other}, such as --rules {other}."
        for other, sdk in SDK_FOR.items()
        if other != base
    )
    return f"{rules}, which an Arena Hero bot can read {readers}.{''.join(others)}"
