"""`fogline bot` with a ladder's address."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing, contextmanager
from pathlib import Path

import click
import msgspec

from fogline.engine.text import printable
from fogline.protocol import Entrant, LadderMatch, MatchResult, enter
from fogline.protocol.client.reconnecting import split_links
from fogline.scripts.bots.stdio_bot import STDIO_PREFIX
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.programs import join_command
from fogline.scripts.common.runtime import Failure, print_json
from fogline.scripts.ladder.fresh_bot import LadderBot
from fogline.scripts.ladder.playing import has_replay, play_matches, result_line
from fogline.scripts.ladder.trial import try_command
from fogline.scripts.local.bot_specs import BotSpec, parse_bot_specs
from fogline.scripts.terminal.status import printing_status

_STATES = {
    "running": "The ladder is running.",
    "paused": "The ladder is paused. It makes no matches until its organiser resumes it.",
}


def ladder_spec(bot: str, copies: Sequence[str]) -> BotSpec:
    """As `fogline run` names a bot, though a stdio bot needs no label."""
    if " " in bot and "=" not in bot and not (bot.startswith(STDIO_PREFIX) or Path(bot).exists()):
        raise Failure(f"{bot} is no file; a command needs a name: {join_command([f'mine={bot}'])}")
    if Path(bot).is_file() and BotSpec("bot", bot).is_command and "=" not in bot:
        forms = "stdio:COMMAND, or NAME=COMMAND if it connects by itself"
        raise Failure(f"{bot} is not a .py file; give the command that runs it, as {forms}")
    [spec] = parse_bot_specs([f"bot={bot}" if bot.startswith(STDIO_PREFIX) else bot], copies)
    if spec.is_file:
        with file_errors(file := Path(spec.folder or "", spec.bot)):
            source = file.read_bytes()
        # Loading it as a bot file would run it against the public server.
        if b"arena_hero" in source and b"\ndef act(" not in source:
            command = join_command([f"mine=python {spec.bot}"])
            raise Failure(f"{spec.bot} is an Arena Hero bot, so give it as a command: {command}")
    return spec


async def play_ladder(
    bot: LadderBot,
    url: str,
    token: str | None,
    is_new_version: bool,
    most_matches: int | None,
    on_result: Callable[[LadderMatch, MatchResult], None],
) -> None:
    async with enter(url, token) as entrant:
        if entrant.status != "closed":
            _say(f"Connected to the ladder {entrant.ladder} as {entrant.name}. Ctrl-C stops.")
            if bot.spec.is_command:
                _say(f"Trying {bot.spec.shown} in a short match on this machine first.")
                await try_command(bot, entrant.rules)
            if is_new_version:
                async with bot.fresh(entrant):  # A bot that cannot be loaded is no new version.
                    await _mark_new_version(entrant, token or split_links(url)[1])
        with printing_status(entrant, _STATES), _warning_of_forfeit() as on_start:
            async with aclosing(play_matches(bot, entrant, _say, on_start)) as results:
                played = 0
                async for match, result in results:
                    on_result(match, result)
                    if (played := played + 1) == most_matches:
                        return
        _say(f"The ladder is closed. Its final ranking: {entrant.page_url}")


def print_ladder_result(match: LadderMatch, result: MatchResult, as_json: bool) -> None:
    if as_json:
        replay_url = match.replay_url if has_replay(result) else None
        print_json(msgspec.structs.asdict(result) | {"replay_url": replay_url})
    else:
        click.echo(printable(result_line(match, result)))


@contextmanager
def _warning_of_forfeit() -> Iterator[Callable[[LadderMatch], None]]:
    """Says what a Ctrl-C has left unfinished. What it yields is to be told of each match."""
    newest: deque[LadderMatch] = deque(maxlen=1)
    try:
        yield newest.append
    except asyncio.CancelledError:
        if newest and not newest[0].is_over:
            unfinished = f"The match against {', '.join(newest[0].opponents)} is not over"
            _say(f"{unfinished}. Start this again at once to play on, or it is forfeited.")
        raise


async def _mark_new_version(entrant: Entrant, token: str | None) -> None:
    async with Admin(entrant.server_url, token) as api:
        marked = await api.ladder("POST", entrant.ladder, "entrants", entrant.name, "version")
    _say(f"This is version {marked['version']}. Its rating is uncertain again.")


def _say(line: str) -> None:
    click.echo(printable(line), err=True)
