"""The client that plays."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import msgspec
from msgspec.structs import replace

from fogline.engine.model.explored import Explored, explored_since
from fogline.engine.model.plan_validation import PlanRejected as PlanRejected
from fogline.engine.model.plan_validation import malformed, plan_data
from fogline.engine.model.plans import Plan
from fogline.engine.views.player_view import View, with_seconds_left
from fogline.protocol.client.match_client import MatchClient
from fogline.protocol.client.reconnecting import split_links
from fogline.protocol.client_messages import Hello, Source
from fogline.protocol.codec import VERSION, pack
from fogline.protocol.compact_plans import RowEncoder
from fogline.protocol.diffs.player import ViewDecoder
from fogline.protocol.diffs.skipping import after_skipping


class Seat(MatchClient[View]):
    """One player's place in a match. Iterating yields a `View` per tick, until the match ends.

    A reader that fell behind gets the newest tick, with the events of the ticks that it skipped
    (the latest 10,000), and the cells explored in them. Ticks repeat only if the server is
    restored from a backup.
    """

    def __init__(self, addresses: Sequence[str], hello: Hello, reconnect_seconds: float) -> None:
        super().__init__(addresses, hello, reconnect_seconds)
        self._received_tick = self._yielded_tick = 0
        self._handles_tick: int | None = None
        """The tick of this socket's newest frame. Its handles are good for no other."""
        self._received_explored: Explored = {}
        self._refs = count(1)
        self._unanswered: dict[int, tuple[dict[str, Any], asyncio.Future[None]]] = {}
        self._stored_plan: dict[str, Any] | None = None

    async def __anext__(self) -> View:
        view = await super().__anext__()
        self._yielded_tick = view.tick
        return with_seconds_left(view, self.seconds_left)

    async def submit(self, plan: Plan | Mapping[str, Any], *, final: bool = True) -> None:
        """Send a plan for the tick last yielded, and return once the server has stored it.

        Raises `PlanRejected`. In lockstep, `final=False` keeps the tick open for a replacement.
        """
        ref = next(self._refs)
        message = {"type": "plan", "tick": self._yielded_tick, "final": final}
        fields = _as_fields(plan)
        message |= fields | {"ref": ref}
        if self._reader.done():
            raise self._why_no_answer()
        answer = asyncio.get_running_loop().create_future()
        self._unanswered[ref] = message, answer  # In full, as a new socket has other handles.
        rows = self._compact_rows(fields)
        compact = "plan", self._yielded_tick, rows, ref, final
        self._stored_plan = None
        try:
            await self._send(message if rows is None else compact)
            await answer
            self._stored_plan = message
        finally:
            del self._unanswered[ref]

    def _compact_rows(self, fields: dict[str, Any]) -> Sequence[object] | None:
        plan = _as_exact_plan(fields) if self._handles_tick == self._yielded_tick else None
        return self._row_encoder.rows(plan, self._decoder.pieces_by_handle) if plan else None

    def _handle_frame(self, frame: dict[str, Any]) -> None:
        if frame["type"] == "snapshot":
            self._decoder = ViewDecoder(self._rules, self._welcome.words)
            self._row_encoder = RowEncoder(self._welcome.actions)
        view = self._decoder.view(frame)
        self._handles_tick = view.tick
        if view.tick == self._received_tick:
            return
        if view.tick < self._received_tick:
            self._newest = None  # A restore has undone that tick and its events.
        elif 0 < self._received_tick < view.tick - 1:
            missed = explored_since(self._received_explored, view.explored)
            view = replace(view, newly_explored=tuple(sorted(missed)))
        self._received_tick, self._received_explored = view.tick, view.explored
        self._newest = after_skipping(self._newest, view) if self._newest else view

    def _handle_answer(self, message: dict[str, Any]) -> None:
        # A plan whose ref could not be read is rejected at once, so it is the one sent last.
        lacks_ref = "ref" not in message and message["error"] == "MALFORMED"
        ref = max(self._unanswered, default=0) if lacks_ref else message.get("ref", 0)
        rejection = None
        if message["type"] == "rejected":
            rejection = PlanRejected(message["error"], message["message"], message["details"])
        self._answer(ref, rejection)

    async def _resume(self) -> None:
        self._handles_tick = None
        if self._unanswered:
            *older, newest = self._unanswered
            for ref in older:
                self._answer(ref, PlanRejected("REPLACED", "a newer plan was sent in its place"))
            await self._send(self._unanswered[newest][0])
        elif self._stored_plan and self._stored_plan["tick"] == self._received_tick:
            await self._send(self._stored_plan)  # A backup from this very tick may lack it.

    def _on_stopped(self) -> None:
        super()._on_stopped()
        for ref in self._unanswered:
            self._answer(ref, self._why_no_answer())

    def _why_no_answer(self) -> BaseException:
        failure = None if self._reader.cancelled() else self._reader.exception()
        return failure or PlanRejected("COMMAND_WINDOW_CLOSED", "the match has ended, or was left")

    def _answer(self, ref: int, failure: BaseException | None) -> None:
        _, answer = self._unanswered.get(ref, (None, None))
        if answer is None or answer.done():
            return
        if failure:
            answer.set_exception(failure)
        else:
            answer.set_result(None)


def _as_fields(plan: Plan | Mapping[str, Any]) -> dict[str, Any]:
    fields = plan_data(plan)
    try:
        pack(fields)
    except OverflowError as error:
        raise malformed(f"the plan cannot be encoded: {error}") from None
    return {key: value for key, value in fields.items() if value is not None}


def _as_exact_plan(fields: dict[str, Any]) -> Plan | None:
    """None if a `Plan` would lose anything, such as a stray key that the server must refuse."""
    try:
        plan = msgspec.convert(fields, Plan)
    except msgspec.ValidationError:
        return None
    no_units: dict[str, Any] = {"unit_actions": {}}
    return plan if no_units | plan.as_data() == no_units | fields else None


def connect(
    url: str | Sequence[str],
    token: str | None = None,
    *,
    source: Source = "AGENT",
    reconnect_seconds: float = 300,
) -> Seat:
    """Take a seat: `async with connect(url, token) as seat`.

    `url` may be a list, or several joined by commas: the nodes of a cluster, tried in turn.
    A lost connection is retried for `reconnect_seconds`. Raises `ConnectionFailed` after that,
    and at once if the first attempt fails or the server refuses the token.
    """
    addresses, linked_token = split_links(url)
    return Seat(addresses, Hello(VERSION, token or linked_token, source), reconnect_seconds)
