"""Rebuilding a match's game from its stored log: for recovery, delayed spectators and replays."""

import asyncio
from collections.abc import AsyncGenerator

import structlog

from fogline.engine.game import Game, game_on, world_of
from fogline.engine.model.serialization import FORMAT, NewerStateFormat
from fogline.engine.model.world import World
from fogline.engine.world_setup import WorldSetup
from fogline.server.match.records import Checkpoint, TickRecord, advance, load_checkpoint
from fogline.server.services import Services

log = structlog.get_logger()


class MissingRecords(Exception):
    """The log does not reach the tick: the match has not begun, or was deleted."""


class GameCursor:
    """A game that can be moved to the start of any stored tick. Call `seek` first."""

    def __init__(self, services: Services, match_id: str, setup: WorldSetup) -> None:
        self.game: Game | None = None
        self.checkpoint_tick = 0
        """Of the checkpoint that `game` was loaded from."""
        self._services, self._id, self._setup = services, match_id, setup
        self._records: AsyncGenerator[TickRecord] | None = None

    @property
    def world(self) -> World:
        assert self.game
        return world_of(self.game)

    async def seek(self, tick: int, bookmark: Checkpoint | None = None) -> None:
        """Play on from here or from a checkpoint, whichever is nearer. Raises `MissingRecords`.

        `bookmark` is one more checkpoint to choose from, which the store lacks.
        """
        if not (self.game and tick - 1 <= self.game.tick <= tick):
            stored = await self._services.store.checkpoint(self._id, tick)
            if stored and bookmark and stored.tick < bookmark.tick <= tick:
                stored = bookmark
            if not (stored and self.game and stored.tick <= self.game.tick <= tick):
                await self._load(stored)
        while self.world.tick < tick:
            self.play(await self.next_record())

    async def next_record(self) -> TickRecord:
        """The record of the game's tick. Give it to `play`. Raises `MissingRecords`."""
        await asyncio.sleep(0)  # Let live matches run between two ticks.
        record = await anext(self._records, None) if self._records else None
        if record is None:  # A running match may have added records since the last read.
            self._records = self._services.store.ticks(self._id, self.world.tick)
            record = await anext(self._records, None)
        if record is None:
            raise MissingRecords
        return record

    def play(self, record: TickRecord) -> None:
        assert self.game
        advance(self.game, record)

    async def _load(self, checkpoint: Checkpoint | None) -> None:
        """Falls back on earlier checkpoints if this one is damaged."""
        damage = None
        while checkpoint:
            _require_known_format(checkpoint)
            world = self._setup.empty_world()
            try:
                await self._services.build_in_slices(load_checkpoint(world, checkpoint))
            except NewerStateFormat:
                raise
            except Exception as error:
                damage, tick = error, checkpoint.tick
                log.error("a checkpoint is damaged", match=self._id, tick=tick, cause=str(error))
                checkpoint = await self._services.store.checkpoint(self._id, tick - 1)
            else:
                self.game, self.checkpoint_tick, self._records = game_on(world), world.tick, None
                return
        raise damage or MissingRecords


def _require_known_format(checkpoint: Checkpoint) -> None:
    """A checksum begins with its format. A later format's would not fit, and look like damage."""
    version, colon, _ = str(checkpoint.checksum).partition(":")
    if colon and version.isdecimal() and int(version) > FORMAT:
        raise NewerStateFormat(f"checkpoint format {version} needs a newer Fogline")
