"""Delaying spectators: what the public knows of a match lags `spectator_delay` ticks behind it.

Standings and news are noted from the match itself. Only frames need a second world, so the
ticks are played again from the store only while somebody watches.
"""

import asyncio
from time import perf_counter
from typing import NamedTuple

import structlog

from fogline.engine.model.standings import Standing, standings
from fogline.engine.model.world import World
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.spectator_view import News, SpectatorView
from fogline.protocol.codec import Close
from fogline.server.fairness.scheduler import Account
from fogline.server.hosting.game_cursor import GameCursor
from fogline.server.hosting.spectator_feed import SpectatorFeed, Subscription
from fogline.server.match.state import Match
from fogline.server.services import Services

log = structlog.get_logger()

_SLOWEST_PLAY_OUT_SECONDS = 1.0


class _Summary(NamedTuple):
    standings: list[Standing]
    news: list[News]


class DelayedFeed:
    def __init__(self, match_id: str, match: Match, delay_ticks: int, services: Services) -> None:
        self.spectators = SpectatorFeed(lambda: match.left_ms(services.clock()))
        self._delay_ticks = delay_ticks
        self._id, self._match, self._services = match_id, match, services
        self._cursor = GameCursor(services, match_id, match.setup)
        self._tick = match.settings.first_tick
        """The newest tick that the public may know."""
        self._summaries: dict[int, _Summary] = {}
        """By tick, from the public's on."""
        self._is_showing = False
        """There are no frames until the match is older than the delay."""
        self._sending: asyncio.Task[None] | None = None

    async def recover(self) -> None:
        """After a restart, play the delayed ticks again to get their standings and news."""
        live_tick = self._match.running_world.tick
        self._tick = max(self._tick, live_tick - self._delay_ticks)
        cursor = GameCursor(self._services, self._id, self._match.setup)
        for tick in range(self._tick, live_tick + 1):
            await cursor.seek(tick)
            self.note_tick(cursor.world, SpectatorView(ViewBuilder(cursor.world)).news)

    def standings(self, most: int | None) -> list[Standing]:
        return self._summaries[self._tick].standings[:most] if self._summaries else []

    def note_tick(self, world: World, news: list[News]) -> None:
        self._summaries[world.tick] = _Summary(standings(world), news)

    def add_spectator(self, subscription: Subscription) -> None:
        self.spectators.add(subscription)
        self._start_sending()

    def show_due_tick(self) -> None:
        """Called once a tick."""
        if self._lag() >= self._delay_ticks:
            self._show(moves_on=self._lag() > self._delay_ticks)

    async def play_out(self) -> None:
        """Show the last ticks of a finished match, for as long as somebody watches."""
        if not self._summaries:  # The match ended in its lobby.
            return
        period = min(self._match.settings.tick_seconds, _SLOWEST_PLAY_OUT_SECONDS)
        self._show(moves_on=False)
        while self.spectators.connections() and (self._sending or self._lag()):
            await asyncio.sleep(period)
            if not self._sending:
                self._show(moves_on=self._lag() > 0)

    def close(self) -> None:
        if self._sending:
            self._sending.cancel()

    def _lag(self) -> int:
        return self._match.running_world.tick - self._tick

    def _show(self, moves_on: bool) -> None:
        self._is_showing = True
        if moves_on:
            del self._summaries[self._tick]
            self._tick += 1
        table, news = self._summaries[self._tick]
        self.spectators.history.add_tick(self._tick, news, lambda most: table[:most])
        if not (self.spectators.connections() or self._sending):
            self._cursor.game = None
            self.spectators.drop_tick()
        self._start_sending()

    def _is_behind(self) -> bool:
        return self._cursor.game is None or self._cursor.game.tick < self._tick

    def _start_sending(self) -> None:
        waiting = self.spectators.connections()
        if waiting and self._is_showing and self._is_behind() and not self._sending:
            self._sending = asyncio.create_task(self._send_frames(waiting[0].account))

    async def _catch_up(self) -> None:
        while self._is_behind():
            await self._cursor.seek(self._tick)

    async def _send_frames(self, account: Account) -> None:
        """Bring the second world to the public's tick, and send each tick on the way."""
        cursor = self._cursor
        try:
            if cursor.game is None:
                # Loading can take seconds. Charging it to a spectator puts live ticks first.
                await account.run(self._catch_up)
            while self.spectators.connections():
                self.spectators.start_tick(ViewBuilder(cursor.world))
                await self._services.run_in_slices(self.spectators.publish())
                if not self._is_behind():
                    break
                record = await cursor.next_record()
                began = perf_counter()
                cursor.play(record)
                self._services.metrics.stage_seconds["delay"].observe_since(began)
        except Exception:
            log.exception("the delayed view could not be rebuilt", match=self._id)
            cursor.game = None
            for connection in self.spectators.connections():
                connection.close(Close.SERVER_ERROR)
        finally:
            self._sending = None
