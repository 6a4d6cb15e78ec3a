"""The flags that `run` and `tournament` share."""

from pathlib import Path
from typing import Any

import click

from fogline.scripts.common import options
from fogline.scripts.common.options import Command
from fogline.scripts.local.processes import ProcessOptions
from fogline.scripts.local.sandbox.flags import sandbox_flags, take_sandbox

BOT_HELP = """

BOT is idle, random, farmer, raider, champion, veteran, a Python file with act(view),
or NAME=COMMAND.
A command runs without a shell. In it, {url} is the Arena Hero gateway and {token} its key.
"""

_SECONDS = options.Number()
_SHARED = (
    click.argument("bots", metavar="BOT...", nargs=-1, required=True),
    options.ticks,
    options.rules,
    click.option("--tick-seconds", type=_SECONDS, default=10, help="How long a bot may think."),
    click.option(
        "--grace-seconds", type=_SECONDS, default=0, help="Wait this long for a replacement plan."
    ),
    click.option(
        "--connect-seconds",
        type=_SECONDS,
        default=ProcessOptions.connect_seconds,
        help="How long a bot may take to connect.",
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
    sandbox_flags,
    options.as_json,
)


def take_process_options(flags: dict[str, Any], logs: Path) -> ProcessOptions:
    """Remove from a command's `flags` those that are about the bots' processes."""
    return ProcessOptions(
        logs, flags.pop("connect_seconds"), flags.pop("allow_network"), sandbox=take_sandbox(flags)
    )


def match_flags(command: Command) -> Command:
    for decorate in reversed(_SHARED):
        command = decorate(command)
    return command
