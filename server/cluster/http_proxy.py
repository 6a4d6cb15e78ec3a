"""Proxies HTTP requests to the node that owns the match: not every client follows a redirect."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus
from typing import Any

import httpx
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from fogline.server.api.json_io import FORWARDED, error_response, read_bytes, token_of
from fogline.server.cluster.node import Node
from fogline.server.errors import ApiError
from fogline.server.storage.database import StoreError

_CONNECT_SECONDS, _ANSWER_SECONDS, _SUMMARY_SECONDS = 2, 60, 2
_HOP_BY_HOP_HEADERS = frozenset(
    {"connection", "keep-alive", "transfer-encoding", "content-length", "expect", "upgrade", "date"}
)


class HttpProxy:
    def __init__(self, node: Node, advertise: str | None) -> None:
        self._node, self._advertise = node, advertise
        self._http = httpx.AsyncClient(
            timeout=httpx.Timeout(_ANSWER_SECONDS, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None, keepalive_expiry=1),
            trust_env=False,
        )
        self._waits: dict[asyncio.Timeout, str] = {}
        node.on_live_nodes.append(self._cancel_requests_to_dead_nodes)

    async def close(self) -> None:
        await self._http.aclose()

    def wrap(self, app: ASGIApp) -> ASGIApp:
        async def route(scope: Scope, receive: Receive, send: Send) -> None:
            request = Request(scope, receive)
            try:
                handler = await self._choose_handler(request, app)
            except (ApiError, StoreError) as error:
                handler = await error_response(request, error)
            await handler(scope, receive, send)

        return route

    async def summary(self, match_id: str, token: str | None) -> Any:
        """A match's summary from the other node that runs it. None if no such node answers."""
        if url := await self._node.locate(match_id):
            headers = {FORWARDED.encode(): b""}
            if token:
                headers[b"authorization"] = b"Bearer " + token.encode("latin-1")
            with suppress(httpx.HTTPError, TimeoutError, ValueError):
                async with asyncio.timeout(_SUMMARY_SECONDS):
                    answer = await self._http.get(f"{url}/api/matches/{match_id}", headers=headers)
                return answer.raise_for_status().json()
        return None

    def _cancel_requests_to_dead_nodes(self, live_urls: set[str]) -> None:
        """A frozen node still accepts connections, so its requests would hang."""
        for wait, url in self._waits.items():
            if url not in live_urls and not wait.expired():
                wait.reschedule(0)

    @asynccontextmanager
    async def _while_alive(self, url: str) -> AsyncIterator[None]:
        async with asyncio.timeout(None) as wait:
            self._waits[wait] = url
            try:
                yield
            finally:
                del self._waits[wait]

    async def _choose_handler(self, request: Request, app: ASGIApp) -> ASGIApp:
        registry, path, token = self._node.registry, request.scope["path"], token_of(request)
        is_forwarded, is_admin = FORWARDED in request.headers, registry.services.is_admin(token)
        is_new_match = request.method == "POST" and path == "/api/matches" and is_admin
        if is_new_match:
            url = None if is_forwarded else await self._node.least_loaded()
        else:
            # Pages and replays are the same on every node.
            is_live = "/api/" in path and not path.endswith("/replay")
            url = await self._node.owner_of(path, token) if is_live else None
        if url is None and registry.is_closing and path.startswith("/api/matches/"):
            raise _unavailable()
        if url is None:
            return app
        if is_forwarded:
            raise _unavailable()
        limits = registry.services.limits
        most_bytes = limits.admin_body_bytes if is_admin else limits.frame_bytes
        if path.endswith("/hand-ins") and token:
            ladder = path.split("/")[-2]
            if await registry.services.store.ladders.token_holder(ladder, token):
                most_bytes = limits.hand_in_bytes
        body = await read_bytes(request, most_bytes)
        try:
            async with self._while_alive(url):
                return await self._forward(request, body, url)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            # That node is dead, and its lease has yet to run out.
            if is_new_match:
                return _with_body(app, body)
            raise _unavailable() from None
        except (httpx.HTTPError, TimeoutError):
            raise _unavailable() from None

    async def _forward(self, request: Request, body: bytes, url: str) -> Response:
        dropped = _HOP_BY_HOP_HEADERS | {"x-forwarded-for"}
        headers = [(k, v) for k, v in request.headers.raw if k.decode("latin-1") not in dropped]
        headers += [
            (FORWARDED.encode(), (self._advertise or str(request.base_url)).encode()),
            (b"x-forwarded-for", (request.client.host if request.client else "").encode()),
        ]
        path, query = request.scope["raw_path"], request.scope["query_string"]
        # Passed on raw: as a URL, any `..` would be resolved, and lead to another route.
        target = {"target": path + b"?" + query if query else path}
        answer = await self._http.request(
            request.method, url, headers=headers, content=body, extensions=target
        )
        kept = {k: v for k, v in answer.headers.items() if k not in _HOP_BY_HOP_HEADERS}
        return Response(answer.content, answer.status_code, kept)


def _with_body(app: ASGIApp, body: bytes) -> ASGIApp:
    """`app`, for a request whose body has already been read."""

    async def again() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    return lambda scope, _receive, send: app(scope, again, send)


def _unavailable() -> ApiError:
    moving = "the match is between two nodes; try again in a few seconds"
    return ApiError(HTTPStatus.SERVICE_UNAVAILABLE, "MATCH_UNAVAILABLE", moving)
