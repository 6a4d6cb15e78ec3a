"""Delaying spectators: a second copy of the world lags `spectator_delay` ticks behind the match."""

import asyncio
from collections import deque

from fogline.engine.game import Game, game_on, view_builder_of, world_of
from fogline.engine.model.standings import Standing, standings
from fogline.engine.terrain.terrain import Terrain
from fogline.server.hosting.recovery import rebuild_game
from fogline.server.hosting.spectator_feed import SpectatorFeed
from fogline.server.match.records import Checkpoint, TickRecord, advance, load_checkpoint
from fogline.server.match.state import Match
from fogline.server.services import Services

_SLOWEST_PLAY_OUT_SECONDS = 1.0


class DelayedFeed:
    def __init__(self, match_id: str, match: Match, delay_ticks: int, services: Services) -> None:
        self.spectators = SpectatorFeed(lambda: match.left_ms(services.clock()))
        self._delay_ticks = delay_ticks
        self._id, self._match, self._services = match_id, match, services
        self._game: Game | None = None
        self._pending: deque[TickRecord] = deque()
        """The ticks that the match has played and this world has not."""

    async def begin(self, first: Checkpoint, terrain: Terrain) -> None:
        """`terrain` is that of the start. Later, its generated chunks would betray positions."""
        world = self._match.setup.empty_world_on(terrain)
        await self._services.build_in_slices(load_checkpoint(world, first))
        self._game = game_on(world)

    async def recover(self) -> None:
        """Rebuild the lagging world from the store, after a restart."""
        match, store = self._match, self._services.store
        tick = max(match.settings.first_tick, match.running_world.tick - self._delay_ticks)
        rebuilt = await rebuild_game(self._services, self._id, match.setup, tick)
        assert rebuilt
        self._game = rebuilt.game
        self._pending = deque([record async for record in store.ticks(self._id, tick)])

    def standings(self, most: int | None) -> list[Standing]:
        return standings(world_of(self._game), most) if self._game else []

    def add_record(self, record: TickRecord) -> None:
        self._pending.append(record)

    async def catch_up(self) -> None:
        """Called once a tick. It shows nothing until the match is older than the delay."""
        if len(self._pending) >= self._delay_ticks:
            await self._publish(advances=len(self._pending) > self._delay_ticks)

    async def play_out(self) -> None:
        """Show the last ticks of a finished match, for as long as somebody watches."""
        period = min(self._match.settings.tick_seconds, _SLOWEST_PLAY_OUT_SECONDS)
        await self._publish(advances=False)
        while self._pending and self.spectators.connections():
            await asyncio.sleep(period)
            await self._publish(advances=True)

    async def _publish(self, advances: bool) -> None:
        if self._game:
            if advances:
                advance(self._game, self._pending.popleft())
            self.spectators.start_tick(view_builder_of(self._game))
            await self._services.run_in_slices(self.spectators.publish())
