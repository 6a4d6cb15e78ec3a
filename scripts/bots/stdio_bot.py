"""A bot in any language: a program that reads a JSON line per tick, and prints a plan for each."""

import time
from collections import deque
from typing import Any, NamedTuple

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
from fogline.scripts.bots.errors import BotError
from fogline.scripts.bots.line_process import LONGEST_LINE_BYTES, LineProcess
from fogline.scripts.common.programs import find_program, split_command

STDIO_PREFIX = "stdio:"
MOST_REJECTIONS_PER_TICK = 100
NO_DEADLINE_SECONDS = 86_400

# A line that is no plan is either a stray print, with the plan still to come, or a bad answer.
# Only waiting tells which. The wait is short once the program has given a bad answer.
_WAIT_AFTER_STRAY_SECONDS = 10.0
_WAIT_AFTER_BAD_ANSWER_SECONDS = 0.1
_SHARE_OF_TIME_TO_WAIT = 0.9  # The rest is for reporting the bad answer before the deadline.


class Answer(NamedTuple):
    """What a bot gave in one tick. With no plan and no rejection, it was late."""

    plan: dict[str, Any] | None
    rejections: list[PlanRejected]
    """One for each thing that was no plan. A plan may have followed them."""


class StdioBot:
    """Plans answer the ticks in order, so counting them keeps a late one from the next tick."""

    def __init__(self, command: str) -> None:
        self._name = STDIO_PREFIX + command
        try:
            if not (words := split_command(command)):
                raise ValueError("the command is empty")
            self._process = LineProcess([find_program(words[0]), *words[1:]])
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise BotError(f"{self._name} cannot be started: {cause}") from None
        self._has_rules = False
        self._unanswered: deque[int] = deque()
        self._patience_seconds = _WAIT_AFTER_STRAY_SECONDS
        self._prints_strays = False

    def act(self, view: View) -> Any:
        """The plan in its JSON form, with no deadline. Raises `PlanRejected` for a bad answer."""
        plan, rejections = self.answer(view, NO_DEADLINE_SECONDS)
        if plan is None and rejections:
            raise rejections[0]
        return plan or {}

    def answer(self, view: View, seconds_left: float) -> Answer:
        """Returns by the deadline. Raises `BotError` if the program has ended."""
        rejections: list[PlanRejected] = []
        deadline = time.monotonic() + seconds_left
        try:
            # What it printed before it was told of this tick cannot answer this tick.
            while time.monotonic() < deadline and (line := self._process.receive(0)):
                self._take(line, rejections)
            self._send(view, seconds_left)
            return Answer(self._wait_for_plan(view.tick, deadline, rejections), rejections)
        except EOFError as ending:
            printed = f"; {rejections[0].message}" if rejections else ""
            raise BotError(f"{self._name} {ending} (in tick {view.tick}){printed}") from None

    def close(self) -> None:
        self._process.close()

    def _send(self, view: View, seconds_left: float) -> None:
        line = {"tick": view.tick, "left_ms": int(1000 * seconds_left), "state": view.as_state()}
        if not self._has_rules:
            line["rules"], self._has_rules = rules_as_data(view.rules), True
        if self._process.send(msgspec.json.encode(line)):
            self._unanswered.append(view.tick)

    def _wait_for_plan(
        self, tick: int, deadline: float, rejections: list[PlanRejected]
    ) -> dict[str, Any] | None:
        until, follows_no_plan = deadline, False
        while (left := until - time.monotonic()) > 0 and (line := self._process.receive(left)):
            if not line.strip():
                continue
            answered, plan = self._take(line, rejections)
            if plan is None:
                share = _SHARE_OF_TIME_TO_WAIT * (deadline - time.monotonic())
                if not self._prints_strays:
                    until = time.monotonic() + min(share, self._patience_seconds)
                follows_no_plan = True
                continue
            self._prints_strays |= follows_no_plan
            if answered == tick:
                return plan
            until, follows_no_plan = deadline, False
        if follows_no_plan and not self._prints_strays and self._unanswered:
            self._unanswered.popleft()
            self._patience_seconds = _WAIT_AFTER_BAD_ANSWER_SECONDS
        return None

    def _take(
        self, line: bytes, rejections: list[PlanRejected]
    ) -> tuple[int | None, dict[str, Any] | None]:
        """The tick that a line answers, and its plan. Any other line is added to `rejections`."""
        if not line.strip():
            return None, None
        try:
            plan = _read_plan(line)
            tick = plan.pop("tick", self._unanswered[0] if self._unanswered else None)
            if tick not in self._unanswered:
                raise malformed("it answers no tick that is waiting for a plan")
        except PlanRejected as rejection:
            if len(rejections) < MOST_REJECTIONS_PER_TICK:
                text = quote(line[:200].decode(errors="replace").strip())
                rejections.append(malformed(f"the line {text} is no plan: {rejection.message}"))
            return None, None
        while self._unanswered.popleft() != tick:
            pass
        return tick, plan


def _read_plan(line: bytes) -> dict[str, Any]:
    if len(line) > LONGEST_LINE_BYTES:
        raise malformed(f"it is longer than {LONGEST_LINE_BYTES >> 10} KiB")
    try:
        plan: dict[str, Any] = read_json_message(line.rstrip())
    except UnreadableDocument as error:
        cause = str(error).removeprefix("line 1, ")
        raise malformed(f"it is not JSON ({cause}); print logs to stderr") from None
    read_sent_actions(plan, PLAN_KEYS | {"tick"})
    if "tick" in plan and not is_int64(plan["tick"]):
        raise malformed(f"tick must be an integer, not {quote(plan['tick'])}")
    return plan
