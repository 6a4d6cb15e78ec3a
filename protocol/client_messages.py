"""Everything that a client may send, and the one place where its frames are parsed."""

import re
from collections.abc import Collection
from typing import Any, Literal

import msgspec

from fogline.engine.model.plan_validation import (
    PLAN_KEYS,
    PlanRejected,
    SentActions,
    is_int64,
    malformed,
    read_sent_actions,
)
from fogline.engine.scenarios.schema import Coordinate
from fogline.engine.text import printable, quote
from fogline.protocol.codec import VERSION, Message, unpack_from_client
from fogline.protocol.compact_plans import Row

Source = Literal["AGENT", "MANUAL"]
"""Who sends a player's plan: its bot, or a person whose actions override the bot's."""
SOURCES: tuple[Source, Source] = ("AGENT", "MANUAL")
Ref = int | str | None
"""A client's own label for a plan. It comes back in the answer."""
Region = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
"""(x0, y0, x1, y1), bounds included."""

_PLAN_MESSAGE_KEYS = PLAN_KEYS | {"type", "tick", "final", "ref"}
_LONGEST_REF = 64
_LONGEST_CAUSE = 200
_STARTS_JSON_ARRAY = re.compile(rb"\s*\[").match
_STARTS_MSGPACK_ARRAY = re.compile(rb"[\x90-\x9f\xdc\xdd]").match


class Hello(Message, tag="hello", forbid_unknown_fields=True):
    version: int
    token: str | None = None
    source: Source = "AGENT"


class PlanMessage(msgspec.Struct, frozen=True, gc=False):
    """A plan whose envelope is sound. `check_actions` judges its actions against the rules."""

    tick: int
    actions: SentActions | list[Row]
    final: bool = True
    ref: Ref = None


class _CompactPlan(msgspec.Struct, tag="plan", array_like=True, forbid_unknown_fields=True):
    """An array, so no key can be repeated. `rows` are read apart, to keep `ref` if they fail."""

    tick: int
    rows: msgspec.Raw
    ref: Ref = None
    final: bool = True


_JSON_DECODERS = msgspec.json.Decoder(_CompactPlan), msgspec.json.Decoder(list[Row])
_MSGPACK_DECODERS = msgspec.msgpack.Decoder(_CompactPlan), msgspec.msgpack.Decoder(list[Row])


class Resync(Message, tag="resync", forbid_unknown_fields=True):
    pass


class Ping(Message, tag="ping", forbid_unknown_fields=True):
    """For browsers, which cannot send the websocket's own ping."""


class Look(Message, tag="look", forbid_unknown_fields=True):
    region: Region | None = None
    player: str | None = None
    follow: str | None = None
    """A player whose place and standing every frame should tell."""
    recap: bool = False
    """Asks for the news and scores so far."""


class Seek(Message, tag="seek", forbid_unknown_fields=True):
    tick: int


class Ready(Message, tag="ready", forbid_unknown_fields=True):
    """Asks a ladder for one match."""


ClientMessage = Hello | PlanMessage | Resync | Ping | Look | Seek | Ready

_TYPES: dict[str, type[ClientMessage]] = {
    "hello": Hello,
    "plan": PlanMessage,
    "resync": Resync,
    "ping": Ping,
    "look": Look,
    "seek": Seek,
    "ready": Ready,
}


class ProtocolViolation(Exception):
    """The socket must close, with this `reason`."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class MalformedPlan(PlanRejected):
    """A plan of the wrong shape. `ref` is None if even that could not be read."""

    def __init__(self, message: str, ref: Ref) -> None:
        super().__init__("MALFORMED", message)
        self.ref = ref


def parse_hello(frame: bytes, text: bool) -> Hello:
    """Parse a socket's first frame, or raise `ProtocolViolation`."""
    try:
        data = unpack_from_client(frame, text)
        if data.get("type") != "hello":
            raise ProtocolViolation("HELLO_EXPECTED")
        # Before the other fields, which another version may have changed.
        if type(data.get("version")) is int and data["version"] != VERSION:
            raise ProtocolViolation("UNSUPPORTED_VERSION")
        return msgspec.convert(data, Hello)
    except (PlanRejected, msgspec.ValidationError):
        raise ProtocolViolation("MALFORMED") from None


def parse_client_message(frame: bytes, text: bool, allowed: Collection[type]) -> ClientMessage:
    """Parse a frame that follows the hello.

    Raises `PlanRejected` as `MALFORMED`, or `ProtocolViolation` for a type that is not `allowed`.
    """
    if (_STARTS_JSON_ARRAY if text else _STARTS_MSGPACK_ARRAY)(frame):
        return _parse_compact_plan(frame, text, allowed)
    data = unpack_from_client(frame, text)
    name = data.get("type")
    expected = _TYPES.get(name) if type(name) is str else None
    if expected is None:
        raise malformed(f"there is no message type {quote(name)}")
    if expected not in allowed:
        raise ProtocolViolation("FORBIDDEN_FRAME")
    if expected is PlanMessage:
        return _parse_plan(data)
    try:
        return msgspec.convert(data, expected)
    except msgspec.ValidationError as error:
        raise malformed(_cause(error)) from None


def _parse_compact_plan(frame: bytes, text: bool, allowed: Collection[type]) -> PlanMessage:
    envelope, rows = _JSON_DECODERS if text else _MSGPACK_DECODERS
    try:
        plan = envelope.decode(frame)
    except (ValueError, RecursionError) as error:
        shape = '["plan", tick, rows, ref, final]'
        raise MalformedPlan(f"a frame must be a map or {shape}: {_cause(error)}", None) from None
    if PlanMessage not in allowed:
        raise ProtocolViolation("FORBIDDEN_FRAME")
    _check_ref_and_tick(plan.ref, plan.tick)
    try:
        return PlanMessage(plan.tick, rows.decode(plan.rows), plan.final, plan.ref)
    except ValueError as error:
        shape = "[handle, action, cell, target]"
        raise MalformedPlan(f"each row must be {shape}: {_cause(error)}", plan.ref) from None


def _parse_plan(data: dict[str, Any]) -> PlanMessage:
    ref, final = data.get("ref"), data.get("final", True)
    _check_ref_and_tick(ref, data.get("tick"))
    if type(final) is not bool:
        raise MalformedPlan(f"final must be true or false, not {quote(final)}", ref)
    try:
        return PlanMessage(data["tick"], read_sent_actions(data, _PLAN_MESSAGE_KEYS), final, ref)
    except PlanRejected as rejection:
        raise MalformedPlan(rejection.message, ref) from None


def _check_ref_and_tick(ref: Any, tick: object) -> None:
    is_text = type(ref) is str and len(ref) <= _LONGEST_REF and ref.isprintable()
    if not (ref is None or is_text or is_int64(ref)):
        rule = f"ref must be a 64-bit integer or up to {_LONGEST_REF} printable characters"
        raise MalformedPlan(rule, ref=None)
    if not is_int64(tick):
        raise MalformedPlan(f"tick must be a 64-bit integer, not {quote(tick)}", ref)


def _cause(error: Exception) -> str:
    return printable(str(error)[:_LONGEST_CAUSE])
