"""The match server, and its replays. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from fogline.server.limits import Limits
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.replays.reader import Moment, Replay, ReplayError
from fogline.server.replays.writer import save_replay
from fogline.server.storage.database import StoreError

__all__ = [
    "BotLauncher",
    "Limits",
    "MissedTick",
    "Moment",
    "Replay",
    "ReplayError",
    "Server",
    "StoreError",
    "save_replay",
    "serve",
]

# These load on first use, so that a program which only reads replays loads no web server.
_MODULE_OF = {"BotLauncher": "hosting.hosted_bots", "Server": "app", "serve": "app"}

if TYPE_CHECKING:
    from fogline.server.app import Server, serve
    from fogline.server.hosting.hosted_bots import BotLauncher
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULE_OF]
