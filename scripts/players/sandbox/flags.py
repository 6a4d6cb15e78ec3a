"""The flags that ask for a sandbox."""

from collections.abc import Callable
from typing import Any

import click

from fogline.scripts.common.options import Command
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.sandbox.bubblewrap import Sandbox

_MEMORY = click.option(
    "--sandbox-memory-mb",
    type=click.IntRange(64, 2**20),
    help=f"The memory of each sandboxed bot.  [default: {Sandbox.memory_mb}]",
)


def sandbox_flags(by_default: bool | None = False) -> Callable[[Command], Command]:
    """None leaves it to the command, unless the user says."""
    switch = click.option(
        "--sandbox" if by_default is False else "--sandbox/--no-sandbox",
        is_flag=True,
        default=by_default,
        help="Isolate other people's bots. Needs Linux and bubblewrap.",
    )
    return lambda command: switch(_MEMORY(command))


def take_sandbox(flags: dict[str, Any]) -> Sandbox | None:
    """Remove the sandbox's flags from a command's."""
    is_wanted, memory_mb = flags.pop("sandbox"), flags.pop("sandbox_memory_mb")
    if memory_mb and not is_wanted:
        raise Failure("--sandbox-memory-mb needs --sandbox")
    return Sandbox(memory_mb or Sandbox.memory_mb) if is_wanted else None
