"""Sleeping until a time or a wake-up, with one timer for all who are due at the same moment.

Separate timers would fire a millisecond apart, and the first match would commit without the rest.
"""

import asyncio
from collections.abc import Callable

_RESOLUTION_SECONDS = 0.001
_KEPT_SECONDS = 0.5
"""A timer that is due this soon outlives its last waiter, since the next is likely to want it."""


class SharedTimers:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._timers: dict[int, asyncio.TimerHandle] = {}
        self._waiting: dict[int, dict[Callable[[], object], None]] = {}
        """Both are by the millisecond at which they are due."""

    def call_later(self, seconds: float, callback: Callable[[], object]) -> int:
        """Returns the key with which to `cancel` it."""
        due = self._clock() + seconds
        key = round(due / _RESOLUTION_SECONDS)
        if key not in self._waiting:
            self._waiting[key] = {}
            self._start(key, due)
        self._waiting[key][callback] = None
        return key

    def cancel(self, key: int, callback: Callable[[], object]) -> None:
        if callback in (waiting := self._waiting.get(key, {})):
            del waiting[callback]
            if not waiting and key * _RESOLUTION_SECONDS > self._clock() + _KEPT_SECONDS:
                del self._waiting[key]
                self._timers.pop(key).cancel()

    def _start(self, key: int, due: float) -> None:
        seconds = max(due - self._clock(), _RESOLUTION_SECONDS)
        self._timers[key] = asyncio.get_running_loop().call_later(seconds, self._fire, key, due)

    def _fire(self, key: int, due: float) -> None:
        if self._clock() < due:  # uvloop's timers can fire early.
            self._start(key, due)
            return
        del self._timers[key]
        for callback in self._waiting.pop(key):
            callback()


class Sleeper:
    """For one task at a time. A wake-up while it does not sleep is forgotten."""

    def __init__(self, timers: SharedTimers) -> None:
        self._timers = timers
        self._woken: asyncio.Future[bool] | None = None

    async def sleep(self, seconds: float | None) -> bool:
        """Returns whether it was woken. None sleeps until then."""
        self._woken = asyncio.get_running_loop().create_future()
        if seconds is None:
            return await self._woken
        key = self._timers.call_later(seconds, self._time_out)
        try:
            return await self._woken
        finally:
            self._timers.cancel(key, self._time_out)

    def wake(self, result: bool = True) -> None:
        if self._woken and not self._woken.done():
            self._woken.set_result(result)

    def _time_out(self) -> None:
        self.wake(result=False)
