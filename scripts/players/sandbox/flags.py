"""The flags that ask for a sandbox."""

from typing import Any

import click

from fogline.scripts.common.options import Command
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.sandbox.bubblewrap import Sandbox

_SANDBOX = click.option(
    "--sandbox", is_flag=True, help="Isolate other people's bots. Needs Linux and bubblewrap."
)
_MEMORY = click.option(
    "--sandbox-memory-mb",
    type=click.IntRange(64, 2**20),
    help=f"The memory of each sandboxed bot.  [default: {Sandbox.memory_mb}]",
)


def sandbox_flags(command: Command) -> Command:
    return _SANDBOX(_MEMORY(command))


def take_sandbox(flags: dict[str, Any]) -> Sandbox | None:
    """Remove the sandbox's flags from a command's. Refuses if this machine cannot give one."""
    is_wanted, memory_mb = flags.pop("sandbox"), flags.pop("sandbox_memory_mb")
    if not is_wanted:
        if memory_mb:
            raise Failure("--sandbox-memory-mb needs --sandbox")
        return None
    sandbox = Sandbox(memory_mb or Sandbox.memory_mb)
    sandbox.check()
    return sandbox
