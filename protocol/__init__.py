"""The socket protocol, and the Python client. Only the names in `__all__` are public."""

from fogline.engine.model.plan_validation import PlanRejected
from fogline.protocol.client.entrant import Entrant, LadderMatch, enter
from fogline.protocol.client.player import Seat, connect
from fogline.protocol.client.reconnecting import ConnectionFailed
from fogline.protocol.client.spectator import Spectator, watch
from fogline.protocol.client_messages import Region, Source
from fogline.protocol.diffs.spectator import Scene
from fogline.protocol.ladder_messages import MatchResult
from fogline.protocol.server_messages import End

__all__ = [
    "ConnectionFailed",
    "End",
    "Entrant",
    "LadderMatch",
    "MatchResult",
    "PlanRejected",
    "Region",
    "Scene",
    "Seat",
    "Source",
    "Spectator",
    "connect",
    "enter",
    "watch",
]
