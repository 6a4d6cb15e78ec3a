"""The bots of a local match, from the arguments that name them."""

import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fogline.scripts.bots import BUILT_IN
from fogline.scripts.bots.file_bot import bot_file
from fogline.scripts.common.runtime import Failure
from fogline.server.match.roster import numbered

_NAMED = re.compile(r"([\w.-]+)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Entrant:
    name: str
    bot: str
    """A built-in bot's name, a Python file, or a command."""
    folder: Path | None = None
    """It runs in a fresh copy of this, and `bot` is relative to it."""

    @property
    def is_built_in(self) -> bool:
        return self.bot in BUILT_IN

    @property
    def is_file(self) -> bool:
        return self.bot.endswith(".py") and Path(self.folder or "", self.bot).is_file()

    def command(self, url: str, token: str) -> list[str]:
        """No shell is involved, so the address and the token stay plain words."""
        if self.is_file:
            return [sys.executable, "-P", "-m", "fogline.scripts", "bot", "--quiet", "--", self.bot]
        return [w.replace("{url}", url).replace("{token}", token) for w in shlex.split(self.bot)]


def entrants_from(bots: Sequence[str], copies: Sequence[str] = ()) -> list[Entrant]:
    """`bots` are BOT or NAME=BOT or NAME=COMMAND, and `copies` are NAME=FOLDER."""
    folders = dict(map(_read_copy, copies))
    entrants: dict[str, Entrant] = {}
    for argument in bots:
        entrant = _entrant(argument, folders, entrants)
        entrants[entrant.name] = entrant
    if strangers := sorted(folders.keys() - entrants.keys()):
        raise Failure(f"--copy names {strangers[0]}, but the bots are {', '.join(entrants)}")
    return list(entrants.values())


def _entrant(argument: str, folders: Mapping[str, Path], taken: Mapping[str, Entrant]) -> Entrant:
    named = _NAMED.fullmatch(argument)
    label, bot = named.groups() if named else (Path(argument).stem, argument)
    name = numbered(_tidy(label), taken)
    entrant = Entrant(name, bot, folders.get(name))
    if entrant.is_built_in or entrant.is_file:
        return entrant
    if not named:
        bot_file(str(Path(entrant.folder or "", bot)))
        raise Failure(f"{bot} is not a .py file; to run it as a command, write {name}=./{bot}")
    try:
        if not entrant.command("", ""):
            raise ValueError("it is empty")
    except ValueError as error:
        raise Failure(f"the command of {name} cannot be read: {error}") from None
    return entrant


def _read_copy(argument: str) -> tuple[str, Path]:
    label, _, folder = argument.partition("=")
    if not (folder and Path(folder).is_dir()):
        raise Failure(f"--copy takes NAME=FOLDER, and {folder or argument} is not a folder")
    return _tidy(label), Path(folder)


def _tidy(name: str) -> str:
    tidied = re.sub(r"[^a-z0-9_]+", "_", name.lower()).strip("_")[:24]
    return tidied if len(tidied) >= 3 else f"bot_{tidied}".rstrip("_")
