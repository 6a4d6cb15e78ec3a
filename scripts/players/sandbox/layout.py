"""Which folder is a sandboxed bot's own, going by the argument that names the bot."""

import os
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from fogline.scripts.common.programs import split_command
from fogline.scripts.players.file_bot import STDIO_PREFIX
from fogline.scripts.players.sandbox import files
from fogline.scripts.players.specs import BotSpec


@dataclass(frozen=True)
class Layout:
    folder: Path | None = None
    """It is copied to the same path in the sandbox, so paths in a command still hold."""
    cwd: Path = Path("/")
    main_file: Path | None = None
    program: str = ""
    """The first word of the bot's command, if it has one."""


def laid_out(spec: BotSpec) -> tuple[BotSpec, Layout]:
    """The bot as it is to be started, with its main file's full path, and where its files are."""
    start = Path(spec.folder or "").resolve()
    copied = start if spec.folder else None
    if spec.is_file:
        file = _in_real_folder(start / spec.bot)
        folder = copied or file.parent
        return replace(spec, bot=str(file)), Layout(folder, folder, file)
    prefix = STDIO_PREFIX if spec.is_stdio else ""
    words = split_command(spec.bot.removeprefix(prefix))
    program = words[0]
    if (index := _main_file_index(words, start)) is None:
        return spec, Layout(copied, start, None, program)
    file = _in_real_folder(start / words[index])
    words[index] = str(file)
    layout = Layout(copied or file.parent, start, file, program)
    return replace(spec, bot=prefix + shlex.join(words)), layout


def _in_real_folder(file: Path) -> Path:
    """The file itself is not resolved: its author could have made it a link to any folder."""
    return file.parent.resolve() / file.name


def _main_file_index(words: list[str], start: Path) -> int | None:
    installed = files.installed_paths(has_network=False)
    named = [
        index
        for index, word in enumerate(words)
        # A program without a folder is found on PATH. `Path.is_file` raises for a long word.
        if (index or os.sep in word)
        and os.path.isfile(start / word)  # noqa: PTH113
        and not files.is_within(start / word, installed)
    ]
    # In `.venv/bin/python bot.py`, the program is only the interpreter.
    if len(named) > 1 and Path(words[0]).parent.name == "bin" and named[0] == 0:
        return named[1]
    return named[0] if named else None
