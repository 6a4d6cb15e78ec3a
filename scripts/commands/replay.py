import asyncio
import contextlib
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from fogline.scripts.bots import BUILT_IN
from fogline.scripts.common import options
from fogline.scripts.common.runtime import Failure, print_json, run, start_logging
from fogline.scripts.players import replay_debugger
from fogline.scripts.players.blocking_bot import blocking_bot
from fogline.scripts.players.loading import load_bot
from fogline.scripts.players.sandbox.flags import sandbox_flags, take_sandbox
from fogline.scripts.players.secret_variables import forget_secrets
from fogline.scripts.terminal.results import print_result
from fogline.scripts.terminal.story import print_story
from fogline.server import Replay, ReplayError
from fogline.server.replays.story import story_of

_trusted = click.option(
    "--trusted", is_flag=True, help="Lift the limits on what a file of its size may cost to read."
)


@contextlib.contextmanager
def _opened(file: Path, trusted: bool) -> Iterator[Replay]:
    """Playing a replay can fail as opening it can."""
    try:
        yield Replay(file, trusted=trusted)
    except ReplayError as error:
        raise Failure(str(error)) from None


@click.group(epilog="Example: fogline replay verify game.fogline")
def command() -> None:
    """Work with replay files."""


@command.command(epilog="Example: fogline replay verify game.fogline")
@click.argument("file", type=Path)
@_trusted
@options.as_json
def verify(file: Path, trusted: bool, as_json: bool) -> None:
    """Play a replay again, and check it against its checksums."""
    with _opened(file, trusted) as replay:
        ticks = sum(1 for _ in replay) - 1
    result = replay.result
    if as_json:
        checksum = result and result.checksum
        return print_json(
            {"verified": True, "ticks": ticks, "checksum": checksum, "result": result}
        )
    if result:
        print_result(result, replay.rules, as_json=False)
    unfinished = "" if result else " The match had not finished."
    return click.echo(f"Verified {ticks} ticks of {replay.rules}.{unfinished}")


@command.command(epilog="Example: fogline replay show game.fogline")
@click.argument("file", type=Path)
@_trusted
@options.as_json
def show(file: Path, trusted: bool, as_json: bool) -> None:
    """Tell a match's story: turning points, and each player's failures."""
    with _opened(file, trusted) as replay:
        story = story_of(replay)
    return print_json(story) if as_json else print_story(story)


@command.command(epilog="Example: fogline replay debug game.fogline bot.py --player bot --tick 90")
@click.argument("file", type=Path)
@click.argument("bot")
@click.option("--player", required=True, help="Whose views the bot gets.")
@click.option("--tick", type=int, required=True, help="The tick to stop in.")
@click.option("--no-stop", is_flag=True, help="Only print the plan, or use your own debugger.")
@_trusted
@sandbox_flags()
def debug(
    file: Path, bot: str, player: str, tick: int, no_stop: bool, trusted: bool, **flags: Any
) -> None:
    """Feed a bot its recorded views, and stop in one tick.

    BOT is a Python file with act(view), a folder, a zip, "stdio:COMMAND", or a built-in bot.
    In the sandbox it has no terminal, so it does not stop.
    """
    sandbox = take_sandbox(flags) if bot not in BUILT_IN else None
    with _opened(file, trusted) as replay:
        replay_debugger.check_choice(replay, player, tick)
        forget_secrets()
        loaded = blocking_bot(bot, sandbox, file) if sandbox else load_bot(bot)
        replay_debugger.debug(replay, loaded, player, tick, stops=not (no_stop or sandbox))


@command.command(epilog="Example: fogline replay view game.fogline")
@click.argument("file", type=Path)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@_trusted
def view(file: Path, port: int, no_browser: bool, trusted: bool) -> None:
    """Show a replay in the browser, until Ctrl-C."""
    start_logging()
    with contextlib.suppress(KeyboardInterrupt), _opened(file, trusted) as replay:
        run(_view(replay, port, opens_browser=not no_browser))


async def _view(replay: Replay, port: int, opens_browser: bool) -> None:
    # Imported here, so that `verify` loads no web server.
    from fogline.scripts.embedded_server import serving
    from fogline.server.replays.importer import IMPORTED_ID, import_replay

    async with serving(port) as (server, registry):
        await import_replay(registry.services, replay)
        link = f"{server.url}/matches/{IMPORTED_ID}/replay"
        click.echo(link)
        click.echo("Serving the replay at this link. Ctrl-C stops.", err=True)
        if opens_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        await asyncio.Event().wait()
