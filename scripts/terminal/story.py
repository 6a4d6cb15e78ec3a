"""Printing a match's story."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from fogline.scripts.common.runtime import say
from fogline.scripts.terminal.results import CAUSES_IN_WORDS
from fogline.scripts.terminal.tables import print_rich, standings_table
from fogline.server.replays.story import STALL_TICKS, Failures, PlayerStory, Sample, Story
from fogline.server.replays.turning_points import TurningPoint, deciding_score

_RUNS_SHOWN = 8
_SCORES = {
    "beacon_ticks": "Beacon ticks",
    "cores_destroyed": "Cores destroyed",
    "damage": "damage",
    "deposited": "deposits",
}


def print_story(story: Story) -> None:
    start = f" from tick {story.first_tick}" if story.first_tick > 1 else ""
    ending = (story.reason or "not finished").capitalize()
    say(f"{_counted(story.ticks, 'tick')} of {story.rules}{start}, seed {story.seed!a}. {ending}.")
    say(*_verdict(story), "")
    marked = {name: f"{name}, forfeit" for name in story.forfeits}
    rows = [replace(row, name=marked.get(row.name, row.name)) for row in story.standings]
    print_rich(standings_table(rows))
    say("", "Turning points" if story.turning_points else "No turning points.")
    width = len(str(story.first_tick + story.ticks - 1))
    say(*(f"  tick {p.tick:>{width}}: {p.player} {_what(p)}" for p in story.turning_points))
    for row in story.standings:
        say("", *_player_lines(row.name, story.players.get(row.name, PlayerStory())))


def _verdict(story: Story) -> Iterator[str]:
    ticks = {(p.player, p.kind): f" in tick {p.tick}" for p in story.turning_points}
    for name, cause in story.causes.items():
        when = ticks.get((name, cause), "")
        yield f"{name} {CAUSES_IN_WORDS.get(cause, cause)}{when}, and forfeits."
    contenders = [row for row in story.standings if row.name not in story.causes]
    if story.void:
        yield (
            f"The match is void ({story.void_cause})." if story.void_cause else "The match is void."
        )
    elif story.causes and len(contenders) == 1:
        yield f"{contenders[0].name} wins."
    elif score := deciding_score(contenders):
        first, second = story.standings[:2]
        verb = "beats" if story.reason in ("COMPLETED", "FORFEIT") else "leads"
        margin = f"{getattr(first, score)} to {getattr(second, score)}"
        yield f"{first.name} {verb} {second.name} on {_SCORES[score]}, {margin}."
    elif len(story.standings) > 1:
        yield "First place is tied."


def _what(point: TurningPoint) -> str:
    units = _counted(point.units, "Unit")
    match point.kind:
        case "LEAD":
            return f"takes the lead on {_SCORES[point.score or '']}"
        case "BEACON_HELD":
            outside = f"{_counted(point.scoreless_ticks, 'tick')} outside the zone"
            if point.scoreless_ticks > (point.last_tick or 0) - point.tick:
                return f"carries the Beacon for {outside}, and scores nothing"
            but = f", but scores nothing in {outside}" if point.scoreless_ticks else ""
            return f"holds the Beacon until tick {point.last_tick}{but}"
        case "UNITS_LOST":
            until = "" if point.last_tick == point.tick else f" by tick {point.last_tick}"
            return f"loses {units}{until}"
        case "CORE_DESTROYED":
            attackers = f" to {', '.join(point.by)}" if point.by else ""
            return f"loses its Core and {units}{attackers}"
    return CAUSES_IN_WORDS[point.kind]


def _player_lines(name: str, player: PlayerStory) -> Iterator[str]:
    yield f"{name} built {_counted(player.units_built, 'Unit')} and lost {player.units_lost}."
    yield from _timeline(player.timeline)
    for stall in player.stalls:
        what = f"no score, deposit or damage in ticks {stall.first_tick}-{stall.last_tick}"
        is_frozen = stall.last_tick - stall.last_move_tick >= STALL_TICKS // 2
        yield (
            f"  Stalled: {what}." + f" No Unit moved after tick {stall.last_move_tick}." * is_frozen
        )
    for missed in player.missed_ticks:
        yield f"  No plan, {missed.reason} ({missed.count}): {_ticks(missed)}"
        if missed.detail:
            yield f"    {missed.detail}"
    for failed in player.failed_actions:
        yield f"  {failed.reason} ({failed.count}): {_ticks(failed)}"
    if not (player.missed_ticks or player.failed_actions or player.stalls):
        yield "  No failures."


def _timeline(samples: list[Sample]) -> Iterator[str]:
    deposited = [0, *(sample.deposited for sample in samples)]
    rows = {
        "After tick": [sample.tick for sample in samples],
        "Units": [sample.units for sample in samples],
        "Income since": [now - before for before, now in pairwise(deposited)],
        "Beacon ticks": [sample.beacon_ticks for sample in samples],
    }
    for heading, values in rows.items() if samples else ():
        yield f"  {heading:<12}" + "".join(f" {value:>6}" for value in values)


def _ticks(failures: Failures) -> str:
    shown, hidden = failures.ticks[:_RUNS_SHOWN], failures.ticks[_RUNS_SHOWN:]
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in shown)
    more = sum(last - first + 1 for first, last in hidden)
    noun = "tick" if shown[0][0] == shown[-1][1] else "ticks"
    return f"{noun} {listed}" + (f" and {more} more" if more else "")


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
