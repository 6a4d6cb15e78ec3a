"""What spectators see: frames put together from chunks, and the `Scene` that they describe."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import msgspec
from msgspec import Raw, Struct

from fogline.engine.geometry.chunks import ChunkKey, chunk_of, index_of
from fogline.engine.geometry.grid import Cell
from fogline.engine.model.events import Event
from fogline.engine.model.pieces import Beacon, Piece
from fogline.engine.model.rules import Rules
from fogline.engine.model.standings import Standing
from fogline.engine.terrain.ground import GROUNDS, Ground
from fogline.engine.views.player_view import View
from fogline.engine.views.spectator_view import ChunkView, News
from fogline.protocol.client_messages import Region
from fogline.protocol.codec import pack
from fogline.protocol.diffs.objects import ChangeDecoder, ChangeEncoder
from fogline.protocol.diffs.player import ViewDecoder

DEFAULT_REGION: Region = (-64, -64, 63, 63)


def chunks_in(region: Region) -> tuple[ChunkKey, ...]:
    (left, top), (right, bottom) = chunk_of(region[:2]), chunk_of(region[2:])
    return tuple(product(range(left, right + 1), range(top, bottom + 1)))


class ChunkEncoder:
    """One chunk's part of the frames, encoded once for everyone who looks at it."""

    def __init__(self, key: ChunkKey) -> None:
        self._key = key
        self._changes = ChangeEncoder()
        self._view = ChunkView(None, [], [], [])
        self._diff: dict[str, Any] = {}
        self._encoded: dict[tuple[bool, bool], Raw | None] = {}

    def advance(self, view: ChunkView) -> None:
        self._diff = self._changes.advance(view.pieces, view.events)
        if view.ground is None:
            # The world drops terrain that no object is near. Spectators keep what they saw.
            view = ChunkView(self._view.ground, self._view.resources, view.pieces, view.events)
        if view.ground != self._view.ground:
            self._diff["ground"] = view.ground
        if view.resources != self._view.resources:
            self._diff["resources"] = view.resources
        self._view, self._encoded = view, {}

    def part(self, is_snapshot: bool, text: bool) -> Raw | None:
        """The chunk's entry in a snapshot or a diff; None if there is nothing to say."""
        if (is_snapshot, text) not in self._encoded:
            part = self._snapshot() if is_snapshot else self._diff
            encoded = Raw(pack({"chunk": self._key} | part, text)) if part else None
            self._encoded[is_snapshot, text] = encoded
        return self._encoded[is_snapshot, text]

    def _snapshot(self) -> dict[str, Any]:
        view = self._view
        terrain = {"ground": view.ground, "resources": view.resources} if view.ground else {}
        return terrain | self._changes.snapshot(view.events)


class Scene(Struct, frozen=True):
    """What a spectator sees at the start of a tick."""

    rules: Rules
    tick: int
    beacon: Beacon
    standings: list[Standing]
    """The best few players."""
    news: list[News]
    """Notable events from the whole world."""
    objects: tuple[Piece, ...]
    events: tuple[Event, ...]
    resource_cells: frozenset[Cell]
    view: View | None
    """The player's own view, after `look(player=…)`."""
    _ground: dict[ChunkKey, bytes]

    def ground(self, cell: Cell) -> Ground | None:
        """None for a cell that this spectator has not been shown."""
        if self.view:
            return self.view.ground(cell)
        codes = self._ground.get(chunk_of(cell))
        return GROUNDS[codes[index_of(cell)]] if codes else None


class SceneDecoder:
    """Takes one snapshot and the diffs that follow it."""

    def __init__(self, rules: Rules, words: Sequence[str]) -> None:
        self._rules, self._words = rules, words
        self._player = ViewDecoder(rules, words)
        self._chunks: dict[ChunkKey, ChangeDecoder] = {}
        self._ground: dict[ChunkKey, bytes] = {}
        self._resources: dict[ChunkKey, list[Cell]] = {}

    def scene(self, frame: dict[str, Any]) -> Scene:
        standings = msgspec.convert(frame["standings"], list[Standing])
        news = msgspec.convert(frame.get("news", []), list[News])
        if "chunks" not in frame:
            v = self._player.view(frame)
            seen = v.objects, v.events, v.resource_cells
            return Scene(self._rules, v.tick, v.beacon, standings, news, *seen, v, {})
        events = [event for part in frame["chunks"] for event in self._apply(part, frame["tick"])]
        return Scene(
            self._rules,
            frame["tick"],
            msgspec.convert(frame["beacon"], Beacon),
            standings,
            news,
            tuple(piece for chunk in self._chunks.values() for piece in chunk.pieces.values()),
            tuple(events),
            frozenset(cell for cells in self._resources.values() for cell in cells),
            None,
            dict(self._ground),
        )

    def _apply(self, part: dict[str, Any], tick: int) -> list[Event]:
        key = part["chunk"][0], part["chunk"][1]
        if "ground" in part:
            self._ground[key] = part["ground"]
        if "resources" in part:
            self._resources[key] = [(x, y) for x, y in part["resources"]]
        return self._chunks.setdefault(key, ChangeDecoder(self._words)).apply(part, tick - 1)
