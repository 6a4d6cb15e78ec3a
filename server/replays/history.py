"""Passes over a whole match, so that a viewer knows of the ticks that it skips."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.standings import standings
from fogline.engine.model.world import World
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.spectator_view import News, SpectatorView
from fogline.server.connection import ClientConnection
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.match.records import missed_in
from fogline.server.replays.key_moments import KeyMoment, key_moments
from fogline.server.replays.messages import ScoreSample, SeenGround
from fogline.server.replays.recording import Recording

_MOST_SAMPLES = 256
_ROWS_IN_A_SAMPLE = 20
_MOST_WORK = 2_000_000
"""In ticks times objects. A pass over a larger match stops early."""
_WORK_OF_AN_EMPTY_TICK = 20
_WORK_OF_AN_ITEM = 20
"""Of a moment or a cell that is sent, so that the bytes of a pass are bounded too."""


class _Pass:
    """Plays a match from its first tick, as far as `_MOST_WORK` reaches."""

    def __init__(self, recording: Recording) -> None:
        self._cursor, self._recording = recording.cursor(), recording
        self._work = self.items = 0
        self.is_done = False
        """Whether the present world is the last."""
        self.missed: dict[str, MissedTick] = {}
        """In the tick that led to the present world."""

    async def next_world(self) -> World | None:
        if self.is_done:
            return None
        if self._cursor.game:
            record = await self._cursor.next_record()
            self.missed = missed_in(list(self._cursor.world.players), record)
            self._cursor.play(record)
        else:
            await self._cursor.seek(self._recording.first_tick)
        await asyncio.sleep(0)
        world = self._cursor.world
        self._work += len(world.entities) + _WORK_OF_AN_EMPTY_TICK
        is_spent = self._work + self.items * _WORK_OF_AN_ITEM > _MOST_WORK
        self.is_done = is_spent or world.tick == self._recording.last_tick
        return world


async def send_history(recording: Recording, connection: ClientConnection) -> None:
    """Sends `ScoreSample`s from the first tick on."""
    first, last = recording.first_tick, recording.last_tick
    # A power of two, because the page's chart thins out its samples by dropping every other.
    stride = 1 << ((last - first) // _MOST_SAMPLES).bit_length()
    news: deque[News] = deque(maxlen=_ROWS_IN_A_SAMPLE)
    moments: list[KeyMoment] = []
    absences: dict[str, KeyMoment] = {}
    playing = _Pass(recording)
    while world := await playing.next_world():
        # The first world's events are those of a tick that the replay does not have.
        if world.tick > first:
            news += SpectatorView(ViewBuilder(world)).news
            for player in world.players.values():
                moments += key_moments(player.name, player.events)
        moments += _ended_absences(absences, world, playing.missed)
        if playing.is_done:
            moments += absences.values()
        if playing.is_done or world.tick == first or world.tick % stride == 0:
            table = standings(world, _ROWS_IN_A_SAMPLE)
            sample = ScoreSample(world.tick, table, list(news), moments, playing.is_done)
            connection.send_message(sample)
            playing.items += len(moments)
            news.clear()
            moments.clear()


def _ended_absences(
    absences: dict[str, KeyMoment], world: World, missed: dict[str, MissedTick]
) -> list[KeyMoment]:
    """Count a tick into `absences`. A run is one moment, since thousands may be away for good."""
    over = [n for n, run in absences.items() if n not in missed or missed[n].reason != run.cause]
    ended = [absences.pop(name) for name in over]
    for name, why in missed.items():
        if name not in absences:
            core = world.players[name].core
            cell = core.position if core else None
            absences[name] = KeyMoment(world.tick - 1, "MISSED", name, why.reason, 0, cell)
        absences[name].count += 1
    return ended


async def seen_ground(recording: Recording, player: str) -> AsyncGenerator[SeenGround, None]:
    """For each tick from the first on, the cells that the player had not seen before."""
    seen: set[Cell] = set()
    playing = _Pass(recording)
    while world := await playing.next_world():
        view = ViewBuilder(world).view(world.player_or_stand_in(player))
        new = view.visible - seen
        seen |= new
        playing.items = len(seen)
        passable, obstacles = sorted(new - view.obstacles), sorted(new & view.obstacles)
        yield SeenGround(player, world.tick, passable, obstacles)
