"""Which handler serves which websocket address."""

import re
from functools import partial

from websockets.http11 import Request

from fogline.server.hosting.registry import MatchRegistry
from fogline.server.sockets.hello import HelloHandler, PlayerHello, SpectatorHello
from fogline.server.sockets.replay_session import ReplayHello
from fogline.server.sockets.transport import Accepted

_ROUTE = re.compile(r"/matches/([^/?]+)/(play|watch|replay)/?(?:\?.*)?")
_HANDLERS: dict[str, type[HelloHandler]] = {
    "play": PlayerHello,
    "watch": SpectatorHello,
    "replay": ReplayHello,
}


def route_socket(registry: MatchRegistry, request: Request) -> Accepted | None:
    """None if the address is not one of Fogline's own sockets."""
    route = _ROUTE.fullmatch(request.path)
    return Accepted(partial(_HANDLERS[route[2]], registry, route[1])) if route else None
