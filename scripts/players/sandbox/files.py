"""The files that a sandboxed bot sees: installed programs, beside its own folder."""

import os
import shutil
import site
import sys
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PREFIX_PARTS = (
    "bin",
    "sbin",
    "include",
    "lib",
    "lib32",
    "lib64",
    "libexec",
    "share",
    "pyvenv.cfg",
)
_ETC_PATTERNS = (
    "alternatives",
    "java-*",
    "ld.so.cache",
    "localtime",
    "ssl/openssl.cnf",
    "ssl/certs",
)
_PACKAGES = ("engine", "protocol", "scripts", "server")


@cache
def installed_paths() -> list[Path]:
    """The system's programs, libraries and headers, this Python, and Fogline's code."""
    # Only parts of each prefix: users keep work in /usr/src, and beside a venv's `bin`.
    prefixes = dict.fromkeys(["/usr", "/usr/local", "/", sys.base_prefix, sys.prefix])
    paths = [Path(prefix, part) for prefix in prefixes for part in _PREFIX_PARTS]
    for pattern in _ETC_PATTERNS:
        paths += Path("/etc").glob(pattern)
    if site.ENABLE_USER_SITE:
        paths.append(Path(site.getusersitepackages()))
    return [path for path in paths if path.exists()] + fogline_folders()


def fogline_folders() -> list[Path]:
    specs = filter(None, (find_spec(f"fogline.{package}") for package in _PACKAGES))
    return [Path(folder) for spec in specs for folder in spec.submodule_search_locations or ()]


def program_path(program: str, installed: Collection[Path]) -> list[Path]:
    """A program that PATH finds elsewhere, such as a Node.js in the home folder."""
    found = None if os.sep in program else shutil.which(program)
    # The shims of pyenv and its like need more files. Unseen, they leave it to the system's own.
    if not found or is_within(Path(found), installed) or Path(found).parent.name == "shims":
        return []
    return [Path(found).absolute()]


def is_within(path: Path, folders: Collection[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
