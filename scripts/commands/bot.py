import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, redirect_stdout
from typing import Any

import click

from fogline.engine import View
from fogline.protocol import ConnectionFailed, End, LadderMatch, MatchResult, connect
from fogline.protocol.client.entrant import is_ladder_link
from fogline.scripts.bots import BUILT_IN, DEFAULT_BOT_SEED, Bot
from fogline.scripts.bots.answers import ask
from fogline.scripts.bots.file_bot import bot_file, load_bot
from fogline.scripts.bots.main_thread import MainThread
from fogline.scripts.bots.runner import AnswerTo, play
from fogline.scripts.bots.stdio_bot import Answer
from fogline.scripts.common import options
from fogline.scripts.common.runtime import Failure, run
from fogline.scripts.ladder.bot_command import ladder_spec, play_ladder, print_ladder_result
from fogline.scripts.ladder.fresh_bot import LadderBot
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.hosted_bot import hosted_bot, hosting_options
from fogline.scripts.local.sandbox.bubblewrap import Sandbox
from fogline.scripts.local.sandbox.flags import sandbox_flags, take_sandbox
from fogline.scripts.terminal.results import print_result
from fogline.scripts.terminal.status import printing_status

_STATES = {
    "lobby": "Waiting for the other players.",
    "running": "Playing.",
    "paused": "The match is paused.",
}


@click.command(epilog="Example: fogline bot my_bot.py --url ws://HOST/matches/ID/play --token T")
@click.argument("bot")
@click.option(
    "--url", envvar="FOGLINE_URL", show_envvar=True, required=True, help="Of a seat or a ladder."
)
@click.option("--token", envvar="FOGLINE_TOKEN", show_envvar=True, help="Unless the link has one.")
@click.option("--seed", default=DEFAULT_BOT_SEED, help="A built-in bot's own seed.")
@click.option("--quiet", is_flag=True, help="Do not print the result.")
@click.option("--matches", type=click.IntRange(1), help="Ladder: stop after this many.")
@click.option("--new-version", is_flag=True, help="Ladder: make the rating uncertain again.")
@click.option(
    "--copy",
    "copies",
    metavar="NAME=FOLDER",
    multiple=True,
    help="Ladder: play each match in a fresh copy of a folder.",
)
@sandbox_flags
@options.as_json
def command(
    bot: str, url: str, token: str | None, seed: str, quiet: bool, as_json: bool, **flags: Any
) -> None:
    """Play one seat of a match, or match after match on a ladder.

    BOT is idle, random, farmer, raider, champion, veteran, a Python file with act(view), or
    "stdio:COMMAND" for a program in any language. On a ladder it may also be "NAME=COMMAND",
    for a program that connects by itself, such as an Arena Hero bot.
    """
    sandbox = take_sandbox(flags)

    def on_result(match: LadderMatch, result: MatchResult) -> None:
        if not quiet:
            print_ladder_result(match, result, as_json)

    try:
        if is_ladder_link(url):
            spec = ladder_spec(bot, flags["copies"])
            fresh = LadderBot(spec, hosting_options(spec, sandbox), seed)
            run(play_ladder(fresh, url, token, flags["new_version"], flags["matches"], on_result))
        elif any(flags.values()):
            raise Failure("--matches, --new-version and --copy need a ladder's --url")
        else:
            result = _play_match(bot, url, token, seed, sandbox, as_json)
            if not quiet:
                print_result(result, as_json)
    except ConnectionFailed as error:
        raise Failure(str(error)) from None


def _play_match(
    bot: str, url: str, token: str | None, seed: str, sandbox: Sandbox | None, as_json: bool
) -> End:
    if sandbox and bot not in BUILT_IN:
        spec = BotSpec("bot", bot)
        if spec.is_command:
            raise Failure(f"{bot_file(bot)} is not a .py file; for a program, write stdio:COMMAND")
        return run(_play(hosted_bot(spec, hosting_options(spec, sandbox)), url, token))
    # A bot's prints are not results.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        main_thread = MainThread()
        started = _in_this_process(load_bot(bot, seed), main_thread)
        return main_thread.serve(_play(started, url, token))


@asynccontextmanager
async def _in_this_process(player: Bot, main_thread: MainThread) -> AsyncIterator[AnswerTo]:
    async def answer_to(view: View, seconds: float) -> Answer:
        return await main_thread.call(lambda: ask(player, view, seconds))

    yield answer_to


async def _play(started: AbstractAsyncContextManager[AnswerTo], url: str, token: str | None) -> End:
    options.check_link(url, "play")
    async with started as answer_to, connect(url, token) as seat:
        with printing_status(seat, _STATES):
            return await play(answer_to, seat)
