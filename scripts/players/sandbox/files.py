"""The files that a sandboxed bot sees: installed programs, and a copy of its own folder."""

import os
import shutil
import site
import sys
import tarfile
from collections.abc import Collection
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.folder_copy import DEPENDENCY_FOLDERS, OUR_FOLDERS

FOLDER_LIMIT_MB = 256
_FOLDER_LIMIT_FILES = 20_000

_PREFIX_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "pyvenv.cfg")
_ETC_PATTERNS = ("alternatives", "java-*", "ld.so.cache", "localtime", "ssl/openssl.cnf")
_ETC_NETWORK_PATTERNS = ("hosts", "nsswitch.conf", "resolv.conf", "ssl/certs")
_PACKAGES = ("engine", "protocol", "scripts", "server")
# Beside a bot there may be the logs of its rivals, or a server's seeds and admin token.
_NEVER_COPIED = (".git", *OUR_FOLDERS, "fogline.db*", "*.admin-token")


def installed_paths(has_network: bool) -> list[Path]:
    """The system's programs and libraries, this Python, and Fogline's code."""
    # Only parts of each prefix: users keep work in /usr/src, and beside a venv's `bin`.
    prefixes = dict.fromkeys(["/usr", "/usr/local", "/", sys.base_prefix, sys.prefix])
    paths = [Path(prefix, part) for prefix in prefixes for part in _PREFIX_PARTS]
    for pattern in _ETC_PATTERNS + (_ETC_NETWORK_PATTERNS if has_network else ()):
        paths += Path("/etc").glob(pattern)
    if site.ENABLE_USER_SITE:
        paths.append(Path(site.getusersitepackages()))
    for package in _PACKAGES:
        if spec := find_spec(f"fogline.{package}"):
            paths += map(Path, spec.submodule_search_locations or ())
    return [path for path in paths if path.exists()]


def program_path(program: str, installed: Collection[Path]) -> list[Path]:
    """A program that PATH finds elsewhere, such as a Node.js in the home folder."""
    found = None if os.sep in program else shutil.which(program)
    return [Path(found).absolute()] if found and not is_within(Path(found), installed) else []


def dependency_paths(folder: Path) -> list[Path]:
    """Too large to copy, so they are shown read-only. A link might lead anywhere, so it is not."""
    paths = (folder / name for name in DEPENDENCY_FOLDERS)
    return [path for path in paths if path.is_dir() and not path.is_symlink()]


def is_within(path: Path, folders: Collection[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def pack_folder(folder: Path, left_out: Collection[Path], archive: IO[bytes]) -> None:
    """Write `folder` as a tar archive. Links stay links, so none brings in a file from outside."""
    size = count = 0

    def select(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        nonlocal size, count
        path = folder / entry.name
        if path != folder and (
            entry.isdev() or path in left_out or any(fnmatch(path.name, p) for p in _NEVER_COPIED)
        ):
            return None
        size, count = size + entry.size, count + 1
        if size > FOLDER_LIMIT_MB << 20 or count > _FOLDER_LIMIT_FILES:
            raise Failure(
                f"{folder} is too large for the sandbox, which copies at most "
                f"{FOLDER_LIMIT_MB} MB and {_FOLDER_LIMIT_FILES:,} files"
            )
        entry.mode |= 0o700 if entry.isdir() else 0o600  # The copy is the bot's to change.
        return entry

    try:
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.add(folder, ".", filter=select)
    except OSError as error:
        raise Failure(f"could not be copied: {error}") from None
    archive.seek(0)
