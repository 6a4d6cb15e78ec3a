"""What all the matches of a server share."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from fogline.server.limits import Limits
from fogline.server.metrics import Metrics
from fogline.server.monitor import Monitor
from fogline.server.playback.turns import Turns
from fogline.server.storage.store import Store

_LONGEST_TURN_SECONDS = 0.02


@dataclass(frozen=True)
class Services:
    store: Store
    limits: Limits
    metrics: Metrics
    clock: Callable[[], float]
    monitor: Monitor | None = None
    replay_turns: Turns = field(default_factory=Turns)

    async def work_through(self, steps: Iterable[object]) -> None:
        """Exhaust `steps`, letting other matches and sockets have their turn now and then."""
        clock = self.clock
        turn_ends = clock() + _LONGEST_TURN_SECONDS
        for _ in steps:
            if clock() > turn_ends:
                await asyncio.sleep(0)
                turn_ends = clock() + _LONGEST_TURN_SECONDS
