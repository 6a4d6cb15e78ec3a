"""A second copy of a match's game, which is loaded and played only on request."""

from collections import deque
from collections.abc import Iterator

import msgspec

from fogline.engine.game import Game, game_on
from fogline.engine.terrain.terrain import Terrain
from fogline.engine.world_setup import WorldSetup
from fogline.server.match.records import Checkpoint, TickRecord, advance, load_checkpoint


class LaggingGame:
    def __init__(self, setup: WorldSetup) -> None:
        self.game: Game | None = None
        self._setup = setup
        self._terrain: Terrain
        self._checkpoints: deque[Checkpoint] = deque()
        self._records: dict[int, bytes] = {}
        """By tick, from the oldest checkpoint on. They are packed to save memory."""

    def begin(self, first: Checkpoint, terrain: Terrain) -> None:
        """The chunks that `terrain` has now need not be generated again."""
        self._terrain = terrain.as_generated()
        self.add_checkpoint(first)

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        self._checkpoints.append(checkpoint)

    def add_record(self, record: TickRecord) -> None:
        self._records[record.tick] = msgspec.msgpack.encode(record)

    def load(self) -> Iterator[None]:
        """Make `game` from the oldest checkpoint. Yields often, so that a caller can pause."""
        world = self._setup.empty_world_on(self._terrain)
        yield from load_checkpoint(world, self._checkpoints[0])
        self.game = game_on(world)

    def advance(self) -> None:
        assert self.game
        advance(self.game, msgspec.msgpack.decode(self._records[self.game.tick], type=TickRecord))

    def forget_before(self, tick: int) -> None:
        """Keep only the newest checkpoint at or before `tick`, and what is no older than that."""
        checkpoints = self._checkpoints
        while len(checkpoints) > 1 and checkpoints[1].tick <= tick:
            for old_tick in range(checkpoints.popleft().tick, checkpoints[0].tick):
                del self._records[old_tick]
        if self.game and self.game.tick < checkpoints[0].tick:
            self.game = None
