"""A seat without a socket."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Any, Self

from fogline.engine.model.plan_validation import PlanRejected, as_sent, read_sent_actions
from fogline.engine.views.player_view import View, with_seconds_left
from fogline.protocol.client_messages import PlanMessage
from fogline.protocol.codec import Close
from fogline.protocol.server_messages import End
from fogline.server.hosting.plan_acks import IncomingPlan, PlanOutcome
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.pacing import Slot


class PausableClock:
    """Stands still while a bot thinks on the event loop, where no rival's plan can be read."""

    def __init__(self) -> None:
        self._paused_by: set[object] = set()
        self._paused_at = self._seconds_paused = 0.0

    def __call__(self) -> float:
        return (self._paused_at if self._paused_by else time.monotonic()) - self._seconds_paused

    def pause(self, holder: object) -> None:
        if not self._paused_by:
            self._paused_at = time.monotonic()
        self._paused_by.add(holder)

    def resume(self, holder: object) -> None:
        if self._paused_by == {holder}:
            self._seconds_paused += time.monotonic() - self._paused_at
        self._paused_by.discard(holder)


class LocalSeat:
    """To the match it is a player's connection, and to a bot it is like the client's `Seat`."""

    def __init__(self, runner: MatchRunner, clock: PausableClock, name: str, is_timed: bool):
        self.slot: Slot = name, "AGENT"
        self._runner, self._clock, self._is_timed = runner, clock, is_timed
        self._views: asyncio.Queue[View | None] = asyncio.Queue()
        self._tick = 0

    # What the bot calls.

    async def __aenter__(self) -> Self:
        self._runner.connect_player(self)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._clock.resume(self)
        self._runner.disconnect_player(self)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> View:
        if (view := await self._views.get()) is None:
            raise StopAsyncIteration
        self._tick = view.tick
        return view

    async def submit(self, plan: Any) -> None:
        """Raises `PlanRejected`."""
        message, now = PlanMessage(self._tick, read_sent_actions(as_sent(plan))), self._clock()
        answered: asyncio.Future[PlanOutcome] = asyncio.get_running_loop().create_future()

        def on_outcome(outcome: PlanOutcome) -> None:
            if not answered.cancelled():
                answered.set_result(outcome)

        self._runner.submit_plan(IncomingPlan(self.slot, message, now, self, on_outcome))
        if isinstance(outcome := await answered, PlanRejected):
            self._runner.count_rejection(self.slot[0], outcome)
        if isinstance(outcome, Exception):
            raise outcome
        self._clock.resume(self)  # Not sooner, or its time bank would pay for storing the plan.

    # What the match calls.

    def pack_view(self, view: View, left_ms: int) -> Callable[[], Any]:
        send = partial(self._views.put_nowait, with_seconds_left(view, left_ms / 1000))
        if self._is_timed:
            return send
        self._clock.pause(self)
        # Sent last, so that bots in other processes think meanwhile.
        return partial(asyncio.get_running_loop().call_soon, send)

    def send_final_view(self, view: View) -> None:
        """Only a person is sent one."""

    def send_message(self, message: object) -> None:
        if isinstance(message, End):
            self.close(Close.FINISHED)

    def close(self, code: Close, reason: str = "") -> None:
        self._views.put_nowait(None)
