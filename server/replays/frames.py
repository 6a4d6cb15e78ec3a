"""What a replay socket is sent for a tick: a spectator's frame, then the plans."""

import asyncio
from collections.abc import Iterator

from msgspec.structs import replace

from fogline.engine.model.notes import TickNotes
from fogline.engine.model.standings import standings
from fogline.engine.model.world import World
from fogline.engine.views.fog import ViewBuilder
from fogline.server.hosting.spectator_feed import SpectatorFeed, Subscription
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.match.records import PlansByPlayer, missed_in, plans_in
from fogline.server.replays.messages import PlayerTick, TickPlans
from fogline.server.replays.recording import Recording

_PLAYERS_WITH_PLANS = 8
"""How many of the leading players have their plans sent to a spectator without a fog."""


class ReplayFrames:
    """Keeps two worlds: the one that is shown, and one a tick ahead, for the plans' outcomes."""

    def __init__(self, recording: Recording) -> None:
        self._recording, self._last_tick = recording, recording.last_tick
        self._shown, self._ahead = recording.cursor(), recording.cursor()
        self._plans: PlansByPlayer = {}
        self._missed: dict[str, MissedTick] = {}
        self._plans_tick: int | None = None
        self._feed = SpectatorFeed(lambda: 0)

    async def send(self, subscription: Subscription, tick: int) -> None:
        await self._recording.seek(self._shown, tick)
        if tick not in (self._plans_tick, self._last_tick):
            await self._recording.seek(self._ahead, tick)
            record, world = await self._ahead.next_record(), self._ahead.world
            self._plans, self._plans_tick = plans_in(world, record), tick
            self._missed = missed_in(list(world.players), record)
            self._ahead.play(record)
        world, services = self._shown.world, self._recording.services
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
        said = self._recording.notes.get(name, {}).get(views.world.tick, TickNotes())
        sent, missed = self._plans.get(name, {}), self._missed.get(name)
        return PlayerTick(name, own, sent, events, missed, said.notes, said.log)


def _generate_terrain(world: World, subscription: Subscription) -> Iterator[object]:
    """Frames show only generated terrain, which would otherwise depend on earlier seeks."""
    world.terrain.trim(world.occupants)
    return map(world.terrain.chunk, subscription.chunks)
