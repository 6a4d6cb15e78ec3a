"""A bot in any language: a program that reads a JSON line per tick, and prints a plan for each."""

import asyncio
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any

import msgspec

from fogline.engine import View
from fogline.engine.model.plan_validation import (
    PLAN_KEYS,
    PlanRejected,
    is_int64,
    malformed,
    read_sent_actions,
)
from fogline.engine.strict_json import UnreadableDocument
from fogline.engine.text import quote
from fogline.protocol.codec import read_json_message
from fogline.protocol.server_messages import rules_as_data
from fogline.scripts.players.answers import (
    MOST_MALFORMED_PER_TICK,
    Answer,
    BotError,
)
from fogline.scripts.players.processes import BotProcess

_LONGEST_PLAN_BYTES = 256 * 1024
_NO_DEADLINE_SECONDS = 86_400
_LINES_BETWEEN_PAUSES = 50
# A line that is no plan is either a stray print, with the plan still to come, or a bad answer.
# Only waiting tells which. The wait is short once the program has given a bad answer.
_WAIT_AFTER_STRAY_SECONDS = 10.0
_WAIT_AFTER_BAD_ANSWER_SECONDS = 0.1
_SHARE_OF_TIME_TO_WAIT = 0.9  # The rest is for reporting the bad answer before the deadline.


class StdioBot:
    """Plans answer the ticks in order, so counting them keeps a late one from the next tick."""

    def __init__(self, process: BotProcess, params: Mapping[str, Any]) -> None:
        self._params = params
        self._process, self.log = process, process.log
        self._has_rules = self._prints_strays = False
        self._unanswered: deque[int] = deque()
        self._malformed: list[str] = []
        self._lines_read = count(1)
        self._patience_seconds = _WAIT_AFTER_STRAY_SECONDS

    async def wait_until_started(self) -> None:
        """A program has started once it reads, so it is sent the `{` of its first line early."""
        self._process.send(b"{")
        if not await self._process.reads_its_input():
            while True:  # It has ended. This raises `BotError` after its last line.
                await self._read_line()

    async def answer(self, view: View) -> Answer:
        # What it printed before it was told of this tick cannot answer this tick.
        with suppress(TimeoutError):
            async with asyncio.timeout(0):
                while True:
                    await self._read_line()
        seconds = min(view.seconds_left, _NO_DEADLINE_SECONDS)
        self._send(view, seconds)
        plan = await self._wait_for_plan(view.tick, seconds)
        problems, self._malformed = self._malformed, []
        notes = plan.pop("notes", None) if plan else None
        return Answer(view.tick, plan, problems, notes)

    def _send(self, view: View, seconds: float) -> None:
        if self._process.is_far_behind:
            return
        line = {
            "tick": view.tick,
            "left_ms": int(1000 * seconds),
            "state": view.as_state(),
            "player": view.player,
            "last_tick": view.last_tick,
            "map_radius": view.map_radius,
            "scores": view.scores,
            "visible": sorted(view.visible),
        }
        if self._has_rules:
            self._process.send(msgspec.json.encode(line) + b"\n")
        else:
            line |= {"rules": rules_as_data(view.rules), "params": self._params}
            first_line = msgspec.json.encode(line)
            self._process.send(first_line.removeprefix(b"{") + b"\n")
        self._has_rules = True
        self._unanswered.append(view.tick)

    async def _wait_for_plan(self, tick: int, seconds: float) -> dict[str, Any] | None:
        """None if the program gave a bad answer."""
        now = asyncio.get_running_loop().time
        deadline = now() + seconds
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as patience:
                while True:
                    answered, plan = await self._read_line()
                    if plan is not None:
                        self._prints_strays |= patience.when() is not None
                        if answered == tick:
                            return plan
                        patience.reschedule(None)
                    elif not self._prints_strays:
                        share = _SHARE_OF_TIME_TO_WAIT * (deadline - now())
                        patience.reschedule(now() + min(share, self._patience_seconds))
        if self._unanswered:
            self._unanswered.popleft()
        self._patience_seconds = _WAIT_AFTER_BAD_ANSWER_SECONDS
        return None

    async def _read_line(self) -> tuple[int | None, dict[str, Any] | None]:
        """The next line's tick and plan. One that is no plan is added to `_malformed`."""
        line = b"\n"
        while line.isspace():
            if next(self._lines_read) % _LINES_BETWEEN_PAUSES == 0:
                await asyncio.sleep(0)  # A flood of lines must not keep the match from its rivals.
            try:
                line = await self._process.output.readline()
            except ValueError:  # Past the reader's limit, which has dropped the line's start.
                line = b"." * (_LONGEST_PLAN_BYTES + 1)
        if not line:
            raise BotError("; ".join([await self._process.why_it_ended(), *self._malformed[:1]]))
        try:
            plan = _read_plan(line)
            tick = plan.pop("tick", self._unanswered[0] if self._unanswered else None)
            if tick not in self._unanswered:
                raise malformed("it answers no tick that is waiting for a plan")
        except PlanRejected as rejection:
            if len(self._malformed) < MOST_MALFORMED_PER_TICK:
                text = quote(line[:200].decode(errors="replace").strip())
                self._malformed.append(f"the line {text} is no plan: {rejection.message}")
            return None, None
        while self._unanswered.popleft() != tick:
            pass
        return tick, plan


def _read_plan(line: bytes) -> dict[str, Any]:
    too_long = malformed(f"it is longer than {_LONGEST_PLAN_BYTES >> 10} KiB")
    if len(line) > _LONGEST_PLAN_BYTES and b'"notes"' not in line:
        raise too_long
    try:
        plan: dict[str, Any] = read_json_message(line.rstrip())
    except UnreadableDocument as error:
        raise malformed(f"it is not JSON ({error}); print logs to stderr") from None
    actions = read_sent_actions(plan, PLAN_KEYS | {"tick", "notes"})
    if len(line) > _LONGEST_PLAN_BYTES and len(repr(actions)) > _LONGEST_PLAN_BYTES:
        raise too_long
    if "tick" in plan and not is_int64(plan["tick"]):
        raise malformed(f"tick must be an integer, not {quote(plan['tick'])}")
    return plan
