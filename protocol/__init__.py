"""The wire, and the Python client. Only the names in `__all__` are public."""

from fogline.engine.model.plan_validation import PlanRejected
from fogline.protocol.client.connection import ConnectionFailed
from fogline.protocol.client.player import Seat, connect
from fogline.protocol.client.spectator import Spectator, watch
from fogline.protocol.diffs.spectator import Scene
from fogline.protocol.messages import End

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
