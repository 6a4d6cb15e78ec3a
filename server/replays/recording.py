"""A finished match, as a replay socket moves through it."""

from dataclasses import dataclass

from fogline.engine.model.notes import NotesByPlayer
from fogline.engine.world_setup import WorldSetup
from fogline.server.hosting.game_cursor import GameCursor
from fogline.server.match.records import Checkpoint, CheckpointWriter
from fogline.server.services import Services

_BOOKMARK_TICKS = 10


@dataclass
class Recording:
    services: Services
    match_id: str
    setup: WorldSetup
    first_tick: int
    last_tick: int
    """The tick of the final position, which was never played."""
    notes: NotesByPlayer
    bookmark: Checkpoint | None = None
    """A checkpoint from just before the last distant seek's target, to make nearby seeks fast."""

    def cursor(self) -> GameCursor:
        return GameCursor(self.services, self.match_id, self.setup)

    async def seek(self, cursor: GameCursor, tick: int) -> None:
        mark = tick - _BOOKMARK_TICKS
        starts = cursor.game, self.bookmark
        is_near = any(one and mark - _BOOKMARK_TICKS <= one.tick <= tick for one in starts)
        if mark > self.first_tick and not is_near:
            await cursor.seek(mark, self.bookmark)
            writer = CheckpointWriter(cursor.world)
            await self.services.run_in_slices(writer.steps())
            self.bookmark = writer.checkpoint()
        await cursor.seek(tick, self.bookmark)
