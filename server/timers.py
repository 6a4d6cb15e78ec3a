"""Sleeping until a time or a wake-up, with one timer for all who are due at the same moment.

Separate timers would fire a millisecond apart, and the first match would commit without the rest.
"""

import asyncio
from collections.abc import Callable

_RESOLUTION_SECONDS = 0.001


class SharedTimers:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._timers: dict[int, asyncio.TimerHandle] = {}
        self._waiting: dict[int, list[asyncio.Future[bool]]] = {}
        """Both are by the millisecond at which they are due."""

    async def wait(self, woken: asyncio.Future[bool], seconds: float | None) -> bool:
        """The result of `woken`, which is set to False after about `seconds`."""
        if seconds is None:
            return await woken
        due = self._clock() + seconds
        key = round(due / _RESOLUTION_SECONDS)
        if key not in self._waiting:
            self._waiting[key] = []
            self._start(key, due)
        waiting = self._waiting[key]
        waiting.append(woken)
        try:
            return await woken
        finally:
            waiting.remove(woken)
            if not waiting and self._waiting.get(key) is waiting:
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
        for woken in self._waiting.pop(key):
            if not woken.done():
                woken.set_result(False)


class Sleeper:
    """For one task at a time. A wake-up while it does not sleep is forgotten."""

    def __init__(self, timers: SharedTimers) -> None:
        self._timers = timers
        self._woken: asyncio.Future[bool] | None = None

    async def sleep(self, seconds: float | None) -> bool:
        """Returns whether it was woken. None sleeps until then."""
        self._woken = asyncio.get_running_loop().create_future()
        return await self._timers.wait(self._woken, seconds)

    def wake(self) -> None:
        if self._woken and not self._woken.done():
            self._woken.set_result(True)
