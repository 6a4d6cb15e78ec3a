"""The HTTP API of hand-ins. Only an entrant and the admin reach its code and its logs."""

import asyncio
import time
from collections import defaultdict
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fogline.engine.text import printable
from fogline.server.api.callers import Callers
from fogline.server.api.json_io import json_response, read_bytes, token_of
from fogline.server.api.ladder_requests import find_entrant, find_ladder, require_not_closed
from fogline.server.errors import ApiError, conflict, not_found, unauthorized
from fogline.server.ladder.scheduler import LadderScheduler
from fogline.server.limits import TokenBucket
from fogline.server.services import Services
from fogline.server.storage.ladder_rows import Ladder

_LONGEST_FILE_NAME = 100
_HOUR_SECONDS = 3600


class HandInApi:
    def __init__(self, services: Services, live: LadderScheduler, callers: Callers) -> None:
        self._services, self._live, self._callers = services, live, callers
        self._ladders, self._hand_ins = services.store.ladders, services.store.hand_ins
        rate = services.limits.hand_ins_per_hour / _HOUR_SECONDS
        self._rates = defaultdict[object, TokenBucket](lambda: TokenBucket(rate, _HOUR_SECONDS))
        self._storing = asyncio.Lock()
        """One at a time, since each is numbered, and reading a zip's index takes memory."""

    def routes(self) -> list[Route]:
        path = "/api/ladders/{ladder}/hand-ins"
        return self._callers.routes(
            [
                ("POST", path, self._hand_in),
                ("GET", path, self._list),
                ("GET", f"{path}/{{number}}/code", self._code),
            ]
        )

    async def _hand_in(self, request: Request) -> Response:
        ladder, name = await self._author(request)
        require_not_closed(ladder)
        if not (ladder.config.hosted and (hosting := self._live.hosting)):
            raise conflict(
                "NOT_HOSTED", "this ladder takes no hand-ins; connect with `fogline bot`"
            )
        limits = self._services.limits
        if not self._rates[ladder.name, name].take(self._services.clock()):
            cause = f"an entrant may hand in {limits.hand_ins_per_hour:g} times an hour; try later"
            raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, "RATE_LIMITED", cause)
        content, now_ms = await read_bytes(request, limits.hand_in_bytes), time.time_ns() // 10**6
        if now_ms > _deadline_ms(ladder):
            when = time.strftime("%Y-%m-%d at %H:%M UTC", time.gmtime(_deadline_ms(ladder) // 1000))
            raise conflict("DEADLINE_PASSED", f"hand-ins closed on {when}")
        file_name = printable(request.query_params.get("name", "bot.zip"))[-_LONGEST_FILE_NAME:]
        async with self._storing:
            try:
                source = await asyncio.to_thread(hosting.runner.as_zip, file_name, content)
            except ValueError as error:
                status = HTTPStatus.UNPROCESSABLE_ENTITY
                raise ApiError(status, "INVALID_HAND_IN", f"{file_name} {error}") from None
            stored = await self._hand_ins.add(ladder.name, name, file_name, source, now_ms)
        await self._live.refresh(ladder.name)
        return json_response(stored, HTTPStatus.ACCEPTED)

    async def _list(self, request: Request) -> Response:
        ladder, name = await self._author(request)
        hand_ins = await self._hand_ins.listed(ladder.name, name)
        forfeits = await self._hand_ins.forfeits(ladder.name, name)
        return json_response({"name": name, "hand_ins": hand_ins, "forfeits": forfeits})

    async def _code(self, request: Request) -> Response:
        ladder, name = await self._author(request)
        asked, number = request.path_params["number"], 0
        if asked.isdecimal() and len(asked) < 10:
            number = int(asked)
        elif asked == "final" and (
            last := await self._hand_ins.last_before(ladder.name, name, _deadline_ms(ladder))
        ):
            if last.status == "checking":
                raise conflict("STILL_CHECKING", f"{name}'s last hand-in has yet to be checked")
            number = last.number
        if not (source := await self._hand_ins.source(ladder.name, name, number)):
            raise not_found("UNKNOWN_HAND_IN", f"{name} has no such hand-in")
        return Response(source, headers={"Cache-Control": "no-store"}, media_type="application/zip")

    async def _author(self, request: Request) -> tuple[Ladder, str]:
        """The token's holder, or for the admin the `entrant` of the query."""
        ladder, named = (
            await find_ladder(self._ladders, request),
            request.query_params.get("entrant"),
        )
        if named is not None and self._callers.is_admin(request):
            return ladder, (await find_entrant(self._ladders, ladder, named)).name
        holder = await self._ladders.token_holder(ladder.name, token_of(request) or "")
        if not holder or named not in (None, holder.name):
            raise unauthorized("that entrant's current token, or the admin's with `?entrant=`")
        return ladder, holder.name


def _deadline_ms(ladder: Ladder) -> int:
    until = ladder.config.hand_in_until
    return int(1000 * until.timestamp()) if until else 2**63 - 1
