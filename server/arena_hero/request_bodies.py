"""Reading a command's request. Its shape is judged before its tick, and its meaning after."""

import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from starlette.requests import Request

from fogline.engine.geometry.grid import INT64_MAX, INT64_MIN
from fogline.engine.model.plan_validation import is_id
from fogline.engine.strict_json import find_repeated_key, quote, read_json
from fogline.server.api.json_io import read_bytes
from fogline.server.arena_hero.errors import GatewayError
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
        raise GatewayError("UNSUPPORTED_MEDIA_TYPE")
    if not _KEY.fullmatch(key := request.headers.get("idempotency-key", "")):
        raise GatewayError("IDEMPOTENCY_KEY_INVALID")
    try:
        return key, await read_bytes(request, most_bytes)
    except ApiError as refusal:
        error = "REQUEST_BODY_TOO_LARGE" if refusal.code == "TOO_LARGE" else "INVALID_JSON"
        raise GatewayError(error, message=refusal.message) from None


def plan_message(body: bytes) -> dict[str, Any]:
    """The body as a `plan` of the native protocol. A missing tick counts as 0."""
    try:
        document: dict[str, Any] = read_json(body)
        if repeated := find_repeated_key(document):
            raise ValueError(repeated)
        tick = msgspec.convert(document, _Body).tick
    except (ValueError, msgspec.ValidationError) as error:
        cause = str(error)[:300].encode(errors="backslashreplace").decode()
        raise GatewayError("INVALID_JSON", message=cause) from None
    return document | {"tick": tick or 0}
