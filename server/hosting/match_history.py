"""The news and scores of the ticks that a feed has shown, kept for spectators who come late."""

from collections import deque

from fogline.engine.model.standings import standings
from fogline.engine.model.world import World
from fogline.engine.views.spectator_view import News
from fogline.protocol.server_messages import Recap, ScoresAtTick

_MOST_SAMPLES = 64
_ROWS_IN_A_SAMPLE = 10
_MOST_NEWS = 200


class MatchHistory:
    """Its size has a bound, however long the match and however many its players."""

    def __init__(self) -> None:
        self._samples: list[ScoresAtTick] = []
        self._ticks_per_sample = 1
        self._news: deque[News] = deque(maxlen=_MOST_NEWS)

    def add_tick(self, world: World, news: list[News]) -> None:
        self._news += news
        if self._samples and world.tick - self._samples[-1].tick < self._ticks_per_sample:
            return
        self._samples.append(ScoresAtTick(world.tick, standings(world, _ROWS_IN_A_SAMPLE)))
        if len(self._samples) > _MOST_SAMPLES:
            self._samples = self._samples[::2]
            self._ticks_per_sample *= 2

    def recap(self, has_standings: bool) -> Recap:
        """Call this only after the first `add_tick`."""
        samples = self._samples if has_standings else []
        return Recap(self._samples[0].tick, samples, list(self._news))
