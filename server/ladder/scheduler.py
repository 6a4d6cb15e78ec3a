"""The ladders that this server runs: all of them, or in a cluster those that it has claimed."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from fogline.server.hosting.registry import MatchRegistry
from fogline.server.ladder.hosting import Hosting
from fogline.server.ladder.running import RunningLadder
from fogline.server.storage.database import StoreError
from fogline.server.storage.ladder_rows import Ladder
from fogline.server.storage.rows import StoredMatch


class LadderScheduler:
    def __init__(self, registry: MatchRegistry, hosting: Hosting | None = None) -> None:
        self.hosting = hosting
        self._registry, self._store = registry, registry.services.store.ladders
        self._running: dict[str, RunningLadder] = {}
        self._is_closing = False
        registry.on_match_gone.append(self._wake_ladder_of)

    def running(self) -> list[RunningLadder]:
        return list(self._running.values())

    def get(self, name: str) -> RunningLadder | None:
        return self._running.get(name)

    def online(self, name: str) -> Collection[str]:
        """The entrants that are connected, and the house bots."""
        return running.online() if (running := self.get(name)) else ()

    async def refresh(self, name: str) -> None:
        """The stored ladder, or one of its entrants, has changed."""
        # The change is stored, so its request has succeeded. The ladder soon reloads by itself.
        with suppress(StoreError):
            if running := await self.find(name):
                await running.refresh()

    async def find(self, name: str) -> RunningLadder | None:
        """Like `get`, but outside a cluster it first starts a ladder that is new in the store."""
        may_start = self._registry.node_id is None and name not in self._running
        if may_start and (ladder := await self._store.ladder(name)):
            self.start(ladder)
        return self.get(name)

    async def recover(self) -> None:
        """For a server that is alone, once its matches are recovered."""
        for ladder in await self._store.all():
            self.start(ladder)

    def start(self, ladder: Ladder, epoch: int | None = None) -> None:
        if not self._is_closing and ladder.name not in self._running:
            self._running[ladder.name] = RunningLadder(ladder, self._registry, epoch, self.hosting)

    async def stop(self, running: RunningLadder) -> None:
        if self.get(running.name) is running:
            del self._running[running.name]
            await running.stop()

    async def stop_all(self) -> None:
        await asyncio.gather(*map(self.stop, self.running()))

    async def close(self) -> None:
        self._is_closing = True
        await self.stop_all()
        if self.hosting:
            await self.hosting.close()

    def _wake_ladder_of(self, match: StoredMatch) -> None:
        if match.ladder and (running := self.get(match.ladder)):
            running.wake()
