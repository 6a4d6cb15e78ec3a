"""Bots, from the arguments that name them."""

# An argument may be a long command, for which the methods of `Path` would raise.
# ruff: noqa: PTH100, PTH110, PTH112, PTH113, PTH120

import json
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from fogline.scripts.bots import BUILT_IN, DEFAULT_BOT_SEED
from fogline.scripts.common.programs import find_program, join_command, split_command
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.answers import BotError
from fogline.server.match.roster import is_player_name, numbered

STDIO_PREFIX = "stdio:"
_NAMED = re.compile(r"([^\s=/\\:]+)=(.*)", re.DOTALL)
_SCRIPT = re.compile(r"\S+\.(py|[cm]?js|ts|jar|rb|pl|php|lua|sh|jl|r|go|java|dll)", re.IGNORECASE)


@dataclass(frozen=True)
class BotSpec:
    name: str
    """A valid player's name, unique in its match."""
    bot: str
    """A built-in bot's name, a Python file, `stdio:COMMAND`, a command, or a hand-in's path."""
    folder: Path | None = None
    """If set, the bot runs in a fresh copy of this folder, and `bot` is relative to it."""
    label: str = ""
    """What the user called it, in any script."""
    seed: str = DEFAULT_BOT_SEED
    """A built-in bot's own."""
    is_hand_in: bool = False
    """A folder or a zip, which plays only once its snapshot is unpacked."""
    params: Mapping[str, Any] = field(default_factory=dict)
    """As the user typed them, until `with_typed_params`."""
    wanted_name: str = ""
    """`name`, before it was numbered to make it unique."""
    snapshot_key: str | None = None
    """If set, it plays from the snapshot that its executor has under this key."""
    linked: tuple[Path, ...] | None = None
    """If `folder` is a snapshot's: what its links lead to outside it."""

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
        return not (self.is_built_in or self.is_stdio or self.is_file or self.is_hand_in)

    @property
    def words(self) -> list[str]:
        """Of a command, or of a stdio bot's."""
        return split_command(self.bot.removeprefix(STDIO_PREFIX))

    def with_words(self, words: Iterable[str]) -> Self:
        return replace(self, bot=STDIO_PREFIX * self.is_stdio + shlex.join(words))

    def command(self, url: str = "", token: str = "") -> list[str]:
        """No shell is involved, so nothing in the address or the token is expanded."""
        if self.is_stdio:
            return self.words
        if self.is_file:
            host = "fogline.scripts.players.python_host"
            return [sys.executable, "-P", "-m", host, self.bot, json.dumps(self.params)]
        return [w.replace("{url}", url).replace("{token}", token) for w in self.words]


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
    for argument, label in zip(bots, labels_of(bots), strict=True):
        short_label, bot = _label_and_bot(argument)
        wanted, is_hand_in = player_name(short_label), _is_hand_in(bot, is_named=argument != bot)
        name = numbered(wanted, specs)
        specs[name] = BotSpec(name, bot, label=label, is_hand_in=is_hand_in, wanted_name=wanted)
    for argument in copies:
        spec, folder = _read_copy(argument, list(specs.values()))
        specs[spec.name] = replace(spec, folder=folder, is_hand_in=False)
    for argument, spec in zip(bots, specs.values(), strict=True):
        _check(spec, is_named=argument != spec.bot)
    return list(specs.values())


def lone_spec(bot: str, copies: Sequence[str] = ()) -> BotSpec:
    """As `fogline run` names a bot, though a stdio bot needs no label."""
    if " " in bot and "=" not in bot and not (bot.startswith(STDIO_PREFIX) or os.path.exists(bot)):
        raise Failure(f"{bot} is no file; a command needs a name: {join_command([f'mine={bot}'])}")
    [spec] = parse_bot_specs([f"bot={bot}" if bot.startswith(STDIO_PREFIX) else bot], copies)
    return spec


def labels_of(arguments: Sequence[str]) -> list[str]:
    """A bot goes by its whole argument if that says more than its name would."""
    parts = list(map(_label_and_bot, arguments))
    uses, labels = Counter(label for label, _ in parts), []
    for argument, (label, bot) in zip(arguments, parts, strict=True):
        is_renamed = Path(bot).name.lower() == f"{label.lower()}.py" and label != player_name(label)
        labels.append(argument if argument == bot and (uses[label] > 1 or is_renamed) else label)
    return list(map(storable, labels))


def storable(text: str) -> str:
    """A file's name may have bytes that are not UTF-8, which JSON and CSV cannot hold."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _label_and_bot(argument: str) -> tuple[str, str]:
    path = Path(os.path.abspath(argument))  # It must keep a link's own name.
    if (named := _NAMED.fullmatch(argument)) and not os.path.exists(path):
        return named[1], named[2]
    if argument not in BUILT_IN and os.path.isdir(path):
        return path.name, argument
    is_named_by_folder = path.name == "bot.py" and path.parent != Path.cwd()
    return path.parent.name if is_named_by_folder else path.stem, argument


def _is_hand_in(bot: str, is_named: bool) -> bool:
    """A file of an unknown kind counts too, so that a tournament can list it and play on."""
    if bot in BUILT_IN or os.path.isdir(bot):
        return bot not in BUILT_IN
    is_program = bot.lower().endswith(".py") or (is_named and not bot.lower().endswith(".zip"))
    return os.path.isfile(bot) and not is_program


def _check(spec: BotSpec, is_named: bool) -> None:
    if spec.is_built_in or spec.is_file or spec.is_hand_in:
        return
    if not is_named:
        if spec.is_stdio:
            raise Failure(f'a stdio bot needs a name, as in "mine={spec.bot}"')
        bot_file(str(Path(spec.folder or "", spec.bot)))
        raise Failure(f"{spec.bot} {not_a_bot(spec)}")
    check_command(spec)


def bot_file(bot: str | Path) -> Path:
    """The file that a BOT argument names, if it is not a built-in bot's name."""
    if not Path(bot).is_file():
        name, has_name, _ = str(bot).partition(f"={STDIO_PREFIX}")
        hint = f'; this takes the bot alone, without "{name}="' if has_name else ""
        raise BotError(f"{bot} is neither a file nor a built-in bot ({', '.join(BUILT_IN)}){hint}")
    return Path(bot)


def not_a_bot(spec: BotSpec) -> str:
    """What to say of a file of any other kind."""
    path = spec.bot if os.path.dirname(spec.bot) else f"./{spec.bot}"
    command = join_command([f"{spec.name}={STDIO_PREFIX}{path}"])
    return (
        f"is not a .py file, a folder or a .zip. Give a program as {command},"
        " or without `stdio:` if it connects by itself"
    )


def check_command(spec: BotSpec) -> None:
    """Refuse a command whose program or script is missing: its rival would win every match."""
    try:
        if not (words := spec.command()):
            raise ValueError("it is empty")
    except ValueError as error:
        raise BotError(f"the command of {spec.shown} cannot be read: {error}") from None
    program, folder = words[0], spec.folder or Path()
    if not find_program(program, folder):
        is_file = os.path.isfile(folder / program)
        problem = "is not executable, or needs ./ before it" if is_file else "was not found"
        raise BotError(f"the program of {spec.shown}, {program}, {problem}")
    script = next((word for word in words[1:] if not word.startswith("-")), "")
    if _SCRIPT.fullmatch(script) and not os.path.exists(folder / script):
        raise BotError(f"the command of {spec.shown} names {script}, which does not exist")


def _read_copy(argument: str, specs: Sequence[BotSpec]) -> tuple[BotSpec, Path]:
    label, _, folder = argument.partition("=")
    if not (folder and Path(folder).is_dir()):
        raise Failure(f"--copy takes NAME=FOLDER, and {folder or argument} is not a folder")
    meant = [spec for spec in specs if label in (spec.label, spec.label.removesuffix(".py"))]
    if label.isascii():  # Tidying drops other letters, so different labels would look alike.
        meant += [spec for spec in specs if spec.name == player_name(label)]
    if not meant:
        known = ", ".join(spec.shown for spec in specs)
        raise Failure(f"--copy names {label}, but the bots are {known}")
    if meant[0].folder:
        raise Failure(f"--copy names {meant[0].shown} twice; give each bot a name of its own")
    return meant[0], Path(folder)


def player_name(name: str) -> str:
    if is_player_name(name):
        return name
    tidied = re.sub(r"[^a-z0-9_]+", "_", name.lower()).strip("_")[:24]
    return tidied if len(tidied) >= 3 else f"bot_{tidied}".rstrip("_")
