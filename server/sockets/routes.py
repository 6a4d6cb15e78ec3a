"""Which handler serves which websocket address."""

import re
from collections.abc import Callable
from functools import partial

from websockets.http11 import Request

from fogline.server.connection import ClientConnection
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.sockets.hello import HelloHandler, PlayerHello, SpectatorHello
from fogline.server.sockets.replay_places import ReplayPlaces
from fogline.server.sockets.replay_session import ReplayHello
from fogline.server.sockets.transport import Accepted

_ROUTE = re.compile(r"/matches/([^/?]+)/(play|watch|replay)/?(?:\?.*)?")


class SocketRoutes:
    def __init__(self, registry: MatchRegistry) -> None:
        places = ReplayPlaces(registry.services.limits.replay_connections)
        self._handlers: dict[str, Callable[[str, ClientConnection], HelloHandler]] = {
            "play": partial(PlayerHello, registry),
            "watch": partial(SpectatorHello, registry),
            "replay": partial(ReplayHello, places, registry),
        }

    def route(self, request: Request) -> Accepted | None:
        """None if the address is not one of Fogline's own sockets."""
        if (route := _ROUTE.fullmatch(request.path)) is None:
            return None
        match_id, role = route.groups()
        return Accepted(partial(self._handlers[role], match_id), expects_player=role == "play")
