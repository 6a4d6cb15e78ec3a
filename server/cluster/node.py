"""This server's part in a cluster: it renews its lease, and takes over dead nodes' matches."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import structlog

from fogline.server.cluster.ladder_claims import LadderClaims
from fogline.server.hosting.registry import MatchRegistry, is_match_id
from fogline.server.ladder.scheduler import LadderScheduler
from fogline.server.storage.database import StoreError
from fogline.server.storage.leases import Leases, Ownership, Peer
from fogline.server.storage.rows import StoredMatch, UnreadableMatch

log = structlog.get_logger()

_ROUNDS_PER_LEASE = 8
_ROUNDS_IN_A_STALL = 6
_RESIGNING_SECONDS = 1
_LEASE_LOST = "this node cannot renew its lease in the database, and has given up its matches"
_NAMES_A_MATCH = re.compile(r"/(?:api/)?matches/([^/?]+)")
_NAMES_A_LADDER = re.compile(r"/(?:api/)?ladders/([^/?]+)")


class Node:
    def __init__(
        self,
        node_id: str,
        url: str,
        registry: MatchRegistry,
        ladders: LadderScheduler,
        leases: Leases,
    ) -> None:
        self.ladders = LadderClaims(node_id, registry, ladders, leases.ladders, self._is_orphaned)
        self._scheduler = ladders
        self.id, self.url, self.registry = node_id, url, registry
        self.on_live_nodes: list[Callable[[set[str]], None]] = []
        """Callbacks, which every round get the addresses of the nodes that hold a lease."""
        self._leases, self._clock = leases, registry.services.clock
        self._lease_seconds = registry.services.limits.lease_seconds
        self._adopting: dict[str, asyncio.Task[Ownership | None]] = {}
        self._unreadable: set[str] = set()
        self._peer_ids: set[str] = set()
        self._orphans: set[Ownership] = set()
        """The matches without a live owner, as of the last round."""
        self._takeovers_from, self._renewed_at = 0.0, self._clock()
        self._rounds_unrenewed = 0

    @asynccontextmanager
    async def membership(self) -> AsyncIterator[None]:
        await self._require_one_admin_token()
        await self._renew()
        jobs = self._renew, self._review, self.ladders.review, self._give_up_without_lease
        loops = [asyncio.create_task(self._repeat(job)) for job in jobs]
        try:
            # Check again: a node that was starting at the same moment had no lease to be seen.
            await self._require_one_admin_token()
            yield
        finally:
            # The lease is given up last, so that no other node starts a match that still runs here.
            await self._scheduler.close()
            await self.registry.close()
            for task in (*loops, *self._adopting.values()):
                task.cancel()
            await asyncio.gather(*loops, *self._adopting.values(), return_exceptions=True)
            with suppress(StoreError, TimeoutError):
                await asyncio.wait_for(self._leases.resign(self.id), _RESIGNING_SECONDS)

    async def owner_of(self, path: str, token: str | None) -> str | None:
        """The address of the other node that a request is for. None if this node should answer."""
        if named := _NAMES_A_MATCH.match(path):
            return await self.locate(named[1])
        if named := _NAMES_A_LADDER.match(path):
            return await self.ladders.locate(named[1])
        # The gateway's routes name no match. The token does.
        if token and path.startswith("/api/v1/"):
            holder = await self.registry.services.store.token_holder(token)
            if holder and (url := await self.locate(holder.match_id)):
                # Open the player's CPU account, so that its requests are not charged to its IP.
                self.registry.services.scheduler.of_player(token)
                return url
        return None

    async def locate(self, match_id: str) -> str | None:
        """The address of the other node that has this match. None if this node should answer."""
        if self.registry.runner(match_id) or not is_match_id(match_id):
            return None
        self._require_lease()
        ownership = await self._leases.matches.of(match_id)
        if ownership and (ownership.owner == self.id or self._is_orphaned(ownership)):
            ownership = await asyncio.shield(self._adopt(ownership))
        return ownership.owner_url if ownership and ownership.owner != self.id else None

    async def least_loaded(self) -> str | None:
        """The address of another node, if one has less to do than this."""
        self._require_lease()
        peers = await self._leases.peers()
        best = min(peers, key=lambda peer: (peer.load, peer.id != self.id), default=None)
        return best.url if best and best.id != self.id else None

    def _require_lease(self) -> None:
        if self.registry.lease_failure:
            raise StoreError(self.registry.lease_failure)

    async def _require_one_admin_token(self) -> None:
        for peer in await self._leases.peers():
            if peer.admin_token_hash != self.registry.services.admin_token_hash:
                raise StoreError(
                    f"the node at {peer.url} has another admin token; all need the same"
                )

    async def _repeat(self, job: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await job()
            except StoreError:
                self._takeovers_from = self._clock() + self._lease_seconds
            except Exception:
                log.exception("a round of renewing or reviewing leases failed")
            await asyncio.sleep(self._lease_seconds / _ROUNDS_PER_LEASE)

    async def _renew(self) -> None:
        await self._leases.renew(
            self.id, self.url, self.registry.services.admin_token_hash, self._lease_seconds
        )
        if self._has_stalled():
            self._takeovers_from = self._clock() + self._lease_seconds
        self._renewed_at, self._rounds_unrenewed = self._clock(), 0
        if self.registry.lease_failure:
            self.registry.lease_failure = None
            log.info("the lease is renewed again")

    async def _give_up_without_lease(self) -> None:
        """Close every match's sockets, so that its players look for the node that has it next.

        This counts rounds, not seconds: after a stall of its own, a node first tries to renew.
        """
        self._rounds_unrenewed += 1
        if self._rounds_unrenewed > _ROUNDS_PER_LEASE:
            if not self.registry.lease_failure:
                log.error(_LEASE_LOST, cause=self.registry.services.store.failure)
            self.registry.lease_failure = _LEASE_LOST
            await self._scheduler.stop_all()
            await asyncio.gather(*(runner.hand_over() for runner in self.registry.runners()))

    def _has_stalled(self) -> bool:
        rounds = (self._clock() - self._renewed_at) / self._lease_seconds * _ROUNDS_PER_LEASE
        return rounds > _ROUNDS_IN_A_STALL

    def _trusts_expiry(self) -> bool:
        """While the database is unreachable no node can renew, so an expiry proves nothing."""
        return self._clock() >= self._takeovers_from and not self._has_stalled()

    async def _review(self) -> None:
        runners = self.registry.runners()
        ownerships = {ownership.id: ownership for ownership in await self._leases.matches.all()}
        for runner in runners:
            now = ownerships.get(runner.id) or await self._stored(runner.id)
            if now is None or now.epoch != runner.stored.epoch:
                log.warning("the match has passed to another node", match=runner.id)
                await runner.hand_over()
        peers = await self._leases.peers()
        before, self._peer_ids = self._peer_ids, {peer.id for peer in peers}
        if before - self._peer_ids:
            for runner in runners:
                runner.excuse_players()
        if self._trusts_expiry():
            for notify in self.on_live_nodes:
                notify({peer.url for peer in peers})
        for ownership in self._share_of(list(ownerships.values()), peers):
            if self.registry.runner(ownership.id) is None:
                await self._adopt(ownership)

    async def _stored(self, match_id: str) -> StoredMatch | None:
        entry = await self.registry.services.store.entry(match_id)
        return entry.stored if entry else None

    def _share_of(self, ownerships: list[Ownership], peers: list[Peer]) -> list[Ownership]:
        """The matches that this node should run. Every node assigns orphans in the same way.

        If the chosen node has not claimed a match by the next round, any node may: that node is
        busy, or cannot load it.
        """
        overdue, self._orphans = self._orphans, set(filter(self._is_orphaned, ownerships))
        loads, share = {peer.id: peer.load for peer in peers}, []
        for ownership in ownerships:
            new_owner = ownership.owner
            if loads and ownership in self._orphans:
                new_owner = min(loads, key=lambda node_id: (loads[node_id], node_id))
                loads[new_owner] += max(1, sum(loads.values()) // len(ownerships))
            if new_owner == self.id or (ownership in overdue and ownership in self._orphans):
                share.append(ownership)
        return share

    def _is_orphaned(self, ownership: Ownership) -> bool:
        was_released = ownership.owner_url is None
        return was_released or (not ownership.is_leased and self._trusts_expiry())

    def _adopt(self, ownership: Ownership) -> asyncio.Task[Ownership | None]:
        """Claim and load a match. Concurrent callers share one attempt."""
        match_id = ownership.id
        if match_id not in self._adopting:
            task = self._adopting[match_id] = asyncio.create_task(
                self._claim_and_recover(ownership)
            )
            task.add_done_callback(lambda _: self._adopting.pop(match_id))
        return self._adopting[match_id]

    async def _claim_and_recover(self, seen: Ownership) -> Ownership | None:
        registry, match_id = self.registry, seen.id
        if match_id in self._unreadable and seen.owner == self.id:
            await self._leases.matches.release(seen)  # A newer node may be able to read it.
        if registry.is_closing or match_id in self._unreadable or registry.runner(match_id):
            return await self._leases.matches.of(match_id)
        self._require_lease()
        # Always a new epoch, so that no earlier runner of the match can write, here or elsewhere.
        ownership = await self._leases.matches.claim(seen, self.id)
        if ownership and ownership.owner == self.id:
            try:
                await registry.take_over(match_id, ownership.epoch)
            except UnreadableMatch:
                self._unreadable.add(match_id)
        return ownership
