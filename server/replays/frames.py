"""What a replay socket is sent for a tick: a spectator's frame, then the plans."""

from collections.abc import Iterator

from msgspec.structs import replace

from fogline.engine.model.standings import standings
from fogline.engine.model.world import World
from fogline.engine.views.fog import ViewBuilder
from fogline.server.hosting.spectator_feed import Gallery, Watcher
from fogline.server.match import records as log
from fogline.server.replays.cursor import Recording, Reel
from fogline.server.replays.messages import Plans, Play
from fogline.server.services import Services

_PLANS_WITHOUT_FOG = 8


class Projector:
    """Keeps two worlds: the one on show, and one a tick ahead, which knows the outcomes."""

    def __init__(self, services: Services, recording: Recording) -> None:
        self._services, self._last_tick = services, recording.last_tick
        self._shown, self._ahead = Reel(services, recording), Reel(services, recording)
        self._sent: log.Plans = {}
        self._sent_in_tick: int | None = None
        self._gallery = Gallery(lambda: 0)

    async def show(self, watcher: Watcher, tick: int) -> None:
        await self._shown.wind_to(tick)
        if tick not in (self._sent_in_tick, self._last_tick):
            await self._ahead.wind_to(tick)
            self._sent, self._sent_in_tick = await self._ahead.step(), tick
        world, services = self._shown.world, self._services
        async with services.replay_turns.take():
            if watcher.player is None:
                await services.run_in_slices(_make_ground(world, watcher))
            fog = ViewBuilder(world)
            plays = [self._play(fog, name) for name in self._players_for(watcher)]
            self._send_frame(fog, watcher)
            watcher.link.tell(Plans(tick, plays))

    def _send_frame(self, fog: ViewBuilder, watcher: Watcher) -> None:
        if watcher.shown_tick != fog.world.tick - 1:
            # A gallery's world only goes forward, and it keeps all that was looked at in a tick.
            self._gallery, watcher.shown_tick = Gallery(lambda: 0), None
        self._gallery.open(fog)
        self._gallery.show(watcher)

    def _players_for(self, watcher: Watcher) -> list[str]:
        world = self._shown.world
        if world.tick == self._last_tick:
            return []
        if watcher.player:
            return [watcher.player] if watcher.player in world.players else []
        return sorted(row.name for row in standings(world, _PLANS_WITHOUT_FOG))

    def _play(self, fog: ViewBuilder, name: str) -> Play:
        seen = fog.view(fog.world.players[name]).objects
        own = [replace(piece, sight=b"") for piece in seen if piece.controlled]
        return Play(name, own, self._sent.get(name, {}), self._ahead.world.players[name].events)


def _make_ground(world: World, watcher: Watcher) -> Iterator[object]:
    """A live spectator gets the terrain that happens to be cached, which a seek would change."""
    world.terrain.trim(world.occupants)
    return map(world.terrain.chunk, watcher.chunks)
