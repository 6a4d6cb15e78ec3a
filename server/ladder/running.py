"""One ladder on the server that runs it: who is connected, and the task that makes its matches.

The store is the truth. Each round reads from it which matches are unfinished, so a restart, a
failover and a match that ends on another node need no code of their own.
"""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice
from math import inf

import structlog
from msgspec.structs import replace

from fogline.protocol.client_messages import ProtocolViolation
from fogline.protocol.codec import VERSION, Close
from fogline.protocol.ladder_messages import LadderWelcome
from fogline.protocol.server_messages import Status, rules_as_data
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.ladder.hosting import Hosting
from fogline.server.ladder.matches import LadderMatches
from fogline.server.ladder.matchmaking import SETTLED_MATCHES, Candidate, Matchmaker
from fogline.server.ladder.presence import Presence
from fogline.server.match.roster import Registration
from fogline.server.storage.database import StoreError
from fogline.server.storage.ladder_rows import Ladder, StoredEntrant
from fogline.server.tokens import token_matches

log = structlog.get_logger()

_SHORTEST_ROUND_SECONDS, _LONGEST_ROUND_SECONDS = 0.01, 0.5
_RELOAD_SECONDS = 10
"""The API reports changes at once. A reload also finds those stored despite a commit's error."""
_RESULTS_RECALLED = 500
_PROMPT_START_SECONDS = 2
"""After this, a lobby with an unproven entrant stops counting towards `max_matches`."""


class RunningLadder:
    def __init__(
        self, ladder: Ladder, registry: MatchRegistry, epoch: int | None, hosting: Hosting | None
    ) -> None:
        """`epoch` is that of this node's claim on the ladder, in a cluster."""
        self.name, self.epoch = ladder.name, epoch
        self._ladder, self._bots = ladder, registry.bots
        self._store, self._clock = registry.services.store.ladders, registry.services.clock
        self._matches = LadderMatches(ladder.name, registry, epoch, hosting)
        self._matchmaker = Matchmaker(ladder.seats)
        self._hosting, self._all_stores = hosting, registry.services.store
        self._unchecked: list[tuple[str, int]] = []
        self._free_since = defaultdict[str, float](float)
        """When each entrant's last match ended. A hand-in waits for a match from then on."""
        self._entrants: dict[str, StoredEntrant] = {}
        self._present: dict[str, Presence] = {}
        self._seen: set[str] = set()
        """Those who have connected or disconnected since the last round."""
        self._loaded_at: float | None = None
        self._is_stopped = False
        self._lock = asyncio.Lock()
        """Held by a round, a reload or an arrival, so that none sees half of another."""
        self._woken = asyncio.Event()
        self._tasks = asyncio.create_task(self._run()), asyncio.create_task(self._prune())

    def online(self) -> list[str]:
        if self._ladder.status == "closed":
            return []
        bots = self._bots.names()
        house = (name for name, entrant in self._entrants.items() if entrant.bot in bots)
        return [*self._present, *house, *filter(self._plays_hand_in, self._entrants)]

    def _plays_hand_in(self, name: str) -> bool:
        """While its author has a bot connected, that plays instead."""
        is_hosted = self._hosting and self._ladder.config.hosted
        return bool(is_hosted and self._entrants[name].hand_in and name not in self._present)

    def wake(self) -> None:
        """An entrant is ready, or a match has ended."""
        self._woken.set()

    async def refresh(self) -> None:
        async with self._lock:
            await self._reload()
        self.wake()

    async def connect(self, name: str, presence: Presence) -> None:
        """Welcome an entrant, and repeat what it may have missed. Raises `ProtocolViolation`."""
        async with self._lock:
            if not self._holds_token(name, presence):
                await self._reload()
            if not self._holds_token(name, presence):
                raise ProtocolViolation("UNAUTHORIZED")
            latest = await self._store.results(self.name, most=1, entrant=name)
            if self._is_stopped:
                raise StoreError("the ladder has left this server")
            if older := self._present.get(name):
                older.connection.close(Close.REFUSED, "REPLACED")
            self._present[name] = presence
            self._seen.add(name)
            rules = rules_as_data(self._ladder.config.settings.ruleset())
            match_id, repeats = self._matches.match_of(name), [result.match for result in latest]
            unfinished = [match_id] if match_id and match_id not in repeats else []
            repeats += unfinished
            welcome = LadderWelcome(VERSION, self.name, name, self._ladder.status, rules, repeats)
            presence.connection.send_message(welcome)
            for result in latest:
                presence.send_result(name, result)
            for match_id in unfinished:
                presence.send_match(name, match_id, self._matches.seats[match_id])
        self.wake()

    def disconnect(self, name: str, presence: Presence) -> None:
        if self._present.get(name) is presence:
            del self._present[name]
        self._seen.add(name)
        self.wake()

    async def stop(self) -> None:
        """Its matches go on, and its entrants look for the server that runs it next."""
        self._is_stopped = True
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        for presence in self._present.values():
            presence.connection.close(Close.SHUTDOWN)

    async def _run(self) -> None:
        while True:
            self._woken.clear()
            is_over = False
            try:
                async with self._lock:
                    await self._play_round()
                is_over = self._ladder.status == "closed" and not (
                    self._matches.seats or self._unchecked
                )
            except StoreError:
                pass  # The next round tries again, and `/healthz` tells of the database.
            except Exception:
                log.exception("a round of matchmaking failed", ladder=self.name)
            await asyncio.sleep(_SHORTEST_ROUND_SECONDS)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None if is_over else _LONGEST_ROUND_SECONDS):
                    await self._woken.wait()

    async def _prune(self) -> None:
        while True:
            if days := self._ladder.config.keep_days:
                with contextlib.suppress(StoreError):
                    await self._all_stores.prune(
                        self.name, 0, int(1000 * (time.time() - days * 86_400))
                    )
            await asyncio.sleep(_RELOAD_SECONDS)

    async def _play_round(self) -> None:
        if self._loaded_at is None or self._clock() > self._loaded_at + _RELOAD_SECONDS:
            await self._reload()
        await self._collect_results()
        self._send_unsent_matches()
        for name, number in self._unchecked:
            if self._hosting:
                self._hosting.start_check(self._ladder, name, number, self.refresh)
        if self._ladder.status == "running":
            await self._make_matches()
        elif self._ladder.status == "closed":
            for match_id in list(self._matches.seats):
                await self._matches.stop(match_id, "LADDER_CLOSED")
            for name, presence in self._present.items():
                if not self._matches.match_of(name):
                    presence.connection.close(Close.FINISHED, "LADDER_CLOSED")
        if seen := self._seen:
            self._seen = set()
            await self._store.save_seen(self.name, sorted(seen))

    async def _reload(self) -> None:
        ladder = await self._store.ladder(self.name) or self._ladder
        entrants = {entrant.name: entrant for entrant in await self._store.entrants(self.name)}
        self._unchecked = await self._all_stores.hand_ins.unchecked(self.name)
        if self._loaded_at is None or ladder.config != self._ladder.config:
            self._matchmaker = Matchmaker(ladder.seats, ladder.config.matches_per_hour)
            await self._matches.find_ended()
            for result in reversed(await self._store.results(self.name, most=_RESULTS_RECALLED)):
                self._matchmaker.note_match([seat.name for seat in result.seats])
                self._matchmaker.note_forfeits({s.name: s.forfeit for s in result.seats}, -inf)
        if ladder.status != self._ladder.status:
            for presence in self._present.values():
                presence.connection.send_message(Status(ladder.status))
        revoked = [
            name
            for name, old in self._entrants.items()
            if name not in entrants or entrants[name].token_hash != old.token_hash
        ]
        self._ladder, self._entrants, self._loaded_at = ladder, entrants, self._clock()
        for name in revoked:
            if gone := self._present.pop(name, None):
                gone.connection.close(Close.REFUSED, "UNAUTHORIZED")
        # A seat's token is derived from its entrant's, so stop the match to revoke that too.
        for match_id in filter(None, map(self._matches.match_of, revoked)):
            await self._matches.stop(match_id, "TOKEN_RENEWED")

    async def _collect_results(self) -> None:
        ready_in_match = [one for one in self._present.values() if one.match_id and one.is_ready]
        for match_id in await self._matches.find_ended():
            names = [seat.name for seat in self._matches.seats[match_id]]
            result = await self._store.result_of(match_id)
            for name in filter(self._entrants.__contains__, names):
                if entrant := await self._store.entrant(self.name, name):
                    # A new token is left for `_reload`, which ends the old one's socket.
                    known = self._entrants[name].token_hash
                    self._entrants[name] = replace(entrant, token_hash=known)
            del self._matches.seats[match_id]
            self._free_since.update(dict.fromkeys(names, self._clock()))
            if result:
                causes = {seat.name: seat.forfeit for seat in result.seats}
                self._matchmaker.note_forfeits(causes, self._clock())
            for name in filter(self._present.__contains__, names):
                if result and any(seat.name == name for seat in result.seats):
                    self._present[name].send_result(name, result)
                else:
                    self._present[name].send_deleted(self._entrants[name], match_id, names)
        # An entrant may send `ready` while its `match` message is still on the way. That match
        # answers the request, so it must not get a second one without asking again.
        for presence in ready_in_match:
            if presence.match_id:
                presence.waiting_since = None

    def _send_unsent_matches(self) -> None:
        """Call entrants to matches that were stored although their commit reported an error."""
        for match_id, seats in self._matches.seats.items():
            for seat in seats:
                if (presence := self._present.get(seat.name)) and presence.match_id is None:
                    presence.send_match(seat.name, match_id, seats)

    async def _make_matches(self) -> None:
        most, lobbies = self._ladder.config.max_matches, self._matches.lobby_seconds()
        # A lobby costs next to nothing, and no-shows would fill the ladder with theirs.
        under_way = [
            seats
            for match_id, seats in self._matches.seats.items()
            if lobbies.get(match_id, 0) < _PROMPT_START_SECONDS or not any(self._unproven(seats))
        ]
        if len(under_way) >= most:
            return
        has_started = {
            seat.name: match_id not in lobbies
            for match_id, seats in self._matches.seats.items()
            for seat in seats
        }
        online = {name: self._candidate(name, has_started) for name in self.online()}
        entrants_online = (name for name in online if not online[name].is_house)
        has_proven = not all(self._matchmaker.is_unproven(n, online[n]) for n in entrants_online)
        share = max(1, most // 2) if has_proven else most
        taken = sum(all(self._unproven(seats)) for seats in under_way)
        chosen = self._matchmaker.next_matches(online, self._clock(), max(0, share - taken))
        for seating in islice(chosen, most - len(under_way)):
            entrants = [self._entrants[name] for name in seating]
            present = {name: self._present[name] for name in seating if name in self._present}
            others = [
                entrant for entrant in entrants if not (entrant.bot or entrant.name in present)
            ]
            # Since they were chosen, an entrant may have left, or hand-ins filled their last slot.
            if not all(self._can_start_hand_in(entrant.name) for entrant in others):
                continue
            await self._matches.create(self._ladder.match_settings(), entrants, present)
            self._matchmaker.note_match(seating, self._clock())

    def _can_start_hand_in(self, name: str) -> bool:
        return bool(self._plays_hand_in(name) and self._hosting and self._hosting.has_room())

    def _candidate(self, name: str, has_started: Mapping[str, bool]) -> Candidate:
        """`has_started` has everyone who is in a match."""
        entrant = self._entrants[name]
        since = self._present[name].waiting_since if name in self._present else 0.0
        if self._plays_hand_in(name):
            since = self._free_since[name] if self._can_start_hand_in(name) else None
        since, is_expected = None if name in has_started else since, has_started.get(name, False)
        is_house = bool(entrant.bot)
        is_settled = not is_house and entrant.matches - entrant.earlier_matches >= SETTLED_MATCHES
        return Candidate(entrant.skill, entrant.matches, is_house, since, is_expected, is_settled)

    def _unproven(self, seats: list[Registration]) -> list[bool]:
        names = [seat.name for seat in seats if seat.name in self._entrants]
        return [self._matchmaker.is_unproven(name, self._candidate(name, {})) for name in names]

    def _holds_token(self, name: str, presence: Presence) -> bool:
        entrant = self._entrants.get(name)
        return entrant is not None and token_matches(presence.token, entrant.token_hash)
