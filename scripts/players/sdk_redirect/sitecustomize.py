"""Points the Arena Hero SDK at the local server, in a bot that would use the public one.

Python runs this at start-up because its folder is on the bot's PYTHONPATH. It runs in the bot's
own interpreter, so it imports nothing from Fogline.
"""

from __future__ import annotations

import functools
import os
import runpy
import sys
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

_LOCAL_URL = os.environ.get("FOGLINE_GATEWAY_URL")


def _redirect(client: Any) -> None:
    original = client.__init__

    @functools.wraps(original)
    def local_only(self: object, *args: object, **options: object) -> None:
        # The token is valid only on the local server, so any other address is overridden.
        original(self, *args, **{**options, "base_url": _LOCAL_URL, "websocket_url": None})

    client.__init__ = local_only


class _SdkFinder(MetaPathFinder):
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != "arena_hero":
            return None
        others = (finder for finder in sys.meta_path if not isinstance(finder, _SdkFinder))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is not None:
            loader: Any = spec.loader
            load = loader.exec_module

            def load_and_redirect(sdk: ModuleType) -> None:
                load(sdk)
                for client in ("ArenaHeroClient", "AsyncArenaHeroClient"):
                    if sdk.__name__ == name and hasattr(sdk, client):
                        _redirect(getattr(sdk, client))

            loader.exec_module = load_and_redirect
        return spec


def _run_shadowed_sitecustomize() -> None:
    elsewhere = [folder for folder in sys.path if Path(folder) != Path(__file__).parent]
    hidden = PathFinder.find_spec("sitecustomize", elsewhere)
    if hidden and hidden.origin:
        runpy.run_path(hidden.origin, run_name="sitecustomize")


if _LOCAL_URL:
    sys.meta_path.insert(0, _SdkFinder())
_run_shadowed_sitecustomize()
