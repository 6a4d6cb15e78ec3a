"""What all the matches of a server share."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from fogline.server.fairness.scheduler import Scheduler
from fogline.server.limits import Limits
from fogline.server.metrics import Metrics
from fogline.server.storage.store import Store, StoredMatch
from fogline.server.timers import SharedTimers
from fogline.server.tokens import token_matches

_SLICE_SECONDS = 0.02
_BUILD_SLICE_SECONDS, _BUILD_PAUSE_SECONDS = 0.008, 0.002


@dataclass(frozen=True)
class Services:
    store: Store
    limits: Limits
    metrics: Metrics
    clock: Callable[[], float]
    admin_token_hash: bytes

    @cached_property
    def scheduler(self) -> Scheduler:
        return Scheduler(self.limits, self.clock)

    @cached_property
    def timers(self) -> SharedTimers:
        return SharedTimers(self.clock)

    def is_admin(self, token: str | None) -> bool:
        return token_matches(token, self.admin_token_hash)

    def may_watch_live(self, match: StoredMatch, token: str | None) -> bool:
        return token_matches(token, match.watch_token_hash) or self.is_admin(token)

    async def run_in_slices(
        self, steps: Iterable[object], work: float = _SLICE_SECONDS, pause: float = 0
    ) -> None:
        """Exhaust `steps`, pausing after each `work` seconds, so that others can run."""
        clock = self.clock
        slice_ends = clock() + work
        for _ in steps:
            if clock() > slice_ends:
                await asyncio.sleep(pause)
                slice_ends = clock() + work

    async def build_in_slices(self, steps: Iterable[object]) -> None:
        """For making or loading a world, which takes seconds and gives way to live ticks.

        A tick needs dozens of turns of the loop. A real pause lets it have several between slices.
        """
        await self.run_in_slices(steps, _BUILD_SLICE_SECONDS, _BUILD_PAUSE_SECONDS)
