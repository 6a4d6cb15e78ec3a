"""The spectators of one world. Frames are built on demand, and once for all who want the same."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fogline.engine.geometry.chunks import ChunkKey
from fogline.engine.model.standings import Standing, standings
from fogline.engine.model.world import Player
from fogline.engine.views.fog import ViewBuilder, beacon_in_sight
from fogline.engine.views.player_view import View
from fogline.engine.views.spectator_view import SpectatorView
from fogline.protocol.codec import pack
from fogline.protocol.diffs.player import ViewEncoder
from fogline.protocol.diffs.spectator import DEFAULT_REGION, ChunkEncoder, chunks_in
from fogline.server.connection import ClientConnection

_STANDINGS_IN_A_FRAME = 20


@dataclass(eq=False, slots=True)
class Watcher:
    link: ClientConnection
    chunks: tuple[ChunkKey, ...] = chunks_in(DEFAULT_REGION)
    player: str | None = None
    """Whose eyes it looks through, in place of `chunks`."""
    shown_tick: int | None = None
    encoder: ViewEncoder = field(default_factory=ViewEncoder)


class Gallery:
    def __init__(self, left_ms: Callable[[], int]) -> None:
        self.watchers: dict[Watcher, None] = {}
        self._left_ms = left_ms
        self._showing: _Showing | None = None

    def open(self, fog: ViewBuilder) -> None:
        """Move on to the world's present tick."""
        last = self._showing
        if last is None or last.tick != fog.world.tick:
            follows = last is not None and last.tick + 1 == fog.world.tick
            self._showing = _Showing(fog, last.encoders if last and follows else {})

    def publish(self) -> Iterator[None]:
        for watcher in list(self.watchers):
            self.show(watcher)
            yield

    def start_over(self, watcher: Watcher) -> None:
        """Send a snapshot of what it now looks at."""
        watcher.shown_tick = None
        self.show(watcher)

    def tell(self, message: object) -> None:
        for watcher in self.watchers:
            watcher.link.tell(message)

    def show(self, watcher: Watcher) -> None:
        """Send the present tick, as a diff if it has the tick before."""
        showing, link = self._showing, watcher.link
        if showing is None or showing.is_outdated or watcher.shown_tick == showing.tick:
            return
        whole = watcher.shown_tick != showing.tick - 1
        watcher.shown_tick = showing.tick
        if watcher.player is None:
            link.send(showing.region(watcher.chunks, whole, link.text, self._left_ms), whole)
            return
        if whole:
            watcher.encoder = ViewEncoder()
        frame = watcher.encoder.frame(showing.view(watcher.player), self._left_ms())
        link.send_frame(frame | {"standings": showing.standings})


class _Showing:
    """What has been built for one tick so far."""

    def __init__(self, fog: ViewBuilder, earlier: dict[ChunkKey, ChunkEncoder]) -> None:
        self.tick = fog.world.tick
        self.encoders: dict[ChunkKey, ChunkEncoder] = {}
        """Of the chunks that someone looked at in this tick. The others are forgotten."""
        self._fog, self._panorama, self._earlier = fog, SpectatorView(fog), earlier
        self._frames: dict[object, bytes] = {}
        self._views: dict[str, View] = {}

    @property
    def is_outdated(self) -> bool:
        return self.tick != self._fog.world.tick

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self._fog.world, _STANDINGS_IN_A_FRAME)

    def view(self, name: str) -> View:
        if name not in self._views:
            player = self._fog.world.players.get(name) or Player(name, self.tick)
            self._views[name] = self._fog.view(player)
        return self._views[name]

    def region(
        self, chunks: tuple[ChunkKey, ...], whole: bool, text: bool, left_ms: Callable[[], int]
    ) -> bytes:
        key = chunks[0], chunks[-1], whole, text
        payload = self._frames.get(key)
        if payload is None:
            parts = (self._encoder(chunk).part(whole, text) for chunk in chunks)
            frame: dict[str, Any] = {
                "type": "snapshot" if whole else "diff",
                "tick": self.tick,
                "left_ms": left_ms(),
                "beacon": beacon_in_sight(self._fog.world),
                "standings": self.standings,
                "news": self._panorama.news,
                "chunks": [part for part in parts if part is not None],
            }
            payload = pack(frame, text)
            # Snapshots come one by one, each with its own time left, and would pile up in a pause.
            if not whole:
                self._frames[key] = payload
        return payload

    def _encoder(self, key: ChunkKey) -> ChunkEncoder:
        if key not in self.encoders:
            if key in self._fog.occupied:
                # The match has had this ground, but a world from a checkpoint has none cached.
                self._fog.world.terrain.chunk(key)
            self.encoders[key] = self._earlier.get(key) or ChunkEncoder(key)
            self.encoders[key].advance(self._panorama.chunk(key))
        return self.encoders[key]
