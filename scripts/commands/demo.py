import asyncio
import contextlib
import os
import secrets
import sys
import threading
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from fogline.protocol import watch
from fogline.scripts.bots import DEMO_LINEUP
from fogline.scripts.common import options
from fogline.scripts.common.admin_client import play_link
from fogline.scripts.common.programs import join_command
from fogline.scripts.common.runtime import Failure, run, start_logging
from fogline.scripts.ladder.demo import demo_ladder
from fogline.scripts.local.bot_specs import parse_bot_specs, seated
from fogline.scripts.local.printing import fail_on_bot_errors
from fogline.scripts.local.processes import ProcessOptions
from fogline.scripts.local.server_match import ServerMatch, server_match
from fogline.scripts.terminal.live_view import follow
from fogline.scripts.terminal.results import print_result
from fogline.scripts.terminal.tables import Palette
from fogline.server.ladder.settings import DEFAULTS

_WATCHING_TICK_SECONDS, _PLAYING_TICK_SECONDS = 0.2, 2
_POLL_SECONDS = 0.25
_USER = "human"


@click.command(epilog="Example: fogline demo --bots 6 --ticks 500 --tick-seconds 0.1")
@click.option("--play", is_flag=True, help="Take a seat yourself, and play in the browser.")
@click.option("--ladder", is_flag=True, help="Show a ladder of duels, until Ctrl-C.")
@click.option("--bots", type=click.IntRange(1, 100), default=4, help="How many bots play.")
@options.ticks
@click.option(
    "--tick-seconds",
    type=options.Number(),
    help="From one deadline to the next.  "
    f"[default: {_WATCHING_TICK_SECONDS}; with --play, {_PLAYING_TICK_SECONDS}; "
    f"with --ladder, {DEFAULTS['tick_seconds']}]",
)
@options.rules_flag("classic; with --ladder, contest")
@options.seed
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes any free port.")
@options.as_json
def command(play: bool, ladder: bool, bots: int, port: int, as_json: bool, **flags: Any) -> None:
    """Watch built-in bots play a match on a real server, or play against them."""
    start_logging()
    if ladder:
        if play:
            raise Failure("--play cannot be used with --ladder, which is for bots")
        return run(demo_ladder(bots, options.given(**flags), port, as_json))
    options.check_seats(flags["rules"], bots + play)
    defaults = {
        "tick_seconds": _PLAYING_TICK_SECONDS if play else _WATCHING_TICK_SECONDS,
        "min_players": bots + play,
        "seed": secrets.token_hex(8),  # Short enough to retype as --seed.
        "spectator_delay": 0,
    }
    return run(_demo(play, bots, port, as_json, defaults | options.given(**flags)))


async def _demo(play: bool, bots: int, port: int, as_json: bool, settings: dict[str, Any]) -> None:
    palette = Palette()
    specs = seated(parse_bot_specs(list(islice(cycle(DEMO_LINEUP), bots))), ())
    async with server_match(specs, settings, ProcessOptions(), port, has_people=True) as match:
        if play:
            await _register_user(match)
        else:
            _print_to_stderr(f"Watch in your browser:\n  {match.watch_url}")
            _print_to_stderr(
                f"Or in another terminal:\n  {_this_program()} watch {match.watch_url}\n"
            )
        await _follow(match, palette)
        outcome = await match.outcome()
        result = outcome.result
        print_result(result, as_json, palette)
        fail_on_bot_errors(outcome)
        if result.ticks and not as_json and sys.stdin and sys.stdin.isatty():
            replay = f"{match.admin.url}/matches/{match.id}/replay"
            _discard_pending_input()
            _print_to_stderr(f"\nWatch the replay:\n  {replay}\nPress Enter to stop the server.")
            with contextlib.suppress(asyncio.CancelledError):  # Ctrl-C is as good as Enter.
                await _enter_pressed()


async def _register_user(match: ServerMatch) -> None:
    link = play_link(await match.admin.register(match.id, _USER))
    _print_to_stderr(f"Play in your browser. The match starts when you open this link:\n  {link}\n")
    while (await match.admin.summary(match.id))["status"] == "lobby":  # noqa: ASYNC110
        await asyncio.sleep(_POLL_SECONDS)


async def _follow(match: ServerMatch, palette: Palette) -> None:
    console = Console(stderr=True, highlight=False, markup=False)
    async with watch(match.watch_url) as spectator:
        await asyncio.gather(follow(spectator, console, palette), match.play())


def _print_to_stderr(text: str) -> None:
    click.echo(text, err=True)


def _this_program() -> str:
    """The `fogline` command by its full path, as another terminal may lack our environment."""
    script = Path(sys.executable).with_name("fogline")
    return join_command(
        [str(script)] if script.exists() else [sys.executable, "-m", "fogline.scripts"]
    )


def _discard_pending_input() -> None:
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)


async def _enter_pressed() -> None:
    loop, pressed = asyncio.get_running_loop(), asyncio.Event()

    def read_line() -> None:
        with contextlib.suppress(OSError):
            os.read(sys.stdin.fileno(), 1024)
        loop.call_soon_threadsafe(pressed.set)

    # Not the loop's executor, whose threads are waited for at exit.
    threading.Thread(target=read_line, daemon=True).start()
    await pressed.wait()
