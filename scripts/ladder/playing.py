"""Playing match after match on a ladder."""

from collections.abc import AsyncGenerator, Callable

from fogline.protocol import ConnectionFailed, Entrant, LadderMatch, MatchResult
from fogline.scripts.common.runtime import Failure
from fogline.scripts.ladder.fresh_bot import LadderBot

# A bot that always crashes would keep its rivals waiting all day.
_MOST_FAILURES_IN_A_ROW = 5
_VERBS = {"win": "Won", "loss": "Lost", "draw": "Drew", "void": "Void match"}
_FORFEITS = {"NO_SHOW": "did not come", "LEFT": "left", "OUT_OF_TIME": "ran out of time"}


async def play_matches(
    bot: LadderBot,
    entrant: Entrant,
    say: Callable[[str], None],
    on_start: Callable[[LadderMatch], None] = lambda _: None,
) -> AsyncGenerator[tuple[LadderMatch, MatchResult], None]:
    """Until the ladder closes. A bot that crashes loses that match; `say` is told why."""
    failures = 0
    while failures < _MOST_FAILURES_IN_A_ROW:
        if entrant.status == "closed":
            return
        async with bot.fresh(entrant) as play_match:
            if (match := await anext(entrant, None)) is None:
                return
            on_start(match)
            try:
                await play_match(match)
                failures = 0
            except (Failure, ConnectionFailed) as failure:
                say(f"In match {match.id}: {failure}")
                failures += 1
        if result := await match.result():
            yield match, result
    raise Failure(f"{bot.spec.shown} has failed in {failures} matches in a row, so it stops")


def result_line(match: LadderMatch, result: MatchResult) -> str:
    causes = (f"{name} {_FORFEITS.get(why, why)}" for name, why in result.forfeits.items())
    forfeits = f" ({', '.join(causes)})" if result.forfeits else ""
    what = f"{_VERBS.get(result.outcome, result.outcome)} against {', '.join(result.opponents)}"
    rating = f"Rating {result.rating:.1f} ± {result.uncertainty:.1f}."
    replay = f" Replay: {match.replay_url}" if has_replay(result) else ""
    return f"{what}{forfeits}. {rating}{replay}"


def has_replay(result: MatchResult) -> bool:
    """A match to which somebody did not come has never started."""
    return "NO_SHOW" not in result.forfeits.values()
