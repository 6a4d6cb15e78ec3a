"""A user's Python file with `act(view)`, run in this process."""

import inspect
import traceback
from bdb import BdbQuit
from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from fogline.engine import Plan, View
from fogline.scripts.players.answers import BotError
from fogline.scripts.players.bot_imports import BotImports


class _NamesWithParams(UserDict[str, Any]):
    """A module's names while it loads. Its next line may already work something out of `PARAMS`."""

    def __init__(self, names: dict[str, Any], params: Mapping[str, Any]) -> None:
        self.data, self._params = names, params

    def __setitem__(self, name: str, value: Any) -> None:
        if name == "PARAMS":
            _set_params(value, self._params)
        self.data[name] = value


def _set_params(own: object, params: Mapping[str, Any]) -> None:
    if isinstance(own, dict):
        for key in params.keys() & own.keys():
            own[key] = tuple(params[key]) if isinstance(own[key], tuple) else params[key]


class FileBot:
    def __init__(
        self, path: Path, starts_in: Path | None = None, params: Mapping[str, Any] = {}
    ) -> None:
        self._path, self._starts_in = path, starts_in
        self._imports = BotImports(path)
        module = self._imports.module
        with self._running("while loading"):
            code, names = compile(path.read_bytes(), path.resolve(), "exec"), vars(module)
            exec(code, names, _NamesWithParams(names, params) if params else names)
            _set_params(names.get("PARAMS"), params)
        own = names.get("PARAMS")
        self.params = (
            {k: v for k, v in own.items() if isinstance(k, str)} if isinstance(own, dict) else {}
        )
        if not callable(act := getattr(module, "act", None)):
            raise BotError(f"{path} has no function act(view); {self._as_command()}")
        if inspect.iscoroutinefunction(act):
            raise BotError(f"{path}: act(view) must be a plain function, not an async one")
        self.function: Callable[[View], Any] = act

    def act(self, view: View) -> Plan:
        with self._running(f"in tick {view.tick}"):
            plan: Plan | None = self.function(view)
        return Plan() if plan is None else plan

    def _as_command(self) -> str:
        # Imported here, because every bot's process loads this module, and few get this far.
        from fogline.scripts.common.programs import join_command

        command = join_command([f"mine=python {self._path}"])
        return f"a program that connects by itself, as Arena Hero bots do, is given as {command}"

    @contextmanager
    def _running(self, when: str) -> Iterator[None]:
        """Run the user's code. An error names the last line of it that it passed through."""
        try:
            with (
                self._imports.in_use(),
                chdir(self._starts_in) if self._starts_in else nullcontext(),
            ):
                yield
        except (Exception, SystemExit) as error:
            folder, place = self._imports.folder, str(self._path)
            for frame in traceback.extract_tb(error.__traceback__)[2:]:
                file = Path(frame.filename)
                if file.is_relative_to(folder) and "site-packages" not in file.parts:
                    place = f"{self._path.parent / file.relative_to(folder)}:{frame.lineno}"
            cause = f"{type(error).__name__}: {error}"
            if isinstance(error, BdbQuit):
                cause = "the debugger was quit, or has no terminal"
            elif isinstance(error, ImportError) and error.name == "arena_hero":
                cause += f"; {self._as_command()}"
            raise BotError(f"{place}: {cause} ({when})") from error
