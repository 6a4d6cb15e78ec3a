"""One pass over a match, so that a viewer has the scores and news of ticks that it skips."""

from collections import deque

from fogline.engine.model.standings import standings
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.spectator_view import News, SpectatorView
from fogline.server.connection import ClientConnection
from fogline.server.replays.cursor import Recording, Reel
from fogline.server.replays.messages import History
from fogline.server.services import Services

_MOST_SAMPLES = 256
_ROWS_IN_A_SAMPLE = 20
_MOST_WORK = 500_000
"""Ticks times objects."""
_WORK_OF_AN_EMPTY_TICK = 20


async def survey(services: Services, recording: Recording, link: ClientConnection) -> None:
    """Sends `History` from the first tick on, as far as `_MOST_WORK` reaches."""
    first, last = recording.first_tick, recording.last_tick
    # A power of two, so that the samples fit those of a chart that halves its own.
    stride = 1 << ((last - first) // _MOST_SAMPLES).bit_length()
    reel, work = Reel(services, recording), 0
    news: deque[News] = deque(maxlen=_ROWS_IN_A_SAMPLE)
    await reel.wind_to(first)
    world = reel.world
    while True:
        async with services.replay_turns.take():
            news += SpectatorView(ViewBuilder(world)).news
        work += len(world.entities) + _WORK_OF_AN_EMPTY_TICK
        is_done = world.tick == last or work > _MOST_WORK
        if is_done or world.tick == first or world.tick % stride == 0:
            link.tell(History(world.tick, standings(world, _ROWS_IN_A_SAMPLE), list(news)))
            news.clear()
        if is_done:
            return
        await reel.step()
