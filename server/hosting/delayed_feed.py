"""The public's view of a match: one copy of the world that lags behind it."""

import asyncio
from collections import deque

from fogline.engine.model.world import World
from fogline.engine.views.fog import ViewBuilder
from fogline.server.hosting.recovery import rebuild
from fogline.server.hosting.spectator_feed import Gallery
from fogline.server.match.records import Checkpoint, TickRecord, advance, load_checkpoint
from fogline.server.match.state import Match
from fogline.server.services import Services

_SLOWEST_PLAY_OUT_SECONDS = 1.0


class DelayedView:
    def __init__(self, match_id: str, match: Match, ticks: int, services: Services) -> None:
        self.gallery = Gallery(lambda: match.left_ms(services.clock()))
        self.ticks = ticks
        self._id, self._match, self._services = match_id, match, services
        self._world: World | None = None
        self._behind: deque[TickRecord] = deque()

    async def begin(self, first: Checkpoint) -> None:
        world = self._match.setup.empty_world()
        await self._services.run_in_slices(load_checkpoint(world, first))
        self._world = world

    async def recover(self) -> None:
        """Take up the log after a restart."""
        match, store = self._match, self._services.store
        tick = max(match.settings.first_tick, match.running_world.tick - self.ticks)
        rebuilt = await rebuild(self._services, self._id, match.setup, tick)
        assert rebuilt
        self._world = rebuilt.world
        self._behind = deque([record async for record in store.ticks(self._id, tick)])

    def note(self, record: TickRecord) -> None:
        self._behind.append(record)

    async def keep_up(self) -> None:
        """Shows nothing until the match is older than the delay."""
        if len(self._behind) >= self.ticks:
            await self._show(step=len(self._behind) > self.ticks)

    async def play_out(self) -> None:
        """Show the last ticks of a finished match, for as long as somebody watches."""
        beat = min(self._match.settings.tick_seconds, _SLOWEST_PLAY_OUT_SECONDS)
        await self._show(step=False)
        while self._behind and self.gallery.watchers:
            await asyncio.sleep(beat)
            await self._show(step=True)

    async def _show(self, step: bool) -> None:
        if self._world:
            if step:
                advance(self._world, self._behind.popleft())
            self.gallery.open(ViewBuilder(self._world))
            await self._services.run_in_slices(self.gallery.publish())
