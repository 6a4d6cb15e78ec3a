"""The match server, and its replays. Only the names in `__all__` are public."""

from fogline.server.app import Server, serve
from fogline.server.hosting.hosted_bots import BotLauncher
from fogline.server.limits import Limits
from fogline.server.replays.reader import Moment, Replay, ReplayError
from fogline.server.storage.database import StoreError

__all__ = [
    "BotLauncher",
    "Limits",
    "Moment",
    "Replay",
    "ReplayError",
    "Server",
    "StoreError",
    "serve",
]
