"""The answer to `/healthz`."""

import asyncio
from http import HTTPStatus

from starlette.responses import Response

from fogline.server.api.json_io import json_response
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.storage.database import StoreError

_ANSWER_SECONDS = 2


async def health(registry: MatchRegistry) -> Response:
    store, runners = registry.services.store, registry.runners()
    waiting = [runner.id for runner in runners if runner.is_waiting_for_storage()]

    def failing(code: str, cause: str) -> Response:
        body = {"status": "failing", "error": code, "message": cause, "paused": waiting}
        return json_response(body, HTTPStatus.SERVICE_UNAVAILABLE)

    if registry.lease_failure:
        return failing("LEASE_LOST", registry.lease_failure)
    if waiting:
        return failing("STORAGE_UNAVAILABLE", store.failure or "a write has failed")
    try:
        async with asyncio.timeout(_ANSWER_SECONDS):
            if store.failure:
                await store.probe()
            warnings = await store.warnings()
    except StoreError as error:
        return failing("STORAGE_UNAVAILABLE", error.public)
    except TimeoutError:
        return failing("STORAGE_UNAVAILABLE", store.failure or "the database does not answer")
    if warnings:
        # Not a 5xx: a load balancer would take away a server whose other matches are well.
        body = {"status": "degraded", "matches": len(runners), "message": "; ".join(warnings)}
        return json_response(body, HTTPStatus.MULTI_STATUS)
    return json_response({"status": "ok", "matches": len(runners)})
