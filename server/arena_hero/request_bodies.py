"""Reading a command. Arena Hero checks its shape first, then its tick, then its actions."""

import re
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from starlette.requests import Request

from fogline.engine.geometry.grid import INT64_MAX, INT64_MIN
from fogline.engine.model.plan_validation import PLAN_KEYS, is_id, read_sent_actions
from fogline.engine.strict_json import find_repeated_key
from fogline.engine.text import quote
from fogline.protocol.client_messages import PlanMessage
from fogline.protocol.codec import read_json_message
from fogline.server.api.json_io import read_bytes
from fogline.server.arena_hero.errors import ArenaHeroError
from fogline.server.errors import ApiError

_KEY = re.compile(r"[\x21-\x7e]{8,128}")
_Int64 = Annotated[int, Meta(ge=INT64_MIN, le=INT64_MAX)]


class _Action(Struct, forbid_unknown_fields=True):
    type: str | None = None
    direction: str | None = None
    unit_type: str | None = None
    target_id: str | None = None
    expected_cell: tuple[_Int64, _Int64] | None = None

    def __post_init__(self) -> None:
        if self.target_id is not None:
            _require_id(self.target_id)


class _Body(Struct, forbid_unknown_fields=True):
    tick: _Int64 | None = None
    unit_actions: dict[str, _Action] | None = None
    core_action: _Action | None = None

    def __post_init__(self) -> None:
        for unit_id in self.unit_actions or ():
            _require_id(unit_id)


def _require_id(text: str) -> None:
    if not is_id(text):
        raise ValueError(f"{quote(text)} is not a lower-case UUID")


async def read_command(request: Request, most_bytes: int) -> tuple[str, bytes]:
    """The idempotency key and the body."""
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if media_type.strip().lower() != "application/json":
        raise ArenaHeroError("UNSUPPORTED_MEDIA_TYPE")
    if not _KEY.fullmatch(key := request.headers.get("idempotency-key", "")):
        raise ArenaHeroError("IDEMPOTENCY_KEY_INVALID")
    try:
        return key, await read_bytes(request, most_bytes)
    except ApiError as failure:
        error = "REQUEST_BODY_TOO_LARGE" if failure.code == "TOO_LARGE" else "INVALID_JSON"
        raise ArenaHeroError(error, message=failure.message) from None


def parse_command(body: bytes) -> PlanMessage:
    """The body as a `plan` of Fogline's own protocol. A missing tick counts as 0."""
    try:
        document = read_json_message(body)
        if repeated := find_repeated_key(document):
            raise ValueError(repeated)
        tick = msgspec.convert(document, _Body).tick
    except (ValueError, msgspec.ValidationError) as error:
        raise ArenaHeroError("INVALID_JSON", message=str(error)[:300]) from None
    return PlanMessage(tick or 0, read_sent_actions(document, PLAN_KEYS | {"tick"}))
