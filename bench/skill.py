"""Whether skill decides a match: strong bots against others, on each seed from both seats."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bench.sections import Row
from bench.sparring import SPARRING
from fogline.engine import Game
from fogline.scripts.bots import BUILT_IN

_BOTS = {**BUILT_IN, **SPARRING}
_TICKS = 500


class Pairing(NamedTuple):
    rules: str
    rival: str
    seeds: int
    head_start: int = 0
    """The ticks at the start in which only the rival plays."""
    bot: str = "veteran"


PAIRINGS = (
    *(Pairing("contest", rival, 2, bot="master") for rival in ("veteran", "champion", *SPARRING)),
    *(Pairing(rules, "champion", 3) for rules in ("contest", "classic", "modern", "frontier")),
    Pairing("contest", "champion", 3, head_start=40),
)


@dataclass(frozen=True)
class Outcome:
    has_won: bool
    """Whether the bot ranks first alone."""
    is_comeback: bool
    """Whether the winner once trailed by a tenth of the match, or lost a Core."""


def skill() -> Iterator[Row]:
    """Built-in bots in duels of 500 ticks. The seat decides a seed if each side wins it once"""
    yield (
        "Bot",
        "Rules",
        "Rival",
        "Its head start",
        "Matches",
        "Won",
        "Seeds that the seat decided",
        "Comebacks",
    )
    for pairing in PAIRINGS:
        yield measure_pairing(pairing, _TICKS)


def measure_pairing(pairing: Pairing, ticks: int) -> Row:
    pairs = [[duel(pairing, seed, seat, ticks) for seat in (0, 1)] for seed in range(pairing.seeds)]
    outcomes = [outcome for pair in pairs for outcome in pair]
    return (
        pairing.bot,
        pairing.rules,
        pairing.rival,
        pairing.head_start,
        len(outcomes),
        sum(outcome.has_won for outcome in outcomes),
        sum(first.has_won != second.has_won for first, second in pairs),
        sum(outcome.is_comeback for outcome in outcomes),
    )


def duel(pairing: Pairing, seed: int, seat: int, ticks: int) -> Outcome:
    """Stops as soon as the lead is larger than the ticks that are left."""
    game = Game(["red", "blue"], pairing.rules, seed, ticks)
    own, other = game.players[seat], game.players[1 - seat]
    bots = {own: _BOTS[pairing.bot](own), other: _BOTS[pairing.rival](other)}
    were_behind = set()
    while not game.is_over:
        playing = game.players if game.tick > pairing.head_start else [other]
        if rejected := game.step({name: bots[name].act(game.view(name)) for name in playing}):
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
