"""The world as spectators see it: without fog, with owners, one chunk at a time."""

from collections import defaultdict
from functools import cached_property
from itertools import product

from msgspec import Struct

from fogline.engine.geometry.chunks import ChunkKey, cells_in, chunk_of
from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event
from fogline.engine.model.pieces import Piece
from fogline.engine.model.world import Entity
from fogline.engine.views.fog import ViewBuilder

_NOTABLE = frozenset(
    {
        "BEACON_PICKED_UP",
        "BEACON_DROPPED",
        "BEACON_DROPPED_ON_DEATH",
        "BEACON_RETURNED",
        "CORE_DESTROYED",
        "CORE_RESPAWNED",
    }
)
_MOST_NEWS = 20
_CELLS_AROUND_THE_BEACON = 16


class News(Struct, frozen=True):
    """An event shown to every spectator, whatever they look at, and the player who got it."""

    player: str
    event: Event


class ChunkView(Struct, frozen=True):
    ground: bytes | None
    """None if the chunk is not generated at present."""
    resources: list[Cell]
    pieces: list[Piece]
    events: list[Event]


class SpectatorView:
    """One tick of a world. Only the news is computed before it is asked for."""

    def __init__(self, view_builder: ViewBuilder) -> None:
        self._world = view_builder.world
        self._occupied = view_builder.occupied
        self.news = [
            News(player.name, event)
            for player in self._world.players.values()
            for event in player.events
            if event.event_type in _NOTABLE
        ][:_MOST_NEWS]

    def has_content(self, key: ChunkKey) -> bool:
        """Whether a chunk has anything to show. The answer stays the same for the whole tick."""
        return key in self._chunks_with_content

    def chunk(self, key: ChunkKey) -> ChunkView:
        occupants = self._world.occupants
        cells = cells_in(key, self._occupied.get(key, 0))
        pieces = [_spectator_piece(entity) for cell in cells for entity in occupants[cell]]
        made = self._world.terrain.chunk_if_made(key)
        resources = list(cells_in(key, self._world.terrain.resources(key))) if made else []
        events = self._events.get(key, [])
        return ChunkView(made.ground if made else None, resources, pieces, events)

    @cached_property
    def chunks_around_beacon(self) -> set[ChunkKey]:
        """Shown even while no object is near, because everyone looks there."""
        x, y = self._world.beacon_position
        offsets = product((-_CELLS_AROUND_THE_BEACON, _CELLS_AROUND_THE_BEACON), repeat=2)
        return {chunk_of((x + dx, y + dy)) for dx, dy in offsets}

    @cached_property
    def _chunks_with_content(self) -> set[ChunkKey]:
        made = self._world.terrain.made_chunks()
        return made.union(self._occupied, self._events, self.chunks_around_beacon)

    @cached_property
    def _events(self) -> dict[ChunkKey, list[Event]]:
        by_chunk: dict[ChunkKey, list[Event]] = defaultdict(list)
        for player in self._world.players.values():
            for event in player.events:
                # A plain step shows in the positions already.
                if event.event_type == "UNIT_MOVE_SUCCEEDED" and not event.values:
                    continue
                if event.position:
                    by_chunk[chunk_of(event.position)].append(event)
        return by_chunk


def _spectator_piece(e: Entity) -> Piece:
    return Piece(
        e.id,
        e.kind.name,
        e.position,
        e.hp,
        False,
        e.cargo,
        e.shield,
        e.migration,
        b"",
        e.owner.name,
    )
