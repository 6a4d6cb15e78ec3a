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
class BotSpec:
    name: str
    bot: str
    """A built-in bot's name, a Python file, or a command."""
    folder: Path | None = None
    """If set, the bot runs in a fresh copy of this folder, and `bot` is relative to it."""

    @property
    def is_built_in(self) -> bool:
        return self.bot in BUILT_IN

    @property
    def is_file(self) -> bool:
        return self.bot.endswith(".py") and Path(self.folder or "", self.bot).is_file()

    def command(self, url: str, token: str) -> list[str]:
        """No shell is involved, so nothing in the address or the token is expanded."""
        if self.is_file:
            return [sys.executable, "-P", "-m", "fogline.scripts", "bot", "--quiet", "--", self.bot]
        return [w.replace("{url}", url).replace("{token}", token) for w in shlex.split(self.bot)]


def parse_bot_specs(bots: Sequence[str], copies: Sequence[str] = ()) -> list[BotSpec]:
    """`bots` are BOT or NAME=BOT or NAME=COMMAND, and `copies` are NAME=FOLDER."""
    folders = dict(map(_read_copy, copies))
    specs: dict[str, BotSpec] = {}
    for argument in bots:
        spec = _parse_bot(argument, folders, specs)
        specs[spec.name] = spec
    if unknown := sorted(folders.keys() - specs.keys()):
        raise Failure(f"--copy names {unknown[0]}, but the bots are {', '.join(specs)}")
    return list(specs.values())


def _parse_bot(argument: str, folders: Mapping[str, Path], taken: Mapping[str, BotSpec]) -> BotSpec:
    named = _NAMED.fullmatch(argument)
    label, bot = named.groups() if named else (Path(argument).stem, argument)
    name = numbered(_player_name(label), taken)
    spec = BotSpec(name, bot, folders.get(name))
    if spec.is_built_in or spec.is_file:
        return spec
    if not named:
        bot_file(str(Path(spec.folder or "", bot)))
        raise Failure(f"{bot} is not a .py file; to run it as a command, write {name}=./{bot}")
    try:
        if not spec.command("", ""):
            raise ValueError("it is empty")
    except ValueError as error:
        raise Failure(f"the command of {name} cannot be read: {error}") from None
    return spec


def _read_copy(argument: str) -> tuple[str, Path]:
    label, _, folder = argument.partition("=")
    if not (folder and Path(folder).is_dir()):
        raise Failure(f"--copy takes NAME=FOLDER, and {folder or argument} is not a folder")
    return _player_name(label), Path(folder)


def _player_name(name: str) -> str:
    tidied = re.sub(r"[^a-z0-9_]+", "_", name.lower()).strip("_")[:24]
    return tidied if len(tidied) >= 3 else f"bot_{tidied}".rstrip("_")
