"""A fresh bot of any kind, for one match of a ladder."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

from fogline.protocol import Entrant, LadderMatch
from fogline.scripts.bots import DEFAULT_BOT_SEED
from fogline.scripts.bots.file_bot import load_bot
from fogline.scripts.bots.runner import AnswerTo, answers_of, play
from fogline.scripts.common.runtime import Failure, first_of
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.hosted_bot import hosted_bot, terminal_log
from fogline.scripts.local.processes import ProcessOptions, SeatAddress, started_process

PlayMatch = Callable[[LadderMatch], Awaitable[None]]
"""Plays a seat, at most until the match is rated. Raises `Failure` if the bot drops out."""

_EXIT_SECONDS = 1


@dataclass(frozen=True)
class LadderBot:
    spec: BotSpec
    options: ProcessOptions
    seed: str = DEFAULT_BOT_SEED

    @asynccontextmanager
    async def fresh(self, entrant: Entrant) -> AsyncIterator[PlayMatch]:
        """A file or stdio bot is loaded before it has a match, so loading costs it no time."""
        if self.spec.is_built_in:
            yield partial(_play_seat, answers_of(load_bot(self.spec.bot, self.seed)))
        elif self.spec.is_command:
            yield partial(self._play_command, entrant)
        else:
            async with hosted_bot(self.spec, self.options) as answer_to:
                yield partial(_play_seat, answer_to)

    async def _play_command(self, entrant: Entrant, match: LadderMatch) -> None:
        """A command that the loss of the server has ended or stranded is started again.

        The Arena Hero SDK knows one node of a cluster, and gives up on a plan in a second.
        """
        while True:
            connections = entrant.connections
            ending = await self._run_command(entrant, match)
            await first_of(match.result(), _reconnected(entrant, since=connections))
            if match.is_over:
                break
        result = await match.result()
        if ending and result and result.forfeits.get(match.player) in ("NO_SHOW", "LEFT"):
            raise Failure(f"{self.spec.shown} {ending}")

    async def _run_command(self, entrant: Entrant, match: LadderMatch) -> str | None:
        """Returns why it ended, unless it had to be stopped."""
        spec, options = self.spec, self.options
        address = SeatAddress(entrant.server_url, match.url, match.token)
        async with started_process(spec.name, spec, options, address, terminal_log(options)) as bot:
            await first_of(bot.process.wait(), match.result(), _moved(entrant, address.server_url))
            with suppress(TimeoutError):  # It may have files to save.
                await asyncio.wait_for(bot.process.wait(), _EXIT_SECONDS)
            return None if bot.process.returncode is None else bot.why_it_ended()


async def _play_seat(answer_to: AnswerTo, match: LadderMatch) -> None:
    async def play_to_the_end() -> None:
        async with match.connect() as seat:
            await play(answer_to, seat)

    await first_of(play_to_the_end(), match.result())


async def _reconnected(entrant: Entrant, since: int) -> None:
    await entrant.until(lambda: entrant.connections > since)


async def _moved(entrant: Entrant, server_url: str) -> None:
    await entrant.until(lambda: entrant.server_url != server_url)
