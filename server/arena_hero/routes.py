"""The gateway's three addresses, each also under `/matches/ID`."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from websockets import http11
from websockets.datastructures import Headers

from fogline.engine.model.standings import standings
from fogline.protocol.codec import Close
from fogline.server.api.json_io import answer
from fogline.server.arena_hero.auth import Seat, Seats, require_known_rules
from fogline.server.arena_hero.commands import Commands
from fogline.server.arena_hero.errors import GatewayError
from fogline.server.arena_hero.idempotency import ReceiptBook
from fogline.server.arena_hero.leaderboard import leaderboard
from fogline.server.arena_hero.session import Stream
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.sockets.transport import Admission
from fogline.server.storage.database import StoreError
from fogline.server.storage.store import StoredMatch

_SOCKET = re.compile(r"(?:/matches/([^/?]+))?/api/v1/game/ws(?:\?.*)?")
_Endpoint = Callable[[Request], Awaitable[Response]]


class Gateway:
    def __init__(self, hall: MatchRegistry) -> None:
        self._hall, self._seats, self._receipts = hall, Seats(hall), ReceiptBook()
        self._commands = Commands(hall, self._seats, self._receipts)

    def routes(self) -> list[Route]:
        table: list[tuple[str, str, _Endpoint]] = [
            ("POST", "/api/v1/game/commands", self._command),
            ("GET", "/api/v1/leaderboard", self._leaderboard),
        ]
        return [
            Route(prefix + path, partial(_answering_errors, endpoint), methods=[method])
            for prefix in ("", "/matches/{id}")
            for method, path, endpoint in table
        ]

    async def handshake(self, request: http11.Request) -> Admission | http11.Response | None:
        if (route := _SOCKET.fullmatch(request.path)) is None:
            return None
        try:
            authorization = ",".join(request.headers.get_all("Authorization"))
            seat = await self._seats.find(authorization, route[1])
            _require_own_origin(request.headers)
            require_known_rules(seat.stored)
            return self._admission(seat)
        except GatewayError as error:
            return _declined(error)
        except StoreError:
            return _declined(GatewayError("TICK_NOT_READY"))

    def _admission(self, seat: Seat) -> Admission:
        host, most = seat.host, self._hall.services.limits.player_connections
        if self._hall.is_closing:
            return Admission(lambda link: link.close(Close.SHUTDOWN))
        if seat.stored.result:
            return Admission(lambda link: link.close(Close.FINISHED))
        if host is None:
            raise GatewayError("PLAYER_NOT_READY")
        if len(host.table.followers.get(seat.name, ())) >= most:
            host.services.metrics.evictions.labels("TOO_MANY_CONNECTIONS").inc()
            raise GatewayError("REALTIME_CONNECTION_LIMIT")
        receipts = self._receipts.of(host, seat.name)
        return Admission(partial(Stream, host, seat.name, receipts), silence_code=Close.SHUTDOWN)

    async def _command(self, request: Request) -> Response:
        return answer(await self._commands.post(request), HTTPStatus.ACCEPTED)

    async def _leaderboard(self, request: Request) -> Response:
        stored = await self._match_named_by(request)
        require_known_rules(stored)
        host = self._hall.hosts.get(stored.id)
        table = stored.result.standings if stored.result else []
        if host and host.match.world:
            table = standings(host.match.world)
        response = answer(leaderboard(table))
        response.headers.update({"Cache-Control": "public, max-age=15", "Vary": "Authorization"})
        return response

    async def _match_named_by(self, request: Request) -> StoredMatch:
        if match_id := request.path_params.get("id"):
            return await self._hall.stored(match_id)
        if authorization := request.headers.get("authorization"):
            return (await self._seats.find(authorization, None)).stored
        # In a cluster only the owner has the standings, and only a named match is sent there.
        if len(self._hall.hosts) == 1 and self._hall.node_id is None:
            return next(iter(self._hall.hosts.values())).stored
        how = "ask /matches/ID/api/v1/leaderboard, or send a player's token"
        raise GatewayError("MATCH_REQUIRED", message=how)


async def _answering_errors(endpoint: _Endpoint, request: Request) -> Response:
    try:
        return await endpoint(request)
    except GatewayError as error:
        response = answer(error.body, error.status)
        response.headers.update(error.headers)
        return response


def _require_own_origin(headers: Headers) -> None:
    own = [[f"{scheme}://{at}"] for at in headers.get_all("Host") for scheme in ("http", "https")]
    if headers.get_all("Origin") not in ([], *own):
        raise GatewayError("WEBSOCKET_ORIGIN_INVALID")


def _declined(error: GatewayError) -> http11.Response:
    body = msgspec.json.encode(error.body)
    about_body = {"Content-Type": "application/json", "Content-Length": str(len(body))}
    headers = Headers(error.headers | about_body | {"Connection": "close"})
    return http11.Response(error.status.value, error.status.phrase, headers, body)
