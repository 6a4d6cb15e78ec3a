"""This server's part in a cluster: it keeps its lease, and takes on the matches of the dead."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import structlog

from fogline.server.hosting.registry import MatchRegistry, is_match_id
from fogline.server.storage.database import StoreError
from fogline.server.storage.leases import Leases, Ownership, Peer

log = structlog.get_logger()

_ROUNDS_PER_LEASE = 8
_ROUNDS_IN_A_STALL = 6


class Node:
    def __init__(self, hall: MatchRegistry, leases: Leases, url: str) -> None:
        self.hall, self.url = hall, url
        self.id = hall.node_id = secrets.token_hex(8)
        self.on_living: list[Callable[[set[str]], None]] = []
        """Each is told, every round, the addresses of the nodes that hold a lease."""
        self._leases, self._clock = leases, hall.services.clock
        self._lease_seconds = hall.services.limits.lease_seconds
        self._adopting: dict[str, asyncio.Task[Ownership | None]] = {}
        self._unreadable: set[str] = set()
        self._orphans: set[Ownership] = set()
        """As of the last round."""
        self._takeovers_from, self._renewed_at = 0.0, self._clock()

    @asynccontextmanager
    async def membership(self) -> AsyncIterator[None]:
        await self._require_one_admin_token()
        await self._renew()
        duties = [asyncio.create_task(self._repeat(duty)) for duty in (self._renew, self._review)]
        try:
            # Again, for a node that was starting at the same moment.
            await self._require_one_admin_token()
            yield
        finally:
            # The lease goes last: others may start a match only when this node has let go of it.
            await self.hall.close()
            for task in (*duties, *self._adopting.values()):
                task.cancel()
            await asyncio.gather(*duties, *self._adopting.values(), return_exceptions=True)
            with suppress(StoreError):
                await self._leases.give_back(self.id)

    async def locate(self, match_id: str) -> str | None:
        """The address of the other node that has this match. None if this node should answer."""
        if match_id in self.hall.hosts or not is_match_id(match_id):
            return None
        tenure = await self._leases.tenure(match_id)
        if tenure and (tenure.owner == self.id or self._is_orphaned(tenure)):
            tenure = await asyncio.shield(self._adopt(tenure))
        return tenure.owner_url if tenure and tenure.owner != self.id else None

    async def least_loaded(self) -> str | None:
        """The address of another node, if one has less to do than this."""
        peers = await self._leases.peers()
        best = min(peers, key=lambda peer: (peer.load, peer.id != self.id), default=None)
        return best.url if best and best.id != self.id else None

    async def _require_one_admin_token(self) -> None:
        for peer in await self._leases.peers():
            if peer.admin_token_hash != self.hall.admin_token_hash:
                raise StoreError(
                    f"the node at {peer.url} has another admin token; all need the same"
                )

    async def _repeat(self, duty: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await duty()
            except StoreError:
                self._takeovers_from = self._clock() + self._lease_seconds
            except Exception:
                log.exception("a round of this node's duties failed")
            await asyncio.sleep(self._lease_seconds / _ROUNDS_PER_LEASE)

    async def _renew(self) -> None:
        await self._leases.renew(self.id, self.url, self.hall.admin_token_hash, self._lease_seconds)
        if self._has_stalled():
            self._takeovers_from = self._clock() + self._lease_seconds
        self._renewed_at = self._clock()

    def _has_stalled(self) -> bool:
        rounds = (self._clock() - self._renewed_at) / self._lease_seconds * _ROUNDS_PER_LEASE
        return rounds > _ROUNDS_IN_A_STALL

    def _trusts_expiry(self) -> bool:
        """While the database is away or stuck nobody can renew, so expiry proves nothing."""
        return self._clock() >= self._takeovers_from and not self._has_stalled()

    async def _review(self) -> None:
        hosts = list(self.hall.hosts.values())
        tenures = {tenure.match_id: tenure for tenure in await self._leases.tenures()}
        for host in hosts:
            now = tenures.get(host.id) or await self.hall.services.store.match(host.id)
            if now is None or now.epoch != host.stored.epoch:
                log.warning("the match has passed to another node", match=host.id)
                if not host.match.result:
                    host.pause("STORAGE", True)  # Or it would wait for writes that cannot land.
                await host.leave()
        peers = await self._leases.peers()
        if self._trusts_expiry():
            for tell in self.on_living:
                tell({peer.url for peer in peers})
        for tenure in self._share_of(list(tenures.values()), peers):
            if tenure.match_id not in self.hall.hosts:
                await self._adopt(tenure)

    def _share_of(self, tenures: list[Ownership], peers: list[Peer]) -> list[Ownership]:
        """Every node deals out the orphans in the same way, and takes its own share.

        One that is still there a round later is for anyone: its heir is busy, or cannot read it.
        """
        overdue, self._orphans = self._orphans, set(filter(self._is_orphaned, tenures))
        loads, share = {peer.id: peer.load for peer in peers}, []
        for tenure in tenures:
            heir = tenure.owner
            if loads and tenure in self._orphans:
                heir = min(loads, key=lambda node_id: (loads[node_id], node_id))
                loads[heir] += max(1, sum(loads.values()) // len(tenures))
            if heir == self.id or (tenure in overdue and tenure in self._orphans):
                share.append(tenure)
        return share

    def _is_orphaned(self, tenure: Ownership) -> bool:
        was_given_back = tenure.owner_url is None
        return was_given_back or (not tenure.is_leased and self._trusts_expiry())

    def _adopt(self, tenure: Ownership) -> asyncio.Task[Ownership | None]:
        """One attempt serves all the clients that are asking for the match."""
        match_id = tenure.match_id
        if match_id not in self._adopting:
            task = self._adopting[match_id] = asyncio.create_task(self._claim_and_recover(tenure))
            task.add_done_callback(lambda _: self._adopting.pop(match_id))
        return self._adopting[match_id]

    async def _claim_and_recover(self, seen: Ownership) -> Ownership | None:
        hall, match_id = self.hall, seen.match_id
        if match_id in self._unreadable and seen.owner == self.id:
            await self._leases.release(seen)  # A newer node may be able to read it.
        if hall.is_closing or match_id in self._unreadable or match_id in hall.hosts:
            return await self._leases.tenure(match_id)
        # Always a new epoch, so that no earlier host of the match can write, here or elsewhere.
        tenure = await self._leases.claim(seen, self.id)
        if tenure and tenure.owner == self.id:
            try:
                await hall.take_over(match_id, tenure.epoch)
            except StoreError:
                raise
            except Exception:
                self._unreadable.add(match_id)
                log.exception("the match cannot be recovered", match=match_id)
        return tenure
