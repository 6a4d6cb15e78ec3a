"""A bot in a process of its own, in a seat on a server. The connection and its token stay here."""

import codecs
import io
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import IO, Any

import click

from fogline.engine import View
from fogline.engine.text import printable
from fogline.scripts.bots.runner import AnswerTo
from fogline.scripts.bots.stdio_bot import Answer
from fogline.scripts.common.runtime import Failure
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.piped_bot import piped_bot
from fogline.scripts.local.processes import ProcessOptions
from fogline.scripts.local.sandbox.bubblewrap import Sandbox


def hosting_options(spec: BotSpec, sandbox: Sandbox | None) -> ProcessOptions:
    """Outside a sandbox the bot is the user's own, and has the user's network."""
    return ProcessOptions(allows_network=not sandbox, sandbox=sandbox).hiding([spec])


def terminal_log(options: ProcessOptions) -> IO[bytes]:
    return _EscapedLog() if options.sandbox else sys.stderr.buffer


@asynccontextmanager
async def hosted_bot(spec: BotSpec, options: ProcessOptions) -> AsyncIterator[AnswerTo]:
    """Loads a file or stdio bot, and yields the function that asks it for a tick's plan."""

    async def answer_to(view: View, seconds: float) -> Answer:
        try:
            return Answer(*await bot.plan_to_submit(view, seconds))
        except TimeoutError:
            return Answer(None, [])
        except Failure as failure:
            raise Failure(f"{spec.bot} {failure}") from None

    async with AsyncExitStack() as stack:
        try:
            started = piped_bot(spec.name, spec, options, terminal_log(options))
            bot = await stack.enter_async_context(started)
            await bot.load(options.connect_seconds)
        except Failure as failure:
            raise Failure(f"{spec.bot} {failure}") from None
        yield answer_to


class _EscapedLog(io.BytesIO):
    """Prints a bot's log to stderr, with control codes escaped so that no terminal obeys them."""

    def __init__(self) -> None:
        super().__init__()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def write(self, chunk: Any, /) -> int:
        lines = self._decoder.decode(chunk).split("\n")
        click.echo("\n".join(map(printable, lines)), err=True, nl=False)
        return len(chunk)
