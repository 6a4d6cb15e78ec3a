"""The errors of the Arena Hero API: their statuses, and the fields that each has."""

from http import HTTPStatus
from typing import Any

from fogline.engine.model.plan_validation import PlanRejected

_STATUS_OF = {
    "INVALID_JSON": 400,
    "IDEMPOTENCY_KEY_INVALID": 400,
    "UNSUPPORTED_RULES": 400,
    "MATCH_REQUIRED": 400,
    "UNAUTHORIZED": 401,
    "WEBSOCKET_ORIGIN_INVALID": 403,
    "COMMAND_WINDOW_CLOSED": 409,
    "TICK_MISMATCH": 409,
    "IDEMPOTENCY_CONFLICT": 409,
    "PLAYER_NOT_READY": 409,
    "REQUEST_BODY_TOO_LARGE": 413,
    "UNSUPPORTED_MEDIA_TYPE": 415,
    "INVALID_COMMAND": 422,
    "COMMAND_CONCURRENCY_LIMIT": 429,
    "COMMAND_RATE_LIMITED": 429,
    "REALTIME_CONNECTION_LIMIT": 429,
    "INTERNAL_ERROR": 500,
    "TICK_NOT_READY": 503,
}
_SAY_NOT_ACCEPTED = {
    "COMMAND_WINDOW_CLOSED",
    "TICK_MISMATCH",
    "IDEMPOTENCY_CONFLICT",
    "INVALID_COMMAND",
    "COMMAND_RATE_LIMITED",
    "TICK_NOT_READY",
}


class ArenaHeroError(Exception):
    def __init__(self, error: str, **fields: Any) -> None:
        super().__init__(error)
        self.status = HTTPStatus(_STATUS_OF[error])
        self.body: dict[str, Any] = {"accepted": False} if error in _SAY_NOT_ACCEPTED else {}
        self.body |= {"error": error, **fields}
        self.headers = {"Retry-After": "1"} if self.status == HTTPStatus.TOO_MANY_REQUESTS else {}

    def as_rejection(self) -> PlanRejected:
        body = self.body
        return PlanRejected(body["error"], body.get("message", ""), body.get("details"))
