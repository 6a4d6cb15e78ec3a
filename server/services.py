"""What all the matches of a server share."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from fogline.server.limits import Limits
from fogline.server.metrics import Metrics
from fogline.server.player_stats import StatsRecorder
from fogline.server.replay_throttle import Turns
from fogline.server.storage.store import Store

_LONGEST_TURN_SECONDS = 0.02


@dataclass(frozen=True)
class Services:
    store: Store
    limits: Limits
    metrics: Metrics
    clock: Callable[[], float]
    monitor: StatsRecorder | None = None
    replay_turns: Turns = field(default_factory=Turns)

    async def run_in_slices(self, steps: Iterable[object]) -> None:
        """Exhaust `steps`, letting other matches and sockets have their turn now and then."""
        clock = self.clock
        turn_ends = clock() + _LONGEST_TURN_SECONDS
        for _ in steps:
            if clock() > turn_ends:
                await asyncio.sleep(0)
                turn_ends = clock() + _LONGEST_TURN_SECONDS
