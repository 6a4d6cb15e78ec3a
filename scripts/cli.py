"""The `fogline` command."""

import os
import signal
import sys
from importlib import import_module

import click

from fogline.engine.text import printable
from fogline.scripts.common.runtime import Failure, interrupt, stop_on_hang_up

_COMMANDS = (
    "demo",
    "init",
    "run",
    "check",
    "compare",
    "tune",
    "tournament",
    "serve",
    "new",
    "ladder",
    "bot",
    "submit",
    "logs",
    "watch",
    "swarm",
    "rules",
    "resolve",
    "replay",
)


class _Commands(click.Group):
    """Imports a command when it is asked for, so that a bot's process does not load the server."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"fogline.scripts.commands.{cmd_name}").command
        return command


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog="Example: fogline demo",
)
@click.version_option(package_name="fogline")
def fogline() -> None:
    """A match server for a simultaneous-turn strategy game under fog of war."""


def main() -> None:
    signal.signal(signal.SIGTERM, interrupt)
    stop_on_hang_up()
    try:
        sys.exit(fogline.main(prog_name="fogline", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as no_command:
        no_command.show()
        sys.exit(no_command.exit_code)
    except click.UsageError as error:
        hint = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
        _fail(error.format_message() + hint, error.exit_code)
    except Failure as error:
        _fail(str(error), 1)
    except (KeyboardInterrupt, click.Abort):
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        # Our stdout was closed, as by `| head`. Python's flush at exit would print an error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _fail(message: str, status: int) -> None:
    click.echo(f"fogline: {printable(message)}", err=True)
    sys.exit(status)
