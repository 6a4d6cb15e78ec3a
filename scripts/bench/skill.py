"""Whether skill decides a match: `veteran` against other bots, on each seed from both seats."""

from collections.abc import Iterator
from dataclasses import dataclass

from fogline.engine import Game
from fogline.scripts.bench.sections import Row
from fogline.scripts.bench.sparring import SPARRING
from fogline.scripts.bots import BUILT_IN

_BOTS = {**BUILT_IN, **SPARRING}
_TICKS = 500
_PAIRINGS = (
    ("contest", "runner", 50),
    ("contest", "Vanguard rush", 50),
    ("contest", "champion", 50),
    ("classic", "champion", 50),
    *(("contest", rival, 10) for rival in SPARRING if rival not in ("runner", "Vanguard rush")),
    ("modern", "champion", 10),
    ("frontier", "champion", 10),
)
"""Rules, rival and the number of seeds."""


@dataclass(frozen=True)
class Outcome:
    has_won: bool
    """Whether `veteran` ranks first alone."""
    is_comeback: bool
    """Whether the winner once trailed by a tenth of the match, or lost a Core."""


def skill() -> Iterator[Row]:
    """`veteran` in duels of 500 ticks. The seat decides a seed if each side wins it once"""
    yield "Rules", "Rival", "Matches", "Won", "Seeds that the seat decided", "Comebacks"
    for rules, rival, seeds in _PAIRINGS:
        yield measure_pairing(rules, rival, seeds, _TICKS)


def measure_pairing(rules: str, rival: str, seeds: int, ticks: int) -> Row:
    pairs = [[duel(rules, rival, seed, seat, ticks) for seat in (0, 1)] for seed in range(seeds)]
    outcomes = [outcome for pair in pairs for outcome in pair]
    return (
        rules,
        rival,
        len(outcomes),
        sum(outcome.has_won for outcome in outcomes),
        sum(first.has_won != second.has_won for first, second in pairs),
        sum(outcome.is_comeback for outcome in outcomes),
    )


def duel(rules: str, rival: str, seed: int, seat: int, ticks: int) -> Outcome:
    """Stops as soon as the lead is larger than the ticks that are left."""
    game = Game(["red", "blue"], rules, seed, ticks)
    own, other = game.players[seat], game.players[1 - seat]
    bots = {own: _BOTS["veteran"](own), other: _BOTS[rival](other)}
    were_behind = set()
    while not game.is_over:
        if rejected := game.step({name: bot.act(game.view(name)) for name, bot in bots.items()}):
            raise RuntimeError(f"seed {seed}, tick {game.tick}: {rejected}")
        first, second = game.standings
        lead = first.beacon_ticks - second.beacon_ticks
        if lead >= ticks / 10 or first.cores_destroyed:
            were_behind.add(second.name)
        if second.cores_destroyed:
            were_behind.add(first.name)
        if lead > ticks - game.tick + 1:
            break
    first, second = game.standings
    return Outcome(first.name == own and second.rank > 1, first.name in were_behind)
