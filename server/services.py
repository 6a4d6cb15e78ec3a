"""What all the matches of a server share."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from fogline.server.limits import Limits
from fogline.server.metrics import Metrics
from fogline.server.replay_throttle import ReplayThrottle
from fogline.server.storage.store import Store
from fogline.server.tokens import token_matches

_SLICE_SECONDS = 0.02


@dataclass(frozen=True)
class Services:
    store: Store
    limits: Limits
    metrics: Metrics
    clock: Callable[[], float]
    admin_token_hash: bytes
    replay_throttle: ReplayThrottle = field(default_factory=ReplayThrottle)

    def is_admin(self, token: str | None) -> bool:
        return token_matches(token, self.admin_token_hash)

    async def run_in_slices(self, steps: Iterable[object]) -> None:
        """Exhaust `steps`, yielding to the event loop now and then, so that others can run."""
        clock = self.clock
        slice_ends = clock() + _SLICE_SECONDS
        for _ in steps:
            if clock() > slice_ends:
                await asyncio.sleep(0)
                slice_ends = clock() + _SLICE_SECONDS
