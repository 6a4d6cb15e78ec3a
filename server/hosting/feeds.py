"""Everyone who is connected to one match: players, live spectators and delayed ones."""

from functools import partial

from msgspec.structs import replace

from fogline.engine.model.standings import Standing, standings
from fogline.engine.views.fog import ViewBuilder
from fogline.protocol.codec import Close
from fogline.protocol.server_messages import End
from fogline.server.connection import ClientConnection
from fogline.server.hosting.delayed_feed import DelayedFeed
from fogline.server.hosting.player_feed import PlayerConnection, PlayerFeed, trim_standings
from fogline.server.hosting.spectator_feed import SpectatorFeed, Subscription
from fogline.server.match.result import result_for_clients
from fogline.server.match.state import Match
from fogline.server.services import Services


class Feeds:
    def __init__(self, match_id: str, match: Match, services: Services) -> None:
        self.players = PlayerFeed(match, services.clock)
        self.live = SpectatorFeed(lambda: match.left_ms(services.clock()))
        delay = match.settings.spectator_delay
        self.delayed = DelayedFeed(match_id, match, delay, services) if delay else None
        self.is_being_deleted = False
        self._match, self._services = match, services

    def feed_of(self, subscription: Subscription) -> SpectatorFeed:
        return self.delayed.spectators if self.delayed and subscription.is_delayed else self.live

    def add_spectator(self, subscription: Subscription) -> None:
        if self.delayed and subscription.is_delayed:
            self.delayed.add_spectator(subscription)
        else:
            self.live.add(subscription)

    def start_tick(self, views: ViewBuilder) -> None:
        world, news = views.world, self.live.start_tick(views)
        self.live.history.add_tick(world.tick, news, partial(standings, world))
        self.players.start_tick()
        if self.delayed:
            self.delayed.note_tick(world, news)

    def standings(self, may_watch_live: bool, most: int | None) -> list[Standing]:
        match = self._match
        if match.result:
            return match.result.standings[:most]
        if not may_watch_live:
            if not match.settings.public_standings:
                return []
            if self.delayed:
                return self.delayed.standings(most)
        return standings(match.world, most) if match.world else []

    def send_status_unless_running(
        self, connection: PlayerConnection | ClientConnection, player: str | None = None
    ) -> None:
        status = self._match.status(self._services.clock(), player)
        if status.status != "running":
            connection.send_message(status)

    def send_status(self) -> None:
        self.players.send_status()
        for connection in self._spectators():
            connection.send_message(self._match.status(self._services.clock()))

    def broadcast(self, message: object) -> None:
        for connection in self._connections():
            connection.send_message(message)

    def close_all(self, code: Close) -> None:
        if self.delayed:
            self.delayed.close()
        for connection in self._connections():
            connection.close(code)

    async def send_result(self, result: End) -> None:
        """Spectators get the final position first, and delayed ones every tick up to it."""
        result = result_for_clients(result, self._match.settings)
        result = replace(result, deleted=self.is_being_deleted)
        await self._services.run_in_slices(self.players.send_result(result))
        result = trim_standings(result)
        if result.reason != "ERROR" and not result.deleted:
            await self._services.run_in_slices(self.live.publish())
            for connection in self.live.connections():
                connection.send_message(result)
            if self.delayed:
                await self.delayed.play_out()
        self.broadcast(result)

    def _spectators(self) -> list[ClientConnection]:
        delayed = self.delayed.spectators.connections() if self.delayed else []
        return [*self.live.connections(), *delayed]

    def _connections(self) -> list[PlayerConnection | ClientConnection]:
        return [*self.players.all_connections(), *self._spectators()]
