"""Files in memory, with their limits. No path or link among them leads out of their folder."""

import os
import posixpath
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath, PureWindowsPath

from fogline.engine.text import quote
from fogline.scripts.players.answers import BotError

Files = dict[str, bytes | str]
"""By path, with `/` between folders: a file's content, or a link's target."""

MOST_MB, MOST_FILES = 256, 20_000
LONGEST_PATH_BYTES = 1024
_LONGEST_NAME_BYTES = 255
VIRTUAL_ENVIRONMENTS = (".venv", "venv")
"""They work only where they were made, so they are never copied."""
_CLUTTER = (".git", "__pycache__", "__MACOSX", ".DS_Store", "._*", "Thumbs.db", "fogline-logs")


def is_clutter(name: str) -> bool:
    return name in VIRTUAL_ENVIRONMENTS or any(fnmatch(name, pattern) for pattern in _CLUTTER)


def fits(sizes: Iterable[int], most_mb: int = MOST_MB, most_files: int = MOST_FILES) -> bool:
    """Stops reading `sizes` at the first limit."""
    total = 0
    for count, size in enumerate(sizes, 1):
        total += size
        if total > most_mb << 20 or count > most_files:
            return False
    return True


def check_size(sizes: Iterable[int]) -> None:
    if not fits(sizes):
        raise BotError(f"is too large: a bot has at most {MOST_MB} MB and {MOST_FILES:,} files")


def inner_path(name: str) -> str:
    """An archive's name for a file, as a path. macOS stores accents apart from their letters."""
    path = PureWindowsPath(unicodedata.normalize("NFC", name))
    if path.anchor or ".." in path.parts:
        raise BotError(f"has a path that leads out of it: {quote(name)}")
    encoded = os.fsencode(path.as_posix())
    longest_name = max(map(len, encoded.split(b"/")))
    if len(encoded) > LONGEST_PATH_BYTES or longest_name > _LONGEST_NAME_BYTES:
        raise BotError(f"has a path that is too long: {quote(name)}")
    return path.as_posix()


def checked(files: Files) -> Files:
    """With each link's target as its shortest path, which goes up only through real folders."""
    folders = {str(folder) for path in files for folder in PurePosixPath(path).parents}
    if clashes := folders & files.keys():
        raise BotError(f"has {quote(min(clashes))} both as a folder and as a file or link")
    links = {path: target for path, target in files.items() if isinstance(target, str)}
    return files | {path: _inner_target(path, target) for path, target in links.items()}


def _inner_target(path: str, target: str) -> str:
    folder = posixpath.dirname(path)
    reached = posixpath.normpath(posixpath.join(folder, target.replace("\\", "/")))
    if PureWindowsPath(reached).anchor or reached.split("/")[0] == ".." or "\0" in target:
        raise BotError(f"has a link that leads out of it: {quote(path)}")
    return posixpath.relpath(f"/{inner_path(reached)}", f"/{folder}")


def write_files(files: Files, folder: Path) -> None:
    """Every file is executable, since many zips do not say which ones were."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.symlink_to(content)
        else:
            path.write_bytes(content)
            path.chmod(0o755)
