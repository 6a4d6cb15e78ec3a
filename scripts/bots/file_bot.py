"""A user's Python file as a bot."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from fogline.engine import Plan, View
from fogline.scripts.bots import BUILT_IN
from fogline.scripts.common.runtime import Failure

_MODULE_NAME = "fogline_bot"


def bot_file(bot: str) -> Path:
    """The file that a BOT argument names, if it is not a built-in bot's name."""
    if not Path(bot).is_file():
        raise Failure(f"{bot} is neither a file nor a built-in bot ({', '.join(BUILT_IN)})")
    return Path(bot)


class FileBot:
    def __init__(self, path: Path) -> None:
        self._path = path
        module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
        module.__file__ = str(path.resolve())
        # As when the file is run itself, it can import its neighbours.
        sys.path.insert(0, str(path.resolve().parent))
        with self._locating_errors("while loading"):
            exec(compile(path.read_bytes(), module.__file__, "exec"), module.__dict__)
        if not callable(act := getattr(module, "act", None)):
            raise Failure(f"{path} has no function act(view)")
        if inspect.iscoroutinefunction(act):
            raise Failure(f"{path}: act(view) must be a plain function, not an async one")
        self._act: Callable[[View], Any] = act

    def act(self, view: View) -> Plan:
        with self._locating_errors(f"in tick {view.tick}"):
            plan: Plan | None = self._act(view)
        return Plan() if plan is None else plan

    @contextmanager
    def _locating_errors(self, when: str) -> Iterator[None]:
        """Name the last line of the user's own code that an exception passed through."""
        try:
            yield
        except (Exception, SystemExit) as error:
            folder, place = self._path.resolve().parent, str(self._path)
            for frame in traceback.extract_tb(error.__traceback__)[2:]:
                file = Path(frame.filename)
                if file.is_relative_to(folder) and "site-packages" not in file.parts:
                    place = f"{self._path.parent / file.relative_to(folder)}:{frame.lineno}"
            raise Failure(f"{place}: {type(error).__name__}: {error} ({when})") from None
