"""Reading HTTP requests, and answering in JSON."""

from http import HTTPStatus
from typing import Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from fogline.engine.strict_json import UnreadableDocument, find_repeated_key, read_json
from fogline.engine.whole_numbers import as_whole
from fogline.server.errors import ApiError, invalid
from fogline.server.storage.database import StoreError
from fogline.server.storage.rows import UnreadableMatch
from fogline.server.tokens import bearer_token

Body = TypeVar("Body")

FORWARDED = "fogline-forwarded"
"""Marks a request that a node has passed on, and holds the base for links in its answer."""


def json_response(body: object, status: int = HTTPStatus.OK) -> Response:
    headers = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
    return Response(msgspec.json.encode(body), status, headers, "application/json")


def raw_error_response(status: HTTPStatus, code: str, message: str) -> bytes:
    """An error response as bytes, for a connection that never reaches Starlette."""
    body = msgspec.json.encode({"error": code, "message": message})
    head = (
        f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
    )
    return head.encode() + body


def token_of(request: Request) -> str | None:
    return bearer_token(request.headers.get("authorization"))


async def read_bytes(request: Request, most_bytes: int) -> bytes:
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise _too_large(most_bytes)
    body = bytearray()
    try:
        async for part in request.stream():
            body += part
            if len(body) > most_bytes:
                raise _too_large(most_bytes)
    except ClientDisconnect:
        raise invalid("MALFORMED", "the body ended early") from None
    return bytes(body)


def _too_large(most_bytes: int) -> ApiError:
    cause = f"the body exceeds {most_bytes} bytes"
    return ApiError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "TOO_LARGE", cause)


async def read_document(request: Request, most_bytes: int) -> Any:
    """An empty body counts as `{}`."""
    try:
        return read_json(await read_bytes(request, most_bytes) or b"{}")
    except UnreadableDocument as error:
        raise invalid("MALFORMED", f"the body is not JSON: {error}") from None


async def read_body(request: Request, expected: type[Body], most_bytes: int) -> Body:
    document = await read_document(request, most_bytes)
    if repeated := find_repeated_key(document):
        raise invalid("MALFORMED", repeated)
    if isinstance(document, dict):
        document = {key: as_whole(value) for key, value in document.items()}
    try:
        return msgspec.convert(document, expected)
    except msgspec.ValidationError as error:
        raise invalid("MALFORMED", str(error)[:300]) from None


async def error_response(_request: Request, error: Exception) -> Response:
    status, code, message = 500, "INTERNAL_ERROR", "the server failed; see its log"
    if isinstance(error, ApiError):
        status, code, message = error.status, error.code, error.message
    elif isinstance(error, UnreadableMatch):
        status, code, message = 409, "MATCH_UNAVAILABLE", error.public
    elif isinstance(error, StoreError):
        status, code, message = 503, "STORAGE_UNAVAILABLE", error.public
    elif isinstance(error, HTTPException):
        status, code, message = error.status_code, HTTPStatus(error.status_code).name, error.detail
    response = json_response({"error": code, "message": message}, status)
    if status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


ERROR_HANDLERS = dict.fromkeys([ApiError, StoreError, HTTPException, Exception], error_response)
