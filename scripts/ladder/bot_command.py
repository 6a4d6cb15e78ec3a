"""`fogline bot` with a ladder's address."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import aclosing, contextmanager

import msgspec

from fogline.protocol import Entrant, LadderMatch, MatchResult, enter
from fogline.protocol.client.reconnecting import split_links
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import print_json, say
from fogline.scripts.ladder.playing import play_matches, result_line
from fogline.scripts.ladder.trial import try_command
from fogline.scripts.players.answers import naming_the_bot
from fogline.scripts.players.open_bot import open_bot
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import BotSpec
from fogline.scripts.terminal.status import printing_status

_STATES = {
    "running": "The ladder is running.",
    "paused": "The ladder is paused. It makes no matches until its organiser resumes it.",
}


async def play_ladder(
    spec: BotSpec,
    options: ProcessOptions,
    url: str,
    token: str | None,
    is_new_version: bool,
    most_matches: int | None,
    on_result: Callable[[LadderMatch, MatchResult], None],
) -> None:
    async with enter(url, token) as entrant:
        if entrant.status != "closed":
            say(
                f"Connected to the ladder {entrant.ladder} as {entrant.name}. Ctrl-C stops.",
                err=True,
            )
            if spec.is_command:
                say(f"Trying {spec.shown} in a short match on this machine first.", err=True)
                await try_command(spec, options, entrant.rules)
            if is_new_version:
                with naming_the_bot(spec.shown):  # A bot that does not start is no new version.
                    async with open_bot(spec.name, spec, options, options.connect_seconds):
                        pass
                await _mark_new_version(entrant, token or split_links(url)[1])
        with printing_status(entrant, _STATES), _warning_of_forfeit() as on_start:
            async with aclosing(play_matches(spec, options, entrant, on_start)) as results:
                played = 0
                async for match, result in results:
                    on_result(match, result)
                    if (played := played + 1) == most_matches:
                        return
        say(f"The ladder is closed. Its final ranking: {entrant.page_url}", err=True)


def print_ladder_result(match: LadderMatch, result: MatchResult, as_json: bool) -> None:
    if as_json:
        print_json(msgspec.structs.asdict(result) | {"replay_url": match.replay_url})
    else:
        say(result_line(match, result))


@contextmanager
def _warning_of_forfeit() -> Iterator[Callable[[LadderMatch], None]]:
    """On Ctrl-C, warn if a match is under way. Call the function that it yields with each match."""
    newest: deque[LadderMatch] = deque(maxlen=1)
    try:
        yield newest.append
    except asyncio.CancelledError:
        if newest and not newest[0].is_over:
            unfinished = f"The match against {', '.join(newest[0].opponents)} is not over"
            say(f"{unfinished}. Start this again at once to play on, or it is forfeited.", err=True)
        raise


async def _mark_new_version(entrant: Entrant, token: str | None) -> None:
    async with Admin(entrant.server_url, token) as api:
        marked = await api.ladder("POST", entrant.ladder, "entrants", entrant.name, "version")
    say(f"This is version {marked['version']}. Its rating is uncertain again.", err=True)
