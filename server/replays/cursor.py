"""A finished match's world, moved to any of its ticks."""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator
from dataclasses import dataclass

from fogline.engine.game import Game, game_on, world_of
from fogline.engine.model.world import World
from fogline.engine.world_setup import WorldSetup
from fogline.server.hosting.recovery import newest_whole_checkpoint
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.match.records import (
    Checkpoint,
    CheckpointWriter,
    PlansByPlayer,
    TickRecord,
    advance,
    load_checkpoint,
    missed_in,
    plans_in,
)
from fogline.server.services import Services

_BOOKMARK_TICKS = 10


class MatchDeleted(Exception):
    pass


@dataclass
class Recording:
    """What the store has of a finished match."""

    match_id: str
    setup: WorldSetup
    checkpoint_ticks: list[int]
    last_tick: int
    """The tick of the final position, which was never played."""
    bookmark: Checkpoint | None = None
    """A checkpoint from just before the last distant seek's target, to make nearby seeks fast."""

    @property
    def first_tick(self) -> int:
        return self.checkpoint_ticks[0]

    def checkpoint_for(self, tick: int) -> int:
        stored = self.checkpoint_ticks[bisect_right(self.checkpoint_ticks, tick) - 1]
        marked = self.bookmark.tick if self.bookmark else stored
        return marked if stored < marked <= tick else stored


class ReplayCursor:
    """Call `seek` first. Seeking may replace `world`."""

    _game: Game

    def __init__(self, services: Services, recording: Recording) -> None:
        self._services, self._recording = services, recording
        self._records: AsyncIterator[TickRecord] | None = None

    @property
    def world(self) -> World:
        return world_of(self._game)

    async def seek(self, tick: int) -> None:
        start = self._recording.checkpoint_for(tick)
        if self._records is None or not start - 1 <= self.world.tick <= tick:
            await self._load(start)
        is_long = tick - self.world.tick > 2 * _BOOKMARK_TICKS
        while self.world.tick < tick:
            if is_long and self.world.tick == tick - _BOOKMARK_TICKS:
                await self._save_bookmark()
            await self.step()

    async def step(self) -> tuple[PlansByPlayer, dict[str, MissedTick]]:
        """Resolve one tick, and return what was sent in it, and why others sent nothing."""
        assert self._records
        record = await anext(self._records, None)
        if record is None:
            raise MatchDeleted
        await asyncio.sleep(0)
        plans, missed = plans_in(self.world, record), missed_in(list(self.world.players), record)
        advance(self._game, record, plans)
        return plans, missed

    async def _save_bookmark(self) -> None:
        writer = CheckpointWriter(self.world)
        await asyncio.sleep(0)
        await self._services.run_in_slices(writer.steps())
        self._recording.bookmark = writer.checkpoint()

    async def _load(self, tick: int) -> None:
        services, recording = self._services, self._recording
        if recording.bookmark and recording.bookmark.tick == tick:
            await asyncio.sleep(0)
            self._game = game_on(recording.setup.empty_world())
            await services.build_in_slices(load_checkpoint(self.world, recording.bookmark))
        elif world := await newest_whole_checkpoint(
            services, recording.match_id, recording.setup, tick
        ):
            self._game = game_on(world)
        else:
            raise MatchDeleted
        self._records = services.store.ticks(recording.match_id, self.world.tick)
