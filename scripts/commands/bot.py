from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

import click

from fogline.protocol import ConnectionFailed, End, LadderMatch, MatchResult, Seat, connect
from fogline.protocol.client.entrant import is_ladder_link
from fogline.scripts.bots import DEFAULT_BOT_SEED
from fogline.scripts.common import options
from fogline.scripts.common.admin_client import report_crash
from fogline.scripts.common.runtime import Failure, run
from fogline.scripts.ladder.bot_command import play_ladder, print_ladder_result
from fogline.scripts.players.answers import naming_the_bot
from fogline.scripts.players.open_bot import open_bot
from fogline.scripts.players.play_seat import SeatAccess
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.sandbox.flags import sandbox_flags, take_sandbox
from fogline.scripts.players.snapshots.preparing import prepared
from fogline.scripts.players.specs import BotSpec, lone_spec
from fogline.scripts.terminal.results import print_result
from fogline.scripts.terminal.status import printing_status

_STATES = {
    "lobby": "Waiting for the other players.",
    "running": "Playing.",
    "paused": "The match is paused.",
    "forfeited": "The bot has forfeited. Waiting for the others to finish.",
}


@click.command(
    epilog="Example: FOGLINE_TOKEN=T fogline bot my_bot.py --url ws://HOST/matches/ID/play"
)
@click.argument("bot")
@click.option(
    "--url", envvar="FOGLINE_URL", show_envvar=True, required=True, help="Of a seat or a ladder."
)
@click.option("--token", envvar="FOGLINE_TOKEN", show_envvar=True, help="Unless the link has one.")
@click.option("--seed", default=DEFAULT_BOT_SEED, help="A built-in bot's own seed.")
@click.option("--quiet", is_flag=True, help="Do not print the result.")
@click.option("--matches", type=click.IntRange(1), help="Ladder: stop after this many.")
@click.option(
    "--connect-seconds",
    type=options.Number(),
    default=ProcessOptions.connect_seconds,
    help="How long the bot may take to start.",
)
@click.option(
    "--new-version",
    is_flag=True,
    help="Ladder: make the rating uncertain again, which lowers the rank at first.",
)
@click.option(
    "--copy",
    "copies",
    metavar="NAME=FOLDER",
    multiple=True,
    help="Ladder: play each match in a fresh copy of a folder.",
)
@sandbox_flags()
@options.as_json
def command(
    bot: str, url: str, token: str | None, seed: str, quiet: bool, as_json: bool, **flags: Any
) -> None:
    """Play one seat of a match, or match after match on a ladder.

    BOT is idle, random, farmer, raider, champion, veteran, master, a Python file with act(view), a
    folder or a zip with a bot.py or a bot.toml, or
    "stdio:COMMAND" for a program in any language. On a ladder it may also be "NAME=COMMAND",
    for a program that connects by itself, such as an Arena Hero bot.
    """
    sandbox = take_sandbox(flags)
    spec = replace(lone_spec(bot, flags["copies"]), seed=seed)
    # Outside a sandbox the bot is the user's own, and has the user's network.
    hosting = ProcessOptions(None, flags.pop("connect_seconds"), not sandbox, sandbox=sandbox)

    def on_result(match: LadderMatch, result: MatchResult) -> None:
        if not quiet:
            print_ladder_result(match, result, as_json)

    async def play() -> None:
        async with prepared([spec], hosting) as [ready]:
            if is_ladder_link(url):
                is_new, most = flags["new_version"], flags["matches"]
                await play_ladder(ready, hosting, url, token, is_new, most, on_result)
            else:
                own_terminal = replace(hosting, is_debugging=not sandbox)
                result, rules = await _play_match(ready, own_terminal, url, token)
                if not quiet:
                    print_result(result, rules, as_json)

    try:
        if not is_ladder_link(url):
            if any(flags.values()) or spec.is_command:
                raise Failure(
                    "--matches, --new-version, --copy and NAME=COMMAND need a ladder's --url"
                )
            options.check_link(url, "play")
        run(play())
    except ConnectionFailed as error:
        raise Failure(str(error)) from None


async def _play_match(
    spec: BotSpec, hosting: ProcessOptions, url: str, token: str | None
) -> tuple[End, str | None]:
    seat = connect(url, token)

    @asynccontextmanager
    async def connected() -> AsyncIterator[Seat]:
        async with seat:
            with printing_status(seat, _STATES):
                yield seat

    try:
        with naming_the_bot(spec.shown):
            async with open_bot(spec.name, spec, hosting, hosting.connect_seconds) as play:
                await play(SeatAccess(connected))
    except Failure:
        await report_crash(url, token)
        raise
    assert seat.result
    return seat.result, seat.rules_name
