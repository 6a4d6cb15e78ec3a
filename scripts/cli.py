"""The `fogline` command."""

import os
import signal
import sys
from importlib import import_module

import click

from fogline.engine.text import printable
from fogline.scripts.common.runtime import Failure, interrupt, stop_on_hang_up

_COMMANDS = {
    "demo": "Watch built-in bots play on a real server, or play them.",
    "init": "Write starter bots in Python, JavaScript and C++.",
    "run": "Play one local match.",
    "check": "Build and try a bot, and say what is wrong.",
    "compare": "Find out whether one bot is better than another.",
    "tune": "Search for a bot's best parameters.",
    "tournament": "Rank bots or hand-ins over many maps.",
    "serve": "Host matches and ladders.",
    "new": "Create a match on a server.",
    "ladder": "Run a ladder, which matches and rates bots all day.",
    "bot": "Play a seat of a match, or on a ladder.",
    "submit": "Hand a bot in to a ladder.",
    "logs": "Print your hand-ins and forfeits on a ladder.",
    "watch": "Follow a match in the terminal.",
    "swarm": "Load-test a server with real clients.",
    "rules": "Print a ruleset as a rules file.",
    "resolve": "Play the plans in scenario files.",
    "replay": "Show, view, verify or debug a replay.",
}


class _Commands(click.Group):
    """Imports a command when it is asked for, since all of them take a second to load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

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
