"""Delaying spectators: what the public knows of a match lags `spectator_delay` ticks behind it.

Standings and news are noted from the match itself. Only frames need the lagging world, so the
ticks are played a second time only while somebody watches.
"""

import asyncio
from typing import NamedTuple

import structlog

from fogline.engine.game import view_builder_of, world_of
from fogline.engine.model.standings import Standing, standings
from fogline.engine.model.world import World
from fogline.engine.terrain.terrain import Terrain
from fogline.engine.views.spectator_view import News, SpectatorView
from fogline.protocol.codec import Close
from fogline.server.hosting.lagging_game import LaggingGame
from fogline.server.hosting.recovery import rebuild_game
from fogline.server.hosting.spectator_feed import SpectatorFeed, Subscription
from fogline.server.match.records import Checkpoint, CheckpointWriter, TickRecord
from fogline.server.match.state import Match
from fogline.server.services import Services

log = structlog.get_logger()

_SLOWEST_PLAY_OUT_SECONDS = 1.0


class _Summary(NamedTuple):
    standings: list[Standing]
    news: list[News]


class DelayedFeed:
    def __init__(self, match_id: str, match: Match, delay_ticks: int, services: Services) -> None:
        self.spectators = SpectatorFeed(lambda: match.left_ms(services.clock()))
        self._delay_ticks = delay_ticks
        self._id, self._match, self._services = match_id, match, services
        self._lagging = LaggingGame(match.setup)
        self._tick = match.settings.first_tick
        """The one that the public may know."""
        self._summaries: dict[int, _Summary] = {}
        """By tick, from the public's on. A restart loses them, and then they are played again."""
        self._is_showing = False
        """There are no frames until the match is older than the delay."""
        self._catching_up: asyncio.Task[None] | None = None

    async def begin(self, first: Checkpoint, terrain: Terrain) -> None:
        """`terrain` is that of `first`. A later tick's generated chunks would betray positions."""
        self._lagging.begin(first, terrain)
        if self.spectators.connections():
            await self._services.build_in_slices(self._lagging.load())

    async def recover(self) -> None:
        """Rebuild the lagging world from the store, after a restart."""
        match, services = self._match, self._services
        self._tick = max(self._tick, match.running_world.tick - self._delay_ticks)
        rebuilt = await rebuild_game(services, self._id, match.setup, self._tick)
        assert rebuilt
        world = world_of(rebuilt.game)
        writer = CheckpointWriter(world)
        await services.run_in_slices(writer.steps())
        self._lagging.begin(writer.checkpoint(), world.terrain)
        self._lagging.game = rebuilt.game
        self._note_lagging_tick()
        async for record in services.store.ticks(self._id, self._tick):
            self.add_record(record)

    def standings(self, most: int | None) -> list[Standing]:
        return self._summaries[self._tick].standings[:most] if self._summaries else []

    def note_tick(self, world: World, news: list[News]) -> None:
        self._summaries[world.tick] = _Summary(standings(world), news)

    def add_record(self, record: TickRecord) -> None:
        self._lagging.add_record(record)

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        self._lagging.add_checkpoint(checkpoint)

    def add_spectator(self, subscription: Subscription) -> None:
        self.spectators.add(subscription)
        self._start_catching_up()

    async def show_due_tick(self) -> None:
        """Called once a tick."""
        if self._lag() >= self._delay_ticks:
            await self._show(moves_on=self._lag() > self._delay_ticks)

    async def play_out(self) -> None:
        """Show the last ticks of a finished match, for as long as somebody watches."""
        if not self._summaries:  # The match ended in its lobby.
            return
        period = min(self._match.settings.tick_seconds, _SLOWEST_PLAY_OUT_SECONDS)
        await self._show(moves_on=False)
        while self.spectators.connections() and (self._catching_up or self._lag()):
            await asyncio.sleep(period)
            await self._show(moves_on=self._lag() > 0 and not self._catching_up)

    def close(self) -> None:
        if self._catching_up:
            self._catching_up.cancel()

    def _lag(self) -> int:
        return self._match.running_world.tick - self._tick

    def _is_behind(self) -> bool:
        """Whether the lagging world has yet to reach the public's tick."""
        game = self._lagging.game
        return bool(self._summaries) and (game is None or game.tick < self._tick)

    def _note_lagging_tick(self) -> None:
        assert self._lagging.game
        views = view_builder_of(self._lagging.game)
        self.note_tick(views.world, SpectatorView(views).news)

    async def _show(self, moves_on: bool) -> None:
        self._is_showing = True
        if moves_on:
            del self._summaries[self._tick]
            self._tick += 1
        if self._tick not in self._summaries:  # It was played before a restart.
            self._lagging.advance()
            self._note_lagging_tick()
        elif self.spectators.connections() and self._lagging.game and self._is_behind():
            # No spectator pays for this tick, so that a busy server cannot widen the lag.
            self._lagging.advance()
        if not self._catching_up:
            self._lagging.forget_before(self._tick)
        table, news = self._summaries[self._tick]
        self.spectators.history.add_tick(self._tick, news, lambda most: table[:most])
        await self._publish()

    async def _publish(self) -> None:
        if self._is_behind():
            self.spectators.drop_tick()
            self._start_catching_up()
        elif self._is_showing and self._lagging.game:
            self.spectators.start_tick(view_builder_of(self._lagging.game))
            await self._services.run_in_slices(self.spectators.publish())

    def _start_catching_up(self) -> None:
        """A spectator's account pays for it, so it gives way to live ticks."""
        waiting = self.spectators.connections()
        if waiting and self._is_behind() and not self._catching_up:
            self._catching_up = asyncio.create_task(waiting[0].account.run(self._catch_up))

    async def _catch_up(self) -> None:
        try:
            if self._lagging.game is None:
                await self._services.build_in_slices(self._lagging.load())
            while self._is_behind() and self.spectators.connections():
                self._lagging.advance()
                await asyncio.sleep(0)
        except Exception:
            log.exception("the delayed view could not be rebuilt", match=self._id)
            self._lagging.game = None
            for connection in self.spectators.connections():
                connection.close(Close.SERVER_ERROR)
            return
        finally:
            self._catching_up = None
        await self._publish()
