from typing import Any

import click

from fogline.scripts.common.runtime import Failure, print_json, run, say
from fogline.scripts.contests.checking import Check, check_bot
from fogline.scripts.contests.executor import open_executor
from fogline.scripts.contests.flags import BOT_HELP, match_flags, settings_of, take_process_options
from fogline.scripts.contests.match import checked_settings
from fogline.scripts.contests.printing import print_bot_failure, print_reports
from fogline.scripts.players.sandbox.bubblewrap import NoSandbox, Sandbox
from fogline.scripts.players.snapshots.taking import Sources
from fogline.scripts.players.specs import lone_spec


@click.command(
    help="Build a bot and play a few ticks as a tournament would, and say what is wrong.\n\n"
    "It uses the sandbox if this machine has one." + BOT_HELP,
    epilog="Example: fogline check my_bot.zip --rules course.toml",
)
@match_flags("BOT", sandbox=None)
def command(bots: tuple[str, ...], copies: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    if len(bots) != 1:
        raise Failure(f"check takes one bot, not {len(bots)}")
    spec = lone_spec(bots[0], copies)
    if flags["sandbox"] is None:
        flags["sandbox"] = _has_sandbox()
    options, settings = take_process_options(flags, None), settings_of(flags)
    rules = checked_settings([spec, spec], settings).ruleset().name
    sources = Sources([spec], [flags["scenario"]], bool(options.sandbox))

    async def checked() -> Check:
        async with open_executor(None, 1, options.sandbox) as executor:
            return await check_bot(executor, spec, sources, settings, options)

    check = run(checked())
    if as_json:
        facts = {"name": spec.name, "label": spec.label, "ok": not check.failure, "rules": rules}
        facts |= {"sandbox": bool(options.sandbox), "sha256": check.sha256}
        print_json(facts | {"failure": check.failure, "report": check.report})
    elif not check.failure:
        _print_success(
            check, f"under the rules {rules}" + ", in the sandbox" * bool(options.sandbox)
        )
    if check.failure:
        if check.failure.last_lines or check.failure.hint:
            print_bot_failure(spec.shown, check.failure)
        raise Failure(f"{spec.shown} {check.failure.what}; the rules were {rules}")


def _has_sandbox() -> bool:
    try:
        Sandbox().check()
    except NoSandbox as error:
        say(f"Checking without a sandbox, since {error}.", err=True)
        return False
    return True


def _print_success(check: Check, conditions: str) -> None:
    name, shown = check.spec.name, check.spec.shown
    if not (report := check.report):
        say(f"{shown} is built in, and needs no check.")
        return
    print_reports({name: report}, {name: shown})
    if report.first_rejection:
        say(f"Its first rejected plan or stray line: {report.first_rejection}")
    if report.missed_ticks:
        say("It missed a deadline. Three in a row forfeit a match.")
    say(f"OK: {shown} played {check.ticks} ticks {conditions}.", f"SHA-256: {check.sha256}")
