import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, redirect_stdout
from typing import Any

import click

from fogline.engine import View
from fogline.protocol import ConnectionFailed, End, Seat, connect
from fogline.scripts.bots import BUILT_IN, DEFAULT_BOT_SEED, Bot
from fogline.scripts.bots.answers import ask
from fogline.scripts.bots.file_bot import load_bot
from fogline.scripts.bots.main_thread import MainThread
from fogline.scripts.bots.runner import AnswerTo, play
from fogline.scripts.bots.stdio_bot import Answer
from fogline.scripts.common import options
from fogline.scripts.common.runtime import Failure, run
from fogline.scripts.local.hosted_bot import HostedBot
from fogline.scripts.local.sandbox.flags import sandbox_flags, take_sandbox
from fogline.scripts.terminal.results import print_result

_STATUS_POLL_SECONDS = 1
_STATES = {
    "lobby": "Waiting for the other players.",
    "running": "Playing.",
    "paused": "The match is paused.",
    "lost": "The connection is lost. Trying again.",
}


@click.command(epilog="Example: fogline bot my_bot.py --url ws://HOST/matches/ID/play --token T")
@click.argument("bot")
@click.option(
    "--url", envvar="FOGLINE_URL", show_envvar=True, required=True, help="The play socket or link."
)
@click.option("--token", envvar="FOGLINE_TOKEN", show_envvar=True, help="Unless the link has one.")
@click.option("--seed", default=DEFAULT_BOT_SEED, help="A built-in bot's own seed.")
@click.option("--quiet", is_flag=True, help="Do not print the result.")
@sandbox_flags
@options.as_json
def command(
    bot: str, url: str, token: str | None, seed: str, quiet: bool, as_json: bool, **flags: Any
) -> None:
    """Play one seat of a match.

    BOT is idle, random, farmer, raider, champion, veteran, a Python file with act(view), or
    "stdio:COMMAND" for a program in any language.
    """
    sandbox = take_sandbox(flags)
    if sandbox and bot not in BUILT_IN:
        result = run(_play(HostedBot(bot, sandbox).started(), url, token))
    else:
        # A bot's prints are not results.
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            main_thread = MainThread()
            started = _in_this_process(load_bot(bot, seed), main_thread)
            result = main_thread.serve(_play(started, url, token))
    if not quiet:
        print_result(result, as_json)


@asynccontextmanager
async def _in_this_process(player: Bot, main_thread: MainThread) -> AsyncIterator[AnswerTo]:
    async def answer_to(view: View, seconds: float) -> Answer:
        return await main_thread.call(lambda: ask(player, view, seconds))

    yield answer_to


async def _play(started: AbstractAsyncContextManager[AnswerTo], url: str, token: str | None) -> End:
    try:
        options.check_link(url, "play")
        async with started as answer_to, connect(url, token) as seat:
            printing = asyncio.create_task(_print_status_changes(seat))
            try:
                return await play(answer_to, seat)
            finally:
                printing.cancel()
    except ConnectionFailed as error:
        raise Failure(str(error)) from None


async def _print_status_changes(seat: Seat) -> None:
    printed = "running"
    while True:
        await asyncio.sleep(_STATUS_POLL_SECONDS)
        state = seat.status if seat.is_connected else "lost"
        if state != printed and state in _STATES:
            click.echo(_STATES[state], err=True)
            printed = state
