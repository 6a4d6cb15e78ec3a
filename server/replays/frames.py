"""What a replay socket is sent for a tick: a spectator's frame, then the plans."""

import asyncio
from collections.abc import Iterator

from msgspec.structs import replace

from fogline.engine.model.standings import standings
from fogline.engine.model.world import World
from fogline.engine.views.fog import ViewBuilder
from fogline.server.hosting.spectator_feed import SpectatorFeed, Subscription
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.match.records import PlansByPlayer
from fogline.server.replays.cursor import Recording, ReplayCursor
from fogline.server.replays.messages import PlayerTick, TickPlans
from fogline.server.services import Services

_PLAYERS_WITH_PLANS = 8
"""How many of the leading players have their plans sent to a spectator without a fog."""


class ReplayFrames:
    """Keeps two worlds: the one that is shown, and one a tick ahead, for the plans' outcomes."""

    def __init__(self, services: Services, recording: Recording) -> None:
        self._services, self._last_tick = services, recording.last_tick
        self._shown = ReplayCursor(services, recording)
        self._ahead = ReplayCursor(services, recording)
        self._plans: PlansByPlayer = {}
        self._missed: dict[str, MissedTick] = {}
        self._plans_tick: int | None = None
        self._feed = SpectatorFeed(lambda: 0)

    async def send(self, subscription: Subscription, tick: int) -> None:
        await self._shown.seek(tick)
        if tick not in (self._plans_tick, self._last_tick):
            await self._ahead.seek(tick)
            self._plans, self._missed = await self._ahead.step()
            self._plans_tick = tick
        world, services = self._shown.world, self._services
        await asyncio.sleep(0)
        if subscription.player is None:
            await services.run_in_slices(_generate_terrain(world, subscription))
        views = ViewBuilder(world)
        players = [self._player_tick(views, name) for name in self._players_for(subscription)]
        self._send_frame(views, subscription)
        subscription.connection.send_message(TickPlans(tick, players))

    def _send_frame(self, views: ViewBuilder, subscription: Subscription) -> None:
        if subscription.sent_tick != views.world.tick - 1:
            # A feed cannot go back in time, and it caches all that is looked at within one tick.
            self._feed, subscription.sent_tick = SpectatorFeed(lambda: 0), None
        self._feed.start_tick(views)
        self._feed.send_tick(subscription)

    def _players_for(self, subscription: Subscription) -> list[str]:
        world = self._shown.world
        if world.tick == self._last_tick:
            return []
        if subscription.player:
            return [subscription.player] if subscription.player in world.players else []
        names = {row.name for row in standings(world, _PLAYERS_WITH_PLANS)}
        if subscription.followed in world.players:
            names.add(subscription.followed)
        return sorted(names)

    def _player_tick(self, views: ViewBuilder, name: str) -> PlayerTick:
        seen = views.view(views.world.players[name]).objects
        own = [replace(piece, sight=b"") for piece in seen if piece.controlled]
        events = self._ahead.world.players[name].events
        return PlayerTick(name, own, self._plans.get(name, {}), events, self._missed.get(name))


def _generate_terrain(world: World, subscription: Subscription) -> Iterator[object]:
    """Frames show only generated terrain, which would otherwise depend on earlier seeks."""
    world.terrain.trim(world.occupants)
    return map(world.terrain.chunk, subscription.chunks)
