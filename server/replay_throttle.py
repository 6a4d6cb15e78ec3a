"""Keeps the replay sockets of a server from slowing down its live matches."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class ReplayThrottle:
    """Replays work one at a time, so many of them delay a live match no more than one does."""

    def __init__(self) -> None:
        self.tasks: set[asyncio.Task[None]] = set()
        """One for each replay socket."""
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._lock:
            await asyncio.sleep(0)
            yield
