"""Charges the work that clients cause to their accounts, in CPU time, and decides whose is next.

A player's work runs at once while it stays within an allowance. All other work shares a fraction
of the server's time, and the account that has had the least of it goes first.
"""

import asyncio
import heapq
import time
import types
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Coroutine, Generator
from functools import lru_cache, partial
from itertools import count
from typing import Any, TypeVar

from fogline.server.limits import Limits
from fogline.server.tokens import hash_token

Result = TypeVar("Result")

_ACCOUNTS_REMEMBERED = 20_000
_PLAYER_BURST_SECONDS = 0.05
_SHARED_BURST_SECONDS = 0.02
_LONGEST_DEBT_SECONDS = 5
_TURN_SECONDS = 0.002
_QUIET_SECONDS = 2
_SHARE_WHEN_QUIET = 0.9
"""Once no player has sent anything for `_QUIET_SECONDS`, there is no fast match to make way for."""
_LONG_READS_AT_ONCE = 4


class _Allowance:
    """A share of the clock's time. Up to `burst` seconds of work can be saved up."""

    def __init__(self, burst: float) -> None:
        self._burst = burst
        self.paid_at = float("-inf")

    def spend(self, seconds: float, share: float, now: float) -> None:
        start = max(self.paid_at, now - self._burst / share)
        self.paid_at = min(start + seconds / share, now + _LONGEST_DEBT_SECONDS)


class Scheduler:
    def __init__(
        self,
        limits: Limits,
        clock: Callable[[], float],
        cpu_clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self.clock, self.cpu_clock, self._limits = clock, cpu_clock, limits
        self.admin = Account(self, own_share=float("inf"))
        self.of_address: Callable[[str], Account] = lru_cache(_ACCOUNTS_REMEMBERED)(
            lambda _address: Account(self, own_share=0)
        )
        self._players: OrderedDict[bytes, Account] = OrderedDict()
        self._shared = _Allowance(_SHARED_BURST_SECONDS)
        self._player_heard_at = float("-inf")
        self._queue: list[tuple[float, int, Account]] = []
        """A heap of the accounts that wait, by how much shared time each has had."""
        self._queued: set[Account] = set()
        self._arrivals = count()
        self._least_used = 0.0
        self._is_serving = False

    def of_player(self, token: str) -> "Account":
        """The player's account, opened if it is new. The caller must have checked the token."""
        key = hash_token(token)
        account = self._players.pop(key, None) or Account(self, self._limits.player_cpu_share)
        self._players[key] = account
        if len(self._players) > _ACCOUNTS_REMEMBERED:
            self._players.popitem(last=False)
        return account

    def of_known_player(self, token: str | None) -> "Account | None":
        return self._players.get(hash_token(token)) if token else None

    # What accounts call.

    def has_spare_time(self, now: float) -> bool:
        return not self._queue and self._shared.paid_at <= now

    def note_player(self, now: float) -> None:
        self._player_heard_at = now

    def spend_shared(self, account: "Account", seconds: float, now: float) -> None:
        share = self._limits.public_cpu_share
        if now - self._player_heard_at > _QUIET_SECONDS:
            share = max(share, _SHARE_WHEN_QUIET)
        self._shared.spend(seconds, share, now)
        account.used = max(account.used, self._least_used) + seconds

    def enqueue(self, account: "Account") -> None:
        if account not in self._queued:
            self._queued.add(account)
            heapq.heappush(self._queue, (account.used, next(self._arrivals), account))
        if not self._is_serving:
            self._is_serving = True
            asyncio.get_running_loop().call_soon(self._serve_next)

    def _serve_next(self) -> None:
        """One turn per pass of the event loop, so that a tick never waits for more than one."""
        loop = asyncio.get_running_loop()
        if not self._queue:
            self._is_serving = False
        elif (debt := self._shared.paid_at - self.clock()) > 0:
            loop.call_later(debt, self._serve_next)
        else:
            used, _, account = heapq.heappop(self._queue)
            self._queued.remove(account)
            self._least_used = max(self._least_used, used)
            try:
                account.take_turn()
            finally:
                loop.call_soon(self._serve_next)


class Account:
    """Who pays for some work: a player, the admin, or everyone else at one address."""

    def __init__(self, scheduler: Scheduler, own_share: float) -> None:
        self._scheduler, self._own_share = scheduler, own_share
        self._own = _Allowance(_PLAYER_BURST_SECONDS)
        self._waiting: OrderedDict[Callable[[], None], None] = OrderedDict()
        self.used = 0.0
        """Its place in the queue: shared time so far, with no credit for having been idle."""
        self.long_reads: defaultdict[str, asyncio.Semaphore] = defaultdict(
            partial(asyncio.Semaphore, _LONG_READS_AT_ONCE)
        )
        """Limits on listings and on downloads under way, which hold memory between turns."""

    def may_work(self) -> bool:
        now = self._scheduler.clock()
        return self._has_own_time(now) or self._scheduler.has_spare_time(now)

    def charge(self, seconds: float) -> None:
        scheduler, now = self._scheduler, self._scheduler.clock()
        if self._has_own_time(now):
            self._own.spend(seconds, self._own_share, now)
        else:
            scheduler.spend_shared(self, seconds, now)
        if self._own_share and self is not scheduler.admin:
            scheduler.note_player(now)

    def wait(self, on_turn: Callable[[], None]) -> None:
        self._waiting[on_turn] = None
        self._scheduler.enqueue(self)

    def stop_waiting(self, on_turn: Callable[[], None]) -> None:
        self._waiting.pop(on_turn, None)

    def take_turn(self) -> None:
        try:
            if self._waiting:
                self._waiting.popitem(last=False)[0]()
        finally:
            if self._waiting:
                self._scheduler.enqueue(self)

    async def turn(self) -> None:
        """Wait until this account may work."""
        if not self.may_work():
            has_turn = asyncio.Event()
            self.wait(has_turn.set)
            try:
                await has_turn.wait()
            finally:
                self.stop_waiting(has_turn.set)

    async def run(
        self, start: Callable[[], Coroutine[Any, Any, Result]], waits: bool = True
    ) -> Result:
        """Await `start()`, charging for each step between its awaits, and waiting for turns.

        Tasks that it creates are not charged. Work that others depend on passes `waits=False`.
        """
        return await self._drive(start(), waits)

    @types.coroutine
    def _drive(self, work: Coroutine[Any, Any, Result], waits: bool) -> Generator[Any, Any, Result]:
        cpu_clock, turn_left = self._scheduler.cpu_clock, 0.0
        error: BaseException | None = None
        while True:
            if waits and turn_left <= 0 and error is None:
                try:
                    yield from self.turn().__await__()
                except BaseException as interruption:
                    error = interruption
                turn_left = _TURN_SECONDS
            began = cpu_clock()
            try:
                awaited = work.send(None) if error is None else work.throw(error)
            except StopIteration as returned:
                result: Result = returned.value
                return result
            finally:
                error, seconds = None, cpu_clock() - began
                turn_left -= seconds
                self.charge(seconds)
            try:
                yield awaited
            except BaseException as interruption:
                error = interruption

    def _has_own_time(self, now: float) -> bool:
        return self._own_share > 0 and self._own.paid_at <= now
