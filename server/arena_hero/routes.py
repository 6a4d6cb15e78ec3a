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

from fogline.protocol.codec import Close
from fogline.server.api.json_io import json_response, token_of
from fogline.server.arena_hero.auth import AuthorizedPlayer, Authorizer, require_known_rules
from fogline.server.arena_hero.commands import Commands
from fogline.server.arena_hero.errors import ArenaHeroError
from fogline.server.arena_hero.idempotency import CommandHistories
from fogline.server.arena_hero.leaderboard import leaderboard
from fogline.server.arena_hero.session import ArenaHeroSession
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.sockets.transport import Accepted
from fogline.server.storage.database import StoreError
from fogline.server.storage.store import StoredMatch

_SOCKET = re.compile(r"(?:/matches/([^/?]+))?/api/v1/game/ws(?:\?.*)?")
_Endpoint = Callable[[Request], Awaitable[Response]]


class ArenaHeroApi:
    def __init__(self, registry: MatchRegistry) -> None:
        self._registry, self._authorizer = registry, Authorizer(registry)
        self._histories = CommandHistories()
        self._commands = Commands(registry, self._authorizer, self._histories)

    def routes(self) -> list[Route]:
        table: list[tuple[str, str, _Endpoint]] = [
            ("POST", "/api/v1/game/commands", self._command),
            ("GET", "/api/v1/leaderboard", self._leaderboard),
        ]
        return [
            Route(prefix + path, partial(_with_error_responses, endpoint), methods=[method])
            for prefix in ("", "/matches/{id}")
            for method, path, endpoint in table
        ]

    async def handshake(self, request: http11.Request) -> Accepted | http11.Response | None:
        if (route := _SOCKET.fullmatch(request.path)) is None:
            return None
        try:
            authorization = ",".join(request.headers.get_all("Authorization"))
            player = await self._authorizer.authorize(authorization, route[1])
            _require_own_origin(request.headers)
            require_known_rules(player.stored)
            return self._accept(player)
        except ArenaHeroError as error:
            return _handshake_error(error)
        except StoreError:
            return _handshake_error(ArenaHeroError("TICK_NOT_READY"))

    def _accept(self, player: AuthorizedPlayer) -> Accepted:
        runner = player.runner
        if self._registry.is_closing:
            return Accepted(lambda connection: connection.close(Close.SHUTDOWN))
        if player.stored.result:
            return Accepted(lambda connection: connection.close(Close.FINISHED))
        if runner is None:
            raise ArenaHeroError("PLAYER_NOT_READY")
        if not runner.has_room_for(player.name):
            raise ArenaHeroError("REALTIME_CONNECTION_LIMIT")
        history = self._histories.of(runner, player.name)
        return Accepted(partial(ArenaHeroSession, runner, player.name, history), Close.SHUTDOWN)

    async def _command(self, request: Request) -> Response:
        return json_response(await self._commands.post(request), HTTPStatus.ACCEPTED)

    async def _leaderboard(self, request: Request) -> Response:
        stored = await self._match_named_by(request)
        require_known_rules(stored)
        token, table = token_of(request), stored.result.standings if stored.result else []
        if runner := self._registry.runner(stored.id):
            table = runner.standings(token)
        response = json_response(leaderboard(table))
        is_live = self._registry.services.may_watch_live(stored, token)
        caching = "no-store" if is_live else "public, max-age=15"
        response.headers.update({"Cache-Control": caching, "Vary": "Authorization"})
        return response

    async def _match_named_by(self, request: Request) -> StoredMatch:
        if match_id := request.path_params.get("id"):
            return await self._registry.stored(match_id)
        authorization = request.headers.get("authorization")
        if authorization and not self._registry.services.is_admin(token_of(request)):
            return (await self._authorizer.authorize(authorization, None)).stored
        # In a cluster only the owner has the standings, and only a named match is sent there.
        if len(runners := self._registry.runners()) == 1 and self._registry.node_id is None:
            return runners[0].stored
        how = "ask /matches/ID/api/v1/leaderboard, or send a player's token"
        raise ArenaHeroError("MATCH_REQUIRED", message=how)


async def _with_error_responses(endpoint: _Endpoint, request: Request) -> Response:
    try:
        return await endpoint(request)
    except ArenaHeroError as error:
        response = json_response(error.body, error.status)
        response.headers.update(error.headers)
        return response


def _require_own_origin(headers: Headers) -> None:
    own = [[f"{scheme}://{at}"] for at in headers.get_all("Host") for scheme in ("http", "https")]
    if headers.get_all("Origin") not in ([], *own):
        raise ArenaHeroError("WEBSOCKET_ORIGIN_INVALID")


def _handshake_error(error: ArenaHeroError) -> http11.Response:
    body = msgspec.json.encode(error.body)
    about_body = {"Content-Type": "application/json", "Content-Length": str(len(body))}
    headers = Headers(error.headers | about_body | {"Connection": "close"})
    return http11.Response(error.status.value, error.status.phrase, headers, body)
