"""The spectators of one world. Frames are built on demand, and once for all who want the same."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fogline.engine.geometry.chunks import ChunkKey
from fogline.engine.model.plan_validation import PlanRejected, malformed
from fogline.engine.model.standings import Standing, standings
from fogline.engine.text import quote
from fogline.engine.views.fog import ViewBuilder, beacon_in_sight
from fogline.engine.views.player_view import View
from fogline.engine.views.spectator_view import News, SpectatorView
from fogline.protocol.client_messages import Look
from fogline.protocol.codec import pack
from fogline.protocol.diffs.player import ViewEncoder
from fogline.protocol.diffs.spectator import DEFAULT_REGION, ChunkEncoder, chunks_in
from fogline.server.connection import ClientConnection
from fogline.server.hosting.match_history import MatchHistory
from fogline.server.limits import Limits

_STANDINGS_IN_A_FRAME = 20


@dataclass(eq=False, slots=True)
class Subscription:
    """What one spectator looks at, and what it was sent last."""

    connection: ClientConnection
    chunks: tuple[ChunkKey, ...] = chunks_in(DEFAULT_REGION)
    player: str | None = None
    """If set, the spectator gets this player's view in place of `chunks`."""
    followed: str | None = None
    """The player whose place and standing each frame tells."""
    wants_recap: bool = False
    is_delayed: bool = False
    has_standings: bool = True
    sent_tick: int | None = None
    encoder: ViewEncoder = field(default_factory=ViewEncoder)

    def apply_look(self, look: Look, limits: Limits, has_player: Callable[[str], bool]) -> None:
        """Raises `PlanRejected`, and then changes nothing."""
        for name in look.player, look.follow:
            if name is not None and not has_player(name):
                raise PlanRejected("UNKNOWN_PLAYER", f"the match has no player {quote(name)}")
        if look.player is None:
            most = limits.look_cells
            x0, y0, x1, y1 = region = look.region or DEFAULT_REGION
            if look.region and not (0 <= x1 - x0 < most and 0 <= y1 - y0 < most):
                rule = f"a region is [x0, y0, x1, y1] with sides of 1 to {most} cells"
                raise PlanRejected("INVALID_REGION", rule)
            self.chunks = chunks_in(region)
        elif look.region:
            raise malformed("look takes a region or a player, not both")
        self.player, self.followed = look.player, look.follow
        self.wants_recap |= look.recap


class SpectatorFeed:
    def __init__(self, left_ms: Callable[[], int]) -> None:
        self._subscriptions: dict[Subscription, None] = {}
        self._left_ms = left_ms
        self._frames: _TickFrames | None = None
        self.history = MatchHistory()

    def connections(self) -> list[ClientConnection]:
        return [subscription.connection for subscription in self._subscriptions]

    def add(self, subscription: Subscription) -> None:
        self._subscriptions[subscription] = None
        self.resend(subscription)

    def remove(self, subscription: Subscription) -> None:
        del self._subscriptions[subscription]

    def start_tick(self, views: ViewBuilder) -> list[News]:
        """Move on to the world's present tick, and return its news."""
        last = self._frames
        if last is None or last.tick != views.world.tick:
            follows = last is not None and last.tick + 1 == views.world.tick
            last = self._frames = _TickFrames(views, last.encoders if last and follows else {})
        return last.unfogged.news

    def drop_tick(self) -> None:
        """Send no frame until the next `start_tick`."""
        self._frames = None

    def publish(self) -> Iterator[None]:
        """Send the present tick to everyone, yielding after each spectator."""
        for subscription in list(self._subscriptions):
            self.send_tick(subscription)
            yield

    def resend(self, subscription: Subscription) -> None:
        """Send a snapshot of the present tick."""
        subscription.sent_tick = None
        self.send_tick(subscription)

    def send_tick(self, subscription: Subscription) -> None:
        """Send the present tick: as a diff, if the spectator has had the tick before."""
        frames, connection = self._frames, subscription.connection
        if frames is None or frames.is_outdated or subscription.sent_tick == frames.tick:
            return
        is_snapshot = subscription.sent_tick != frames.tick - 1
        subscription.sent_tick = frames.tick
        if subscription.wants_recap:
            subscription.wants_recap = False
            recap = self.history.recap(subscription.has_standings)
            connection.send(pack(recap, connection.text), is_snapshot=True)
        if subscription.player is None:
            connection.send(frames.region(subscription, is_snapshot, self._left_ms), is_snapshot)
            return
        if is_snapshot:
            subscription.encoder = ViewEncoder()
        of_player = subscription.encoder.frame(frames.view(subscription.player), self._left_ms())
        connection.send_frame(of_player | frames.overview(subscription))


class _TickFrames:
    """A cache of what has been built for one tick so far."""

    def __init__(self, views: ViewBuilder, earlier: dict[ChunkKey, ChunkEncoder]) -> None:
        self.tick = views.world.tick
        self.encoders: dict[ChunkKey, ChunkEncoder] = {}
        """Of the chunks that somebody has looked at in this tick. The next tick drops the rest."""
        self._builder, self.unfogged, self._earlier = views, SpectatorView(views), earlier
        self._diffs: dict[object, bytes] = {}
        self._views: dict[str, View] = {}

    @property
    def is_outdated(self) -> bool:
        return self.tick != self._builder.world.tick

    @cached_property
    def _standings(self) -> list[Standing]:
        return standings(self._builder.world, _STANDINGS_IN_A_FRAME)

    @cached_property
    def _standing_by_name(self) -> dict[str, Standing]:
        return {row.name: row for row in standings(self._builder.world)}

    def overview(self, subscription: Subscription) -> dict[str, Any]:
        """The fields about the whole match, which a frame has whatever it shows."""
        fields: dict[str, Any] = {
            "standings": self._standings if subscription.has_standings else [],
            "news": self.unfogged.news,
        }
        if name := subscription.followed:
            core = self._builder.world.player_or_stand_in(name).core
            fields["followed"] = {
                "name": name,
                "core": core.position if core else None,
                "standing": self._standing_by_name.get(name)
                if subscription.has_standings
                else None,
            }
        return fields

    def view(self, name: str) -> View:
        if name not in self._views:
            self._views[name] = self._builder.view(self._builder.world.player_or_stand_in(name))
        return self._views[name]

    def region(
        self, subscription: Subscription, is_snapshot: bool, left_ms: Callable[[], int]
    ) -> bytes:
        chunks, text = subscription.chunks, subscription.connection.text
        overview = subscription.has_standings, subscription.followed
        key = chunks[0], chunks[-1], is_snapshot, text, overview
        payload = self._diffs.get(key)
        if payload is None:
            # Blank chunks get no encoder, so looks cannot cache more than the world holds.
            shown = (c for c in chunks if c in self._earlier or self.unfogged.has_content(c))
            parts = (self._encoder(chunk).part(is_snapshot, text) for chunk in shown)
            frame: dict[str, Any] = {
                "type": "snapshot" if is_snapshot else "diff",
                "tick": self.tick,
                "left_ms": left_ms(),
                "beacon": beacon_in_sight(self._builder.world),
                **self.overview(subscription),
                "chunks": [part for part in parts if part is not None],
            }
            payload = pack(frame, text)
            # Snapshots are not cached: each has its own `left_ms`, and a pause would pile them up.
            if not is_snapshot:
                self._diffs[key] = payload
        return payload

    def _encoder(self, key: ChunkKey) -> ChunkEncoder:
        if key not in self.encoders:
            is_new_by_beacon = (
                key in self.unfogged.chunks_around_beacon and key not in self._earlier
            )
            if key in self._builder.occupied or is_new_by_beacon:
                # The world makes terrain only once a rule or a view needs it.
                self._builder.world.terrain.chunk(key)
            self.encoders[key] = self._earlier.get(key) or ChunkEncoder(key)
            self.encoders[key].advance(self.unfogged.chunk(key))
        return self.encoders[key]
