"""Starting any kind of bot. No caller needs to know which kind it has."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

from fogline.engine import View
from fogline.protocol import connect
from fogline.scripts.bots import BUILT_IN, Bot
from fogline.scripts.common.runtime import say
from fogline.scripts.players.answers import Answer, BotError
from fogline.scripts.players.play_seat import AnsweringBot, SeatAccess, play_seat
from fogline.scripts.players.processes import ProcessOptions, started_process
from fogline.scripts.players.python_bot import PythonBot, terminal_turn
from fogline.scripts.players.specs import BotSpec
from fogline.scripts.players.stdio_bot import StdioBot

PlayMatch = Callable[[SeatAccess], Coroutine[Any, Any, None]]
"""Plays one match. Raises `Failure` if the bot ends, as a command does after its match too."""


@asynccontextmanager
async def open_bot(
    name: str, spec: BotSpec, options: ProcessOptions, start_seconds: float | None = None
) -> AsyncIterator[PlayMatch]:
    """A fresh bot, which has started before it takes a seat, so that starting costs it no time.

    `name` is that of its log. Raises `Failure` if it does not start, or not in `start_seconds`.
    """
    if spec.is_built_in:
        yield partial(play_seat, _BuiltInBot(BUILT_IN[spec.bot](spec.seed)))
    elif spec.is_command:
        yield partial(_run_command, name, spec, options)
    else:
        async with piped_bot(name, spec, options, start_seconds) as bot:
            yield partial(play_seat, bot)


@asynccontextmanager
async def piped_bot(
    name: str, spec: BotSpec, options: ProcessOptions, start_seconds: float | None = None
) -> AsyncIterator[AnsweringBot]:
    """A file or stdio bot, started in a process of its own."""
    async with AsyncExitStack() as stack:
        async with terminal_turn(options):
            process = await stack.enter_async_context(started_process(name, spec, options))
            bot = StdioBot(process, spec.params) if spec.is_stdio else PythonBot(process, options)
            try:
                await asyncio.wait_for(bot.wait_until_started(), start_seconds)
            except TimeoutError:
                late = f"did not start in {start_seconds:g} s; see --connect-seconds"
                raise BotError(late) from None
        yield bot


async def play_built_in(bot: str, url: str, token: str) -> None:
    """With `bot` given, this is a server's `BotLauncher`."""
    async with open_bot(bot, BotSpec(bot, bot), ProcessOptions()) as play:
        await play(SeatAccess(partial(connect, url, token)))


async def _run_command(name: str, spec: BotSpec, options: ProcessOptions, seat: SeatAccess) -> None:
    assert seat.address
    async with started_process(name, spec, options, seat.address) as process:
        await process.wait()
        raise BotError(await process.why_it_ended())


class _BuiltInBot:
    """It is quick enough to think on the event loop."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    async def answer(self, view: View) -> Answer:
        try:
            return Answer(view.tick, self._bot.act(view))
        except Exception as error:
            raise BotError(f"crashed with {error!r}") from error

    def log(self, line: str) -> None:
        say(line, err=True)
