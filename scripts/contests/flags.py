"""The flags that `run`, `compare` and `tournament` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from fogline.scripts.common import options
from fogline.scripts.common.files import scenario_setting
from fogline.scripts.common.options import Command
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.sandbox.flags import sandbox_flags, take_sandbox
from fogline.server.ladder.settings import TIME_BANK

BOT_HELP = """

BOT is idle, random, farmer, raider, champion, veteran, master, a Python file with act(view),
a folder or a zip with a bot.py or a bot.toml,
NAME=stdio:COMMAND for a program that answers lines of JSON, or NAME=COMMAND for one that connects.
A command runs without a shell. In it, {url} is the Arena Hero gateway and {token} its key.
"""

_SECONDS = options.Number()
_SHARED = (
    options.ticks,
    options.scenario,
    click.option("--starting-units", type=int, help="Units around each new Core.  [default: 1]"),
    click.option("--map-radius", type=int, help="Frontier: by default fits the players."),
    click.option("--tick-seconds", type=_SECONDS, default=10, help="How long a bot may think."),
    click.option(
        "--time-bank-seconds",
        type=_SECONDS,
        help="A bot that takes longer in all forfeits.  [default: no bank; with an increment, "
        f"{TIME_BANK['time_bank_seconds']}]",
    ),
    click.option(
        "--time-increment-seconds",
        type=_SECONDS,
        help=f"Added to each bank every tick.  [default: {TIME_BANK['time_increment_seconds']}]",
    ),
    click.option(
        "--grace-seconds", type=_SECONDS, default=0, help="Wait this long for a replacement plan."
    ),
    click.option(
        "--connect-seconds",
        type=_SECONDS,
        default=ProcessOptions.connect_seconds,
        help="How long a bot may take to start.",
    ),
    click.option(
        "--copy",
        "copies",
        metavar="NAME=FOLDER",
        multiple=True,
        help="Run this bot in a fresh copy of a folder, so that it keeps nothing between matches.",
    ),
    click.option(
        "--allow-network", is_flag=True, help="Do not point bots' proxy variables at a dead port."
    ),
    options.as_json,
)

param_flag = click.option(
    "--param",
    "params",
    metavar="NAME.KEY=VALUE",
    multiple=True,
    help="Set a key of a file bot's PARAMS, or of a stdio bot's params.",
)


def take_process_options(flags: dict[str, Any], logs: Path | None) -> ProcessOptions:
    """Remove from a command's `flags` those that are about the bots' processes."""
    return ProcessOptions(
        logs, flags.pop("connect_seconds"), flags.pop("allow_network"), sandbox=take_sandbox(flags)
    )


def settings_of(flags: dict[str, Any]) -> dict[str, Any]:
    """A match's settings, from the flags that are left once a command has taken its own."""
    scenario = scenario_setting(flags["scenario"], flags["rules"])
    settings = options.given(**flags | {"scenario": scenario})
    # A ladder's defaults fill in the clock, so that the same flags give the same clock there.
    return TIME_BANK | settings if settings.keys() & TIME_BANK else settings


def match_flags(
    bots: str = "BOT...", rules: str = "classic", sandbox: bool | None = False
) -> Callable[[Command], Command]:
    """`bots` and `rules` are what the help shows as the arguments and as the default rules."""
    argument = click.argument("bots", metavar=bots, nargs=-1, required=True)

    def decorate(command: Command) -> Command:
        for flag in reversed(
            (
                argument,
                options.rules_flag(rules, takes_match=True),
                *_SHARED,
                sandbox_flags(sandbox),
            )
        ):
            command = flag(command)
        return command

    return decorate
