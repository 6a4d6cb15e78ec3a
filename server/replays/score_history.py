"""One pass over a match, so that a viewer has the scores and news of ticks that it skips."""

import asyncio
from collections import deque

from fogline.engine.model.standings import standings
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.spectator_view import News, SpectatorView
from fogline.server.connection import ClientConnection
from fogline.server.replays.cursor import Recording, ReplayCursor
from fogline.server.replays.messages import ScoreSample
from fogline.server.services import Services

_MOST_SAMPLES = 256
_ROWS_IN_A_SAMPLE = 20
_MOST_WORK = 500_000
"""In ticks times objects. The history of a larger match stops early."""
_WORK_OF_AN_EMPTY_TICK = 20


async def send_score_history(
    services: Services, recording: Recording, connection: ClientConnection
) -> None:
    """Sends `ScoreSample`s from the first tick on, as far as `_MOST_WORK` reaches."""
    first, last = recording.first_tick, recording.last_tick
    # A power of two, because the page's chart thins out its samples by dropping every other.
    stride = 1 << ((last - first) // _MOST_SAMPLES).bit_length()
    cursor, work = ReplayCursor(services, recording), 0
    news: deque[News] = deque(maxlen=_ROWS_IN_A_SAMPLE)
    await cursor.seek(first)
    world = cursor.world
    while True:
        await asyncio.sleep(0)
        news += SpectatorView(ViewBuilder(world)).news
        work += len(world.entities) + _WORK_OF_AN_EMPTY_TICK
        is_done = world.tick == last or work > _MOST_WORK
        if is_done or world.tick == first or world.tick % stride == 0:
            table = standings(world, _ROWS_IN_A_SAMPLE)
            connection.send_message(ScoreSample(world.tick, table, list(news)))
            news.clear()
        if is_done:
            return
        await cursor.step()
