"""A sandboxed bot in a seat on a server. The connection and its token stay outside the sandbox."""

import codecs
import io
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import click

from fogline.engine import View
from fogline.engine.text import printable
from fogline.scripts.bots.file_bot import bot_file
from fogline.scripts.bots.runner import AnswerTo
from fogline.scripts.bots.stdio_bot import Answer
from fogline.scripts.common.runtime import Failure
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.piped_bot import piped_bot
from fogline.scripts.local.processes import ProcessOptions
from fogline.scripts.local.sandbox.bubblewrap import Sandbox


class HostedBot:
    def __init__(self, bot: str, sandbox: Sandbox) -> None:
        self._spec = BotSpec("bot", bot)
        if self._spec.is_command:
            raise Failure(f"{bot_file(bot)} is not a .py file; for a program, write stdio:COMMAND")
        self._options = ProcessOptions(sandbox=sandbox.hiding([self._spec]))

    @asynccontextmanager
    async def started(self) -> AsyncIterator[AnswerTo]:
        """Yields the function that asks the bot for a tick's plan."""

        async def answer_to(view: View, seconds: float) -> Answer:
            try:
                return Answer(*await bot.plan_to_submit(view, seconds))
            except TimeoutError:
                return Answer(None, [])

        try:
            async with piped_bot(self._spec.name, self._spec, self._options, _TerminalLog()) as bot:
                await bot.load(self._options.connect_seconds)
                yield answer_to
        except Failure as failure:
            raise Failure(f"{self._spec.bot} {failure}") from None


class _TerminalLog(io.BytesIO):
    """Prints a bot's log to stderr, with control codes escaped so that no terminal obeys them."""

    def __init__(self) -> None:
        super().__init__()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def write(self, chunk: Any, /) -> int:
        lines = self._decoder.decode(chunk).split("\n")
        click.echo("\n".join(map(printable, lines)), err=True, nl=False)
        return len(chunk)
