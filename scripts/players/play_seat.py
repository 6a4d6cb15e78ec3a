"""The loop that plays a seat, whatever the bot, and whether or not the seat has a socket.

It has no clock. Only the match decides who is late, so an answer counts until the next view comes.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, NamedTuple, Protocol

from fogline.engine import Plan, PlanRejected, View
from fogline.scripts.players.answers import Answer
from fogline.scripts.players.processes import SeatAddress
from fogline.server.match.missed_ticks import LATE, MissedTick


class AnsweringBot(Protocol):
    async def answer(self, view: View) -> Answer:
        """It is cancelled if the tick ends first. Raises `BotError` if the bot has ended."""

    def log(self, line: str) -> None: ...


class ConnectedSeat(Protocol):
    def __aiter__(self) -> AsyncIterator[View]: ...

    async def submit(self, plan: Any) -> None: ...


class SeatAccess(NamedTuple):
    """The ways to take one seat."""

    connect: Callable[[], AbstractAsyncContextManager[ConnectedSeat]]
    address: SeatAddress | None = None
    """For a command, which connects by itself."""
    on_answer: Callable[[Answer, float], None] = lambda _answer, _seconds: None
    """Is told each answer, and how long the bot took."""


async def play_seat(bot: AnsweringBot, access: SeatAccess) -> None:
    """Until the match ends. A late or rejected plan costs the bot that tick."""

    async def play_tick(view: View) -> None:
        asked_at = time.perf_counter()
        answer = await bot.answer(view)
        access.on_answer(answer, time.perf_counter() - asked_at)
        for problem in answer.malformed:
            bot.log(f"{view.player}, tick {view.tick}: MALFORMED: {problem}")
        try:
            await seat.submit(answer.plan or Plan())
        except PlanRejected as rejection:
            bot.log(f"{view.player}, tick {view.tick}: {rejection}")
            if MissedTick.rejected(rejection).reason != LATE.reason:
                # Send an empty plan, or lockstep would wait for this player until the deadline.
                with suppress(PlanRejected):
                    await seat.submit(Plan())

    turn, late = None, ""
    try:
        async with access.connect() as seat, asyncio.TaskGroup() as turns:
            async for view in seat:
                if turn and turn.cancel():
                    bot.log(late)
                turn = turns.create_task(play_tick(view))
                late = f"{view.player}, tick {view.tick}: no plan came before the deadline"
            if turn:
                turn.cancel()
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
