"""The wire, and the Python client. Only the names in `__all__` are public."""

from fogline.engine.validation import PlanRejected
from fogline.protocol.connection import ConnectionFailed
from fogline.protocol.messages import End
from fogline.protocol.scenes import Scene
from fogline.protocol.seat import Seat, connect
from fogline.protocol.spectator import Spectator, watch

__all__ = [
    "ConnectionFailed",
    "End",
    "PlanRejected",
    "Scene",
    "Seat",
    "Spectator",
    "connect",
    "watch",
]
