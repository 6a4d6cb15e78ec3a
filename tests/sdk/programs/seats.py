"""Plays seats with the official SDK, and prints the states that each of them parsed.

Its arguments are the server's address and a JSON list of seats. A seat has a `token` and a `mode`.
It may have `plans` by tick, and a tick at which to `reconnect`.
"""

import asyncio
import json
import os
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

from arena_hero import ArenaHeroClient, AsyncArenaHeroClient, CommandPlan
from strategy import decide

OPTIONS = {
    "base_url": sys.argv[1],
    "request_retries": 120,
    "reconnect_min_delay": 0.05,
    "reconnect_max_delay": 0.2,
}


def plan_for(turn, seat, seen):
    """None when it is time to reconnect."""
    state = turn.state.model_dump(mode="json", exclude_none=True)
    seen.append({"tick": turn.tick, **state})
    if turn.tick == seat.get("reconnect"):
        del seat["reconnect"]
        return None
    body = seat["plans"].get(str(turn.tick), {}) if "plans" in seat else decide(state, turn.tick)
    return CommandPlan.model_validate({"tick": turn.tick, **body})


def play_sync(seat, seen):
    with ArenaHeroClient(api_key=seat["token"], **OPTIONS) as client:
        for turn in client.turns():
            if (plan := plan_for(turn, seat, seen)) is None:
                return False
            client.submit(plan)
    return True


async def play_async(seat, seen):
    async with AsyncArenaHeroClient(api_key=seat["token"], **OPTIONS) as client:
        async for turn in client.turns():
            if (plan := plan_for(turn, seat, seen)) is None:
                return False
            await client.submit(plan)
    return True


def play(seat):
    seen, is_over = [], False
    while not is_over:
        is_sync = seat["mode"] == "sync"
        try:
            is_over = play_sync(seat, seen) if is_sync else asyncio.run(play_async(seat, seen))
        except Exception:  # The pool would keep it quiet while the other seats wait for this one.
            traceback.print_exc()
            os._exit(1)
    return seen


seats = json.loads(sys.argv[2])
with ThreadPoolExecutor(len(seats)) as threads:
    print(json.dumps(list(threads.map(play, seats))))
