"""A port on loopback for one match's players: no pages, no HTTP API and no spectators."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from starlette.applications import Starlette
from websockets.http11 import Request, Response

from fogline.server.api.json_io import ERROR_HANDLERS
from fogline.server.arena_hero.routes import ArenaHeroApi
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.listener.port import bind, listen
from fogline.server.sockets.hello import PlayerHello
from fogline.server.sockets.transport import Accepted


@asynccontextmanager
async def gateway(registry: MatchRegistry, match_id: str) -> AsyncIterator[str]:
    """Serves the match's play socket and the Arena Hero API, and yields their base address."""
    arena_hero = ArenaHeroApi(registry)
    app = Starlette(routes=arena_hero.routes(), exception_handlers=ERROR_HANDLERS)

    async def handshake(request: Request) -> Accepted | Response | None:
        if request.path == f"/matches/{match_id}/play":
            return Accepted(partial(PlayerHello, registry, match_id), expects_player=True)
        return await arena_hero.handshake(request)

    with bind("127.0.0.1", 0) as listening:
        async with listen(listening, registry.services, app, handshake, None):
            yield f"http://127.0.0.1:{listening.getsockname()[1]}"
