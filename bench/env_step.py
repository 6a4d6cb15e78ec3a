"""Print the CPU microseconds of a step of `parallel_env`, in duels of 10 Units each.

It uses only the public API, so that the Python of an earlier release can run it too.
"""

import sys
from random import Random
from time import process_time
from typing import Any

from fogline.engine.env import action_table, parallel_env

DUELS, TICKS, UNITS = 5, 200, 10


def microseconds_per_step(rules: str = "classic") -> float:
    env = parallel_env(2, rules=rules, ticks=TICKS, starting_units=UNITS)
    # Only moves and waits, so that the fleets keep their size.
    table = action_table(env.game.rules)
    numbers = [n for n, action in enumerate(table) if action.type in ("MOVE", "WAIT")]
    random, seconds = Random(0), 0.0
    for seed in range(DUELS):
        _, infos = env.reset(seed)
        while env.agents:
            actions: dict[str, Any] = {
                name: [random.choice([n for n in numbers if row[n]]) for row in info["action_mask"]]
                for name, info in infos.items()
            }
            started = process_time()
            *_, infos = env.step(actions)
            seconds += process_time() - started
    return 1e6 * seconds / (DUELS * TICKS)


if __name__ == "__main__":
    print(round(microseconds_per_step(*sys.argv[1:])))
