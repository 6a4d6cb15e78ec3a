"""Bots, from the arguments that name them."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fogline.scripts.bots import BUILT_IN, DEFAULT_BOT_SEED
from fogline.scripts.common.programs import find_program, split_command
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.answers import BotError
from fogline.scripts.players.file_bot import STDIO_PREFIX, bot_file
from fogline.server.match.roster import numbered

_NAMED = re.compile(r"([^\s=/\\:]+)=(.*)", re.DOTALL)
_SCRIPT = re.compile(r"\S+\.(py|[cm]?js|ts|jar|rb|pl|php|lua|sh|jl|r|go|java|dll)", re.IGNORECASE)


@dataclass(frozen=True)
class BotSpec:
    name: str
    """A valid player's name, unique in its match."""
    bot: str
    """A built-in bot's name, a Python file, `stdio:COMMAND`, or a command."""
    folder: Path | None = None
    """If set, the bot runs in a fresh copy of this folder, and `bot` is relative to it."""
    label: str = ""
    """What the user called it, in any script."""
    seed: str = DEFAULT_BOT_SEED
    """A built-in bot's own."""

    @property
    def shown(self) -> str:
        return shown_name(self.name, self.label)

    @property
    def is_built_in(self) -> bool:
        return self.bot in BUILT_IN

    @property
    def is_stdio(self) -> bool:
        return self.bot.startswith(STDIO_PREFIX)

    @property
    def is_file(self) -> bool:
        return self.bot.lower().endswith(".py") and Path(self.folder or "", self.bot).is_file()

    @property
    def is_command(self) -> bool:
        """Whether it connects to a server by itself. File and stdio bots talk over pipes."""
        return not (self.is_built_in or self.is_stdio or self.is_file)

    def command(self, url: str = "", token: str = "") -> list[str]:
        """No shell is involved, so nothing in the address or the token is expanded."""
        if self.is_stdio:
            return split_command(self.bot.removeprefix(STDIO_PREFIX))
        if self.is_file:
            return [sys.executable, "-P", "-m", "fogline.scripts.players.python_host", self.bot]
        return [w.replace("{url}", url).replace("{token}", token) for w in split_command(self.bot)]


def shown_name(name: str, label: str) -> str:
    """A bot's label, with the name that it plays under where that differs."""
    return name if label in ("", name) else f"{label} ({name})"


def seated(specs: Sequence[BotSpec], scenario_players: Sequence[str]) -> dict[str, BotSpec]:
    """The bots by player name. In a scenario they take its players' seats and names, in order."""
    seats = dict(zip(scenario_players, specs, strict=False))
    for spec in specs[len(seats) :]:
        seats[numbered(spec.name, seats)] = spec
    return seats


def parse_bot_specs(bots: Sequence[str], copies: Sequence[str] = ()) -> list[BotSpec]:
    """`bots` are BOT or NAME=BOT or NAME=COMMAND, and `copies` are NAME=FOLDER."""
    specs: dict[str, BotSpec] = {}
    for argument in bots:
        named = _NAMED.fullmatch(argument)
        label, bot = named.groups() if named else (Path(argument).stem, argument)
        name = numbered(_player_name(label), specs)
        specs[name] = BotSpec(name, bot, label=label if named or label == name else argument)
    for argument in copies:
        spec, folder = _read_copy(argument, list(specs.values()))
        specs[spec.name] = replace(spec, folder=folder)
    for argument, spec in zip(bots, specs.values(), strict=True):
        _check(spec, is_named=argument != spec.bot)
    return list(specs.values())


def _check(spec: BotSpec, is_named: bool) -> None:
    bot = spec.bot
    if spec.is_built_in or spec.is_file:
        return
    if not is_named:
        if spec.is_stdio:
            raise Failure(f'a stdio bot needs a name, as in "mine={bot}"')
        bot_file(str(Path(spec.folder or "", bot)))
        raise Failure(f"{bot} is not a .py file; to run it as a command, write {spec.name}=./{bot}")
    check_command(spec)


def check_command(spec: BotSpec) -> None:
    """Refuse a command whose program or script is missing: its rival would win every match."""
    try:
        if not (words := spec.command()):
            raise ValueError("it is empty")
    except ValueError as error:
        raise BotError(f"the command of {spec.shown} cannot be read: {error}") from None
    program, folder = words[0], spec.folder or Path()
    if not find_program(program, folder):
        is_file = os.path.isfile(folder / program)  # noqa: PTH113  A long word makes Path raise.
        problem = "is not executable, or needs ./ before it" if is_file else "was not found"
        raise BotError(f"the program of {spec.shown}, {program}, {problem}")
    script = next((word for word in words[1:] if not word.startswith("-")), "")
    if _SCRIPT.fullmatch(script) and not os.path.exists(folder / script):  # noqa: PTH110
        raise BotError(f"the command of {spec.shown} names {script}, which does not exist")


def _read_copy(argument: str, specs: Sequence[BotSpec]) -> tuple[BotSpec, Path]:
    label, _, folder = argument.partition("=")
    if not (folder and Path(folder).is_dir()):
        raise Failure(f"--copy takes NAME=FOLDER, and {folder or argument} is not a folder")
    meant = [spec for spec in specs if label in (spec.label, spec.label.removesuffix(".py"))]
    if label.isascii():  # Tidying drops other letters, so different labels would look alike.
        meant += [spec for spec in specs if spec.name == _player_name(label)]
    if not meant:
        known = ", ".join(spec.shown for spec in specs)
        raise Failure(f"--copy names {label}, but the bots are {known}")
    if meant[0].folder:
        raise Failure(f"--copy names {meant[0].shown} twice; give each bot a name of its own")
    return meant[0], Path(folder)


def _player_name(name: str) -> str:
    tidied = re.sub(r"[^a-z0-9_]+", "_", name.lower()).strip("_")[:24]
    return tidied if len(tidied) >= 3 else f"bot_{tidied}".rstrip("_")
