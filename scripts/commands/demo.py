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
from fogline.scripts.common.admin_client import Admin, play_link
from fogline.scripts.common.programs import join_command
from fogline.scripts.common.runtime import Failure, run, say, start_logging
from fogline.scripts.embedded_server import serving
from fogline.scripts.ladder.demo import demo_ladder
from fogline.scripts.terminal.live_view import follow
from fogline.scripts.terminal.results import print_result
from fogline.scripts.terminal.tables import Palette
from fogline.server.ladder.settings import DEFAULTS

_WATCHING_TICK_SECONDS, _PLAYING_TICK_SECONDS = 0.2, 2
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
    palette, console = Palette(), Console(stderr=True, highlight=False, markup=False)
    async with serving(port) as (server, _), Admin(server.url, server.admin_token) as admin:
        match = await admin.create(settings)
        link = match["watch_url"]
        async with watch(link) as spectator:
            for bot in islice(cycle(DEMO_LINEUP), bots):
                await admin.request("POST", f"/api/matches/{match['id']}/bots", {"bot": bot})
            if play:
                lines = ["Play in your browser. The match starts when you open this link:"]
                lines += [f"  {play_link(await admin.register(match['id'], _USER))}"]
            else:
                lines = ["Watch in your browser:", f"  {link}"]
                lines += ["Or in another terminal:", f"  {_this_program()} watch {link}"]
            say(*lines, "", err=True)
            result = await follow(spectator, console, palette)
        print_result(result, spectator.rules_name, as_json, palette)
        if result.reason == "ERROR":
            raise Failure("the match failed, and is void; see the log above")
        if result.ticks and not as_json and sys.stdin and sys.stdin.isatty():
            _discard_pending_input()
            replay = f"  {admin.url}/matches/{match['id']}/replay"
            say("", "Watch the replay:", replay, "Press Enter to stop the server.", err=True)
            with contextlib.suppress(asyncio.CancelledError):  # Ctrl-C is as good as Enter.
                await _enter_pressed()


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
