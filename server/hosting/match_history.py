"""The news and scores of the ticks that a feed has shown, kept for spectators who come late."""

from collections import deque
from collections.abc import Callable

from fogline.engine.model.standings import Standing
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
        self._last_tick: int | None = None
        self._news: deque[News] = deque(maxlen=_MOST_NEWS)

    def add_tick(self, tick: int, news: list[News], top: Callable[[int], list[Standing]]) -> None:
        """`top(n)` gives the first `n` standings. A tick that is added again is ignored."""
        if tick == self._last_tick:
            return
        self._last_tick = tick
        self._news += news
        if self._samples and tick - self._samples[-1].tick < self._ticks_per_sample:
            return
        self._samples.append(ScoresAtTick(tick, top(_ROWS_IN_A_SAMPLE)))
        if len(self._samples) > _MOST_SAMPLES:
            self._samples = self._samples[::2]
            self._ticks_per_sample *= 2

    def recap(self, has_standings: bool) -> Recap:
        """Call this only after the first `add_tick`."""
        samples = self._samples if has_standings else []
        return Recap(self._samples[0].tick, samples, list(self._news))
