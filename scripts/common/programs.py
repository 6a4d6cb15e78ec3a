"""Reading a command that the user typed, and finding its program, alike on every system."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def split_command(text: str) -> list[str]:
    """Its words, as a shell quotes them. Raises `ValueError` for a quote that is not closed."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""  # There a backslash separates folders.
    return list(words)


def join_command(words: Sequence[str]) -> str:
    """As the user would type it on this system."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def find_program(word: str, folder: Path | None = None) -> str | None:
    """The full path of a program, if there is one. A relative one is in `folder`.

    Left to itself, Windows would look beside the running Python first, and only for `.exe` files.
    """
    parent, name = os.path.split(word)
    found = shutil.which(name, path=Path(folder or "", parent) if parent else None)
    # Links are not resolved: a venv's Python is one, and knows its venv by its own path.
    return str(Path(found).absolute()) if found else None
