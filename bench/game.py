"""What the engine costs as a library: steps, clones and environment steps of a duel."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from random import Random
from time import process_time
from typing import Any

from bench.engine import UNITS, random_plan
from bench.sections import Row
from fogline.engine import Game
from fogline.engine.rulesets import RULESETS

_TICKS_PER_TURN = 25

Timings = Iterator[dict[str, float]]
"""Without end: for each tick, the CPU seconds of each kind of work."""


def game() -> Iterator[Row]:
    """A duel of 10 Units each, in calls per CPU second. Environment steps need the extra `env`"""
    rates = {rules: measure_duels(rules, duels=5, turns=12) for rules in RULESETS}
    yield "Rules", *rates["classic"], "clone ÷ step"
    for rules, rate in rates.items():
        yield rules, *(f"{n:,.0f}" for n in rate.values()), rate["step"] / rate["clone"]


def measure_duels(rules: str, duels: int, turns: int) -> dict[str, float]:
    """Calls per CPU second. A game and an environment take turns; choosing plans is not timed."""
    seconds: dict[str, float] = defaultdict(float)
    for seed in range(duels):
        turn_order = [_play_game(rules, seed)]
        if find_spec("pettingzoo"):
            # Another seed, or the second to play would find the first one's sights in the cache.
            turn_order.append(_play_environment(rules, duels + seed))
        for timings in turn_order:
            next(timings)  # Not counted: the first tick builds tables.
        for timings in turn_order * turns:
            for tick in islice(timings, _TICKS_PER_TURN):
                for name, cost in tick.items():
                    seconds[name] += cost
    return {name: duels * turns * _TICKS_PER_TURN / total for name, total in seconds.items()}


def _play_game(rules: str, seed: int) -> Timings:
    duel, random = Game(["red", "blue"], rules, seed, ticks=0, starting_units=UNITS), Random(seed)
    while True:
        started = process_time()
        views = [duel.view(name) for name in duel.players]
        for view in views:
            _ = view.visible, view.obstacles, view.resource_cells
        viewing = process_time() - started
        plans = {view.player: random_plan(view, random) for view in views}
        started = process_time()
        duel.clone()
        cloned = process_time()
        rejected = duel.step(plans)
        stepping = process_time() - cloned
        assert not rejected, rejected
        yield {"step": stepping, "step and views": stepping + viewing, "clone": cloned - started}


def _play_environment(rules: str, seed: int) -> Timings:
    from fogline.engine.env import action_table, parallel_env

    env, random = parallel_env(2, rules=rules, ticks=0, starting_units=UNITS), Random(seed)
    _, infos = env.reset(seed)
    # Only moves and waits, so that the fleets keep their size.
    table = action_table(env.game.rules)
    numbers = [n for n, action in enumerate(table) if action.type in ("MOVE", "WAIT")]
    while True:
        actions: dict[str, Any] = {
            name: [random.choice([n for n in numbers if row[n]]) for row in info["action_mask"]]
            for name, info in infos.items()
        }
        started = process_time()
        *_, infos = env.step(actions)
        yield {"environment step": process_time() - started}
