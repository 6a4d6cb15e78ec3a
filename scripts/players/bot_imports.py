"""Giving each file bot what a script of its own would have, even when bots share a process.

Two bots may each have a `helpers.py`, and two copies of one bot must not share its variables.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import ClassVar

# The name under which multiprocessing's workers load their parent's main script.
_MAIN_IN_WORKERS = "__mp_main__"


class BotImports:
    """A bot's own module, and those that it has imported from its folder."""

    _installed: ClassVar["BotImports | None"] = None

    def __init__(self, path: Path) -> None:
        file = path.resolve()
        self.folder = file.parent
        self._argv = [str(path)]
        self._uninstall()
        self.module = ModuleType(_module_name(file))
        self.module.__file__ = str(file)
        self._modules = {self.module.__name__: self.module}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """The modules stay importable afterwards, for the bot's threads, until another bot runs.

        Meanwhile the bot is also `__main__`, where a pickle that it saved as a script looks for
        its classes.
        """
        if BotImports._installed is not self:
            self._install()
        count = len(sys.modules)
        outer = sys.argv, sys.modules["__main__"]
        sys.argv, sys.modules["__main__"] = self._argv, self.module
        try:
            yield
        finally:
            sys.argv, sys.modules["__main__"] = outer
            if len(sys.modules) > count:
                imported = list(sys.modules)[count:]
                self._modules |= {name: sys.modules[name] for name in imported if self._owns(name)}

    @staticmethod
    def _uninstall() -> None:
        if previous := BotImports._installed:
            for name in previous._modules:
                sys.modules.pop(name, None)
            sys.modules.update(previous._displaced)
            with suppress(ValueError):
                sys.path.remove(str(previous.folder))
        BotImports._installed = None

    def _install(self) -> None:
        self._uninstall()
        BotImports._installed = self
        self._displaced: dict[str, ModuleType] = {
            name: sys.modules[name] for name in self._modules if name in sys.modules
        }
        sys.modules.update(self._modules)
        # As when the file is run itself, it can import its neighbours.
        sys.path.insert(0, str(self.folder))

    def _owns(self, name: str) -> bool:
        """Whether a module, or its top package, lies directly in the bot's folder."""
        top = getattr(sys.modules.get(name.partition(".")[0]), "__spec__", None)
        if top is None or not (top.has_location or top.submodule_search_locations):
            return False
        places = top.submodule_search_locations or [top.origin]
        return any(Path(place).parent == self.folder for place in places)


def _module_name(file: Path) -> str:
    """A name by which another process finds the bot's functions, as pickle needs."""
    name = file.stem
    is_importable = file.suffix == ".py" and "." not in name
    is_taken = (
        name in sys.modules
        or name in sys.stdlib_module_names
        or file.with_suffix("").joinpath("__init__.py").exists()
    )
    return name if is_importable and not is_taken else _MAIN_IN_WORKERS
