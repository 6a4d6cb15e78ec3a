"""A file or stdio bot in a process of its own, as its match sees it. `bot_host` runs in there."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import IO, Any

import msgspec

from fogline.engine import PlanRejected, View
from fogline.engine.model.plan_validation import malformed, read_sent_actions
from fogline.engine.text import printable
from fogline.protocol.codec import pack
from fogline.protocol.diffs.objects import WORDS
from fogline.protocol.diffs.player import ViewEncoder
from fogline.protocol.server_messages import rules_as_data
from fogline.scripts.bots.stdio_bot import MOST_REJECTIONS_PER_TICK
from fogline.scripts.common.runtime import Failure
from fogline.scripts.local.bot_host import Answer
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.processes import (
    LONGEST_ANSWER_BYTES,
    BotProcess,
    ProcessOptions,
    started_process,
)

_EXIT_SECONDS = 1
_LONGEST_MESSAGE = 500
_decode_answer = msgspec.json.Decoder(Answer).decode


class BotCrashed(Failure):
    def __init__(self, what: str, error: str | None) -> None:
        super().__init__(what)
        self.error = error
        """The exception that the bot raised, if that is how it ended."""


class PipedBot:
    """Its methods raise `Failure` once the bot can play no more."""

    def __init__(self, started: BotProcess) -> None:
        self._started, process = started, started.process
        assert process.stdin
        assert process.stdout
        self._process, self._frames, self._answers = process, process.stdin, process.stdout
        self._encoder = ViewEncoder()
        self._has_rules = False

    async def load(self, seconds: float) -> None:
        try:
            await asyncio.wait_for(self._next_answer(), seconds)
        except TimeoutError:
            raise Failure(f"did not connect in {seconds:g} s") from None

    async def plan_for(self, view: View, seconds: float) -> tuple[Any, list[PlanRejected]]:
        """The unchecked plan or None, and what else the bot gave. Raises `TimeoutError`."""
        if not self._has_rules:
            self._send({"type": "rules", "rules": rules_as_data(view.rules), "words": WORDS})
            self._has_rules = True
        self._send(self._encoder.frame(view, int(seconds * 1000)))
        async with asyncio.timeout(seconds):
            while (answer := await self._next_answer()).tick != view.tick:
                pass  # A late answer, to an earlier tick.
        messages = answer.malformed[:MOST_REJECTIONS_PER_TICK]
        return answer.plan, [malformed(printable(text[:_LONGEST_MESSAGE])) for text in messages]

    async def plan_to_submit(self, view: View, seconds: float) -> tuple[Any, list[PlanRejected]]:
        """As `plan_for`, for a server, which would take a stray key for part of the message."""
        plan, rejections = await self.plan_for(view, seconds)
        try:
            if plan is not None:
                read_sent_actions(plan)
        except PlanRejected as rejection:
            return None, [*rejections, rejection]
        return plan, rejections

    def log_rejection(self, view: View, rejection: PlanRejected) -> None:
        line = printable(f"{view.player}, tick {view.tick}: {rejection}")
        self._send({"type": "log", "line": line})

    async def finish(self) -> None:
        """Let the bot exit by itself, so that it can save its files."""
        self._frames.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.wait(), _EXIT_SECONDS)

    def _send(self, message: object) -> None:
        if not self._frames.is_closing():
            self._frames.write(pack(message))

    async def _next_answer(self) -> Answer:
        try:
            line = await self._answers.readline()
        except ValueError:
            raise Failure(f"sent a plan of more than {LONGEST_ANSWER_BYTES:,} bytes") from None
        if not line.endswith(b"\n"):
            await self.finish()
            raise BotCrashed(self._started.why_it_ended(), None)
        try:
            answer = _decode_answer(line)
        except (ValueError, RecursionError):
            raise Failure("wrote to the pipe that carries its plans") from None
        if answer.crash is not None:
            await self.finish()
            raise BotCrashed("exited early, with status 1", answer.crash[:_LONGEST_MESSAGE])
        return answer


@asynccontextmanager
async def piped_bot(
    name: str, spec: BotSpec, options: ProcessOptions, log: IO[bytes] | None = None
) -> AsyncIterator[PipedBot]:
    async with started_process(name, spec, options, log=log) as started:
        bot = PipedBot(started)
        try:
            yield bot
        finally:
            await bot.finish()
