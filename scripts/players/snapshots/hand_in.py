"""Finding the bot among the files that someone has handed in."""

import re
import shlex
import tomllib
from pathlib import PurePosixPath, PureWindowsPath

from fogline.engine.text import quote
from fogline.scripts.common.files import text_of
from fogline.scripts.common.programs import split_command
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.answers import BotError
from fogline.scripts.players.snapshots.files import Files, checked
from fogline.scripts.players.snapshots.snapshot import PYTHON, Snapshot, Start
from fogline.scripts.players.specs import STDIO_PREFIX

BOT_FILE, SETTINGS_FILE = "bot.py", "bot.toml"
_LARGEST_SETTINGS_BYTES = 2**14
_NAMES_SHOWN = 6


def hand_in_snapshot(files: Files, linked: tuple[str, ...] = ()) -> Snapshot:
    """Raises `BotError`, whose message lacks the hand-in's name as its subject."""
    root = _bots_folder(files)
    files = checked({p.removeprefix(root): c for p, c in files.items() if p.startswith(root)})
    try:
        settings = _read_settings(files.get(SETTINGS_FILE, b""))
    except Failure as failure:
        raise BotError(f"has a mistake in {failure}") from None
    if settings:
        files = {path: _with_unix_lines(path, content) for path, content in files.items()}
    if "run" in settings:
        program, *arguments = split_command(_with_slashes(settings["run"], files))
        words = PYTHON if program in ("python", "python3") else program, *arguments
        start = Start(STDIO_PREFIX + shlex.join(words), linked=linked)
    elif BOT_FILE in files:
        start = Start(BOT_FILE, is_file=True, linked=linked)
    else:
        raise BotError(f'has a {SETTINGS_FILE} without `run`, such as run = "node bot.js"')
    return Snapshot(files, start, settings.get("build")).with_own_program()


def _with_unix_lines(path: str, content: bytes | str) -> bytes | str:
    """A script that was saved on Windows would not start."""
    if isinstance(content, bytes) and (content.startswith(b"#!") or path.endswith(".sh")):
        is_from_windows = content.partition(b"\n")[0].endswith(b"\r")
        return content.replace(b"\r\n", b"\n") if is_from_windows else content
    return content


def _with_slashes(command: str, files: Files) -> str:
    """In a path to one of its files, a backslash is Windows's separator and no escape."""
    for word in re.findall(r"[^\s\"']+", command):
        if PureWindowsPath(word).as_posix() in files:
            command = command.replace(word, word.replace("\\", "/"))
    return command


def _bots_folder(files: Files) -> str:
    """The one nearest to the top that has either file. It ends in `/`, unless it is the top."""
    folders = {
        path.removesuffix(name)
        for path in files
        if (name := PurePosixPath(path).name) in (BOT_FILE, SETTINGS_FILE)
    }
    if not folders:
        found = _listed(sorted(files)) or "no files"
        raise BotError(f"has neither a {BOT_FILE} nor a {SETTINGS_FILE}; it has {found}")
    depth = min(folder.count("/") for folder in folders)
    nearest = sorted(folder for folder in folders if folder.count("/") == depth)
    if len(nearest) > 1:
        raise BotError(f"has more than one bot, in {_listed(nearest)}")
    return nearest[0]


def _read_settings(source: bytes | str) -> dict[str, str]:
    if isinstance(source, str):
        raise Failure(f"{SETTINGS_FILE}: it is a link")
    try:
        text = text_of(source, SETTINGS_FILE, _LARGEST_SETTINGS_BYTES)
        values = tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))  # As copied from a page.
        return {key.lower(): _command(key.lower(), value) for key, value in values.items()}
    except (ValueError, RecursionError) as error:
        raise Failure(f"{SETTINGS_FILE}: {error}") from None


def _command(key: str, value: object) -> str:
    if key not in ("run", "build"):
        raise ValueError(f"its keys are `run` and `build`, and not {quote(key)}")
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        value = shlex.join(value)
    if not isinstance(value, str) or "\0" in value:
        raise ValueError(f"`{key}` must be a command in quotes, not {quote(value)}")
    command = value.strip().removeprefix(STDIO_PREFIX)
    if key == "run" and not split_command(command):
        raise ValueError("`run` is empty")
    if key == "run" and {"&&", "||", "|", ">", "<"} & {*split_command(command)}:
        raise ValueError(f"no shell reads `run`, so write it as sh -c {shlex.quote(command)}")
    return command


def _listed(paths: list[str]) -> str:
    return ", ".join(paths[:_NAMES_SHOWN]) + (", …" if paths[_NAMES_SHOWN:] else "")
