"""Playing match after match on a ladder, each with a fresh bot."""

from collections.abc import AsyncGenerator, Callable
from contextlib import AsyncExitStack

from fogline.protocol import ConnectionFailed, Entrant, LadderMatch, MatchResult
from fogline.scripts.common.admin_client import report_crash
from fogline.scripts.common.runtime import Failure, first_of, say
from fogline.scripts.players.answers import naming_the_bot
from fogline.scripts.players.open_bot import PlayMatch, open_bot
from fogline.scripts.players.play_seat import SeatAccess
from fogline.scripts.players.processes import ProcessOptions, SeatAddress
from fogline.scripts.players.specs import BotSpec
from fogline.scripts.terminal.results import CAUSES_IN_WORDS
from fogline.server.ratings import Skill

# A bot that always crashes would keep its rivals waiting all day.
_MOST_FAILURES_IN_A_ROW = 5
_VERBS = {"win": "Won", "loss": "Lost", "draw": "Drew", "void": "Void match"}


async def play_matches(
    spec: BotSpec,
    options: ProcessOptions,
    entrant: Entrant,
    on_start: Callable[[LadderMatch], None] = lambda _: None,
) -> AsyncGenerator[tuple[LadderMatch, MatchResult], None]:
    """Until the ladder closes. A bot that crashes loses that match."""
    failures = 0
    while entrant.status != "closed":
        async with AsyncExitStack() as stack:
            with naming_the_bot(spec.shown):
                opening = open_bot(spec.name, spec, options, options.connect_seconds)
                play = await stack.enter_async_context(opening)
            if (match := await anext(entrant, None)) is None:
                return
            on_start(match)
            try:
                with naming_the_bot(spec.shown):
                    await (_play_command if spec.is_command else _play_match)(play, entrant, match)
                failures = 0
            except (Failure, ConnectionFailed) as failure:
                say(f"In match {match.id}: {failure}", err=True)
                failures += 1
        if result := await match.result():
            yield match, result
        else:
            say(f"Match {match.id} is left without a result.", err=True)
        if failures == _MOST_FAILURES_IN_A_ROW:
            raise Failure(f"{spec.shown} has failed in {failures} matches in a row, so it stops")


async def _play_match(play: PlayMatch, entrant: Entrant, match: LadderMatch) -> None:
    try:
        await first_of(play(SeatAccess(match.connect)), match.result())
    except Failure:
        await report_crash(match.url, match.token)
        raise


async def _play_command(play: PlayMatch, entrant: Entrant, match: LadderMatch) -> None:
    """A command that the loss of the server has ended or stranded is started again.

    The Arena Hero SDK knows one node of a cluster, and gives up on a plan in a second.
    """
    ending = None
    while not match.is_over:
        connections, server_url = entrant.connections, entrant.server_url
        seat = SeatAccess(match.connect, SeatAddress(server_url, match.url, match.token))
        try:
            await first_of(play(seat), match.result(), _until_moved(entrant, server_url))
        except Failure as failure:
            ending = failure
            if entrant.is_connected and entrant.connections == connections:
                await report_crash(match.url, match.token)
        await first_of(match.result(), _until_reconnected(entrant, since=connections))
    result = await match.result()
    if ending and result and result.forfeits.get(match.player) in ("CRASHED", "LEFT", "NO_SHOW"):
        raise ending


async def _until_reconnected(entrant: Entrant, since: int) -> None:
    await entrant.until(lambda: entrant.connections > since)


async def _until_moved(entrant: Entrant, server_url: str) -> None:
    await entrant.until(lambda: entrant.server_url != server_url)


def result_line(match: LadderMatch, result: MatchResult) -> str:
    causes = (f"{name} {CAUSES_IN_WORDS.get(why, why)}" for name, why in result.forfeits.items())
    forfeits = f" ({', '.join(causes)})" if result.forfeits else ""
    what = f"{_VERBS.get(result.outcome, result.outcome)} against {', '.join(result.opponents)}"
    cautious = Skill(result.rating, result.uncertainty).cautious_rating
    rating = f" Rating {result.rating:.1f} ± {result.uncertainty:.1f}, ranked as {cautious:.1f}."
    shown_rating = "" if result.outcome == "void" else rating
    return f"{what}{forfeits}.{shown_rating} Replay: {match.replay_url}"
