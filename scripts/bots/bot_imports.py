"""Keeping apart the modules of file bots that share a process.

Two bots may each have a `helpers.py`, and two copies of one bot must not share its variables.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import ClassVar


class BotImports:
    """A bot's own module, and those that it has imported from its folder."""

    _installed: ClassVar["BotImports | None"] = None

    def __init__(self, folder: Path, module: ModuleType) -> None:
        self._folder = folder
        self._modules = {module.__name__: module}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """The modules stay importable afterwards, for the bot's threads, until another bot runs."""
        if BotImports._installed is not self:
            self._install()
        count = len(sys.modules)
        try:
            yield
        finally:
            if len(sys.modules) > count:
                imported = list(sys.modules)[count:]
                self._modules |= {name: sys.modules[name] for name in imported if self._owns(name)}

    def _install(self) -> None:
        if previous := BotImports._installed:
            for name in previous._modules:
                sys.modules.pop(name, None)
            with suppress(ValueError):
                sys.path.remove(str(previous._folder))
        BotImports._installed = self
        sys.modules.update(self._modules)
        # As when the file is run itself, it can import its neighbours.
        sys.path.insert(0, str(self._folder))

    def _owns(self, name: str) -> bool:
        """Whether a module, or its top package, lies directly in the bot's folder."""
        top = getattr(sys.modules.get(name.partition(".")[0]), "__spec__", None)
        if top is None or not (top.has_location or top.submodule_search_locations):
            return False
        places = top.submodule_search_locations or [top.origin]
        return any(Path(place).parent == self._folder for place in places)
