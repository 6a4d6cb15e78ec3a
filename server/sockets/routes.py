"""Which handler serves which websocket address."""

import re
from collections.abc import Callable
from functools import partial

from websockets.http11 import Request

from fogline.server.connection import ClientConnection
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.ladder.scheduler import LadderScheduler
from fogline.server.sockets.hello import HelloHandler, PlayerHello, SpectatorHello
from fogline.server.sockets.ladder_session import LadderHello
from fogline.server.sockets.replay_places import ReplayPlaces
from fogline.server.sockets.replay_session import ReplayHello
from fogline.server.sockets.transport import Accepted

_ROUTE = re.compile(r"/(matches|ladders)/([^/?]+)/(\w+)/?(?:\?.*)?")


class SocketRoutes:
    def __init__(self, registry: MatchRegistry, ladders: LadderScheduler) -> None:
        places = ReplayPlaces(registry.services.limits.replay_connections)
        self._handlers: dict[str, Callable[[str, ClientConnection], HelloHandler]] = {
            "matches/play": partial(PlayerHello, registry),
            "matches/watch": partial(SpectatorHello, registry),
            "matches/replay": partial(ReplayHello, places, registry),
            "ladders/play": partial(LadderHello, ladders, registry),
        }

    def route(self, request: Request) -> Accepted | None:
        """None if the address is not one of Fogline's own sockets."""
        if (route := _ROUTE.fullmatch(request.path)) is None:
            return None
        kind, name, role = route.groups()
        handler = self._handlers.get(f"{kind}/{role}")
        return Accepted(partial(handler, name), expects_player=role == "play") if handler else None
