"""A file bot in a process of its own, as its seat sees it. `python_host` runs in there."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext

import msgspec

from fogline.engine import PlanRejected, View
from fogline.engine.model.plan_validation import read_sent_actions
from fogline.protocol.codec import pack
from fogline.protocol.diffs.objects import WORDS
from fogline.protocol.diffs.player import ViewEncoder
from fogline.protocol.server_messages import rules_as_data
from fogline.scripts.players.answers import MOST_MALFORMED_PER_TICK, Answer, BotError
from fogline.scripts.players.processes import LONGEST_LINE_BYTES, BotProcess, ProcessOptions
from fogline.scripts.players.python_host import HostLine

_LONGEST_MESSAGE = 500
_decode_line = msgspec.json.Decoder(HostLine).decode
_TERMINAL = asyncio.Lock()


def terminal_turn(options: ProcessOptions) -> AbstractAsyncContextManager[None]:
    """Bots that share the terminal run one at a time, so that only one shows a debugger."""
    return _TERMINAL if options.is_debugging else nullcontext()


class PythonBot:
    def __init__(self, process: BotProcess, options: ProcessOptions) -> None:
        self._process, self._turn, self.log = process, terminal_turn(options), process.log
        self._encoder = ViewEncoder()
        self._has_rules = False

    async def wait_until_started(self) -> None:
        self.default_params = (await self._next_line()).params

    async def answer(self, view: View) -> Answer:
        if not self._has_rules:
            rules = {"type": "rules", "rules": rules_as_data(view.rules), "words": WORDS}
            self._process.send(pack(rules))
            self._has_rules = True
        # A time and no duration, because the frame waits in the pipe while the bot is behind.
        deadline = {"deadline": time.monotonic() + view.seconds_left}
        async with self._turn:
            self._process.send(pack(self._encoder.frame(view, 0) | deadline))
            while (line := await self._next_line()).tick != view.tick:  # noqa: ASYNC110
                await asyncio.sleep(0)  # Skip late answers, and let rivals run if there are many.
        malformed = [text[:_LONGEST_MESSAGE] for text in line.malformed[:MOST_MALFORMED_PER_TICK]]
        try:
            if line.plan is not None or not malformed:
                read_sent_actions(line.plan)  # On a socket, a stray key would change the message.
        except PlanRejected as rejection:
            return Answer(view.tick, None, [rejection.message], line.notes)
        return Answer(view.tick, line.plan, malformed, line.notes)

    async def _next_line(self) -> HostLine:
        try:
            text = await self._process.output.readline()
        except ValueError:
            raise BotError(f"sent a plan of more than {LONGEST_LINE_BYTES:,} bytes") from None
        if not text.endswith(b"\n"):
            raise BotError(await self._process.why_it_ended())
        try:
            line = _decode_line(text)
        except (ValueError, RecursionError):
            raise BotError("wrote to the pipe that carries its plans") from None
        if line.crash is not None:
            raise BotError(f"crashed: {line.crash[:_LONGEST_MESSAGE]}")
        return line
