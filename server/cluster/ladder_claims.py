"""Each ladder runs on one node, which knows who is connected. This claims ladders for this node."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import structlog

from fogline.server.hosting.registry import MatchRegistry
from fogline.server.ladder.scheduler import LadderScheduler
from fogline.server.ladder.settings import is_ladder_name
from fogline.server.storage.database import StoreError
from fogline.server.storage.ladder_rows import UnreadableLadder
from fogline.server.storage.leases import Owners, Ownership

log = structlog.get_logger()


class LadderClaims:
    def __init__(
        self,
        node_id: str,
        registry: MatchRegistry,
        ladders: LadderScheduler,
        owners: Owners,
        is_orphaned: Callable[[Ownership], bool],
    ) -> None:
        self._node_id, self._registry, self._ladders = node_id, registry, ladders
        self._owners, self._is_orphaned = owners, is_orphaned
        self._claiming = asyncio.Lock()

    async def locate(self, name: str) -> str | None:
        """The address of the other node that runs this ladder. None if this node should answer."""
        if self._ladders.get(name) or not is_ladder_name(name):
            return None
        ownership = await self._owners.of(name)
        if ownership and self._is_free(ownership):
            ownership = await self._claim(name)
        return ownership.owner_url if ownership and ownership.owner != self._node_id else None

    async def review(self) -> None:
        """Stop the ladders that have passed to another node, and take those that have no node."""
        running = self._ladders.running()
        ownerships = {ownership.id: ownership for ownership in await self._owners.all()}
        for ladder in running:
            if ownerships[ladder.name].epoch != ladder.epoch:
                log.warning("the ladder has passed to another node", ladder=ladder.name)
                await self._ladders.stop(ladder)
        for name, ownership in ownerships.items():
            if self._is_free(ownership) and not self._ladders.get(name):
                with suppress(UnreadableLadder):  # It is left for a node that can read it.
                    await self._claim(name)

    def _is_free(self, ownership: Ownership) -> bool:
        return ownership.owner == self._node_id or self._is_orphaned(ownership)

    async def _claim(self, name: str) -> Ownership | None:
        registry = self._registry
        async with self._claiming:
            if registry.lease_failure or registry.is_closing:
                raise StoreError(registry.lease_failure or "this node is stopping")
            ladder = await registry.services.store.ladders.ladder(name)
            ownership = await self._owners.of(name)
            if ladder and ownership and self._is_free(ownership) and not self._ladders.get(name):
                ownership = await self._owners.claim(ownership, self._node_id)
                if ownership and ownership.owner == self._node_id:
                    log.info("this node runs the ladder", ladder=name)
                    self._ladders.start(ladder, ownership.epoch)
            return ownership
