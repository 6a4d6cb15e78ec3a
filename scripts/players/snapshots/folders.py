"""Reading a bot's files from a folder, which may also hold much that is not the bot's."""

import ast
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from fogline.scripts.players.folder_copy import DEPENDENCY_FOLDERS, is_results_folder
from fogline.scripts.players.snapshots.files import Files, check_size, fits, is_clutter

_OUR_FILES = ("fogline.db*", "*.admin-token", "*.fogline", "*.notes.json")
_OWN_FOLDER_MB, _OWN_FOLDER_FILES = 32, 2000
_LARGEST_SOURCE_BYTES = 2**22
_QUOTED = re.compile(r"""["'`\0]([^"'`\0\n]+)""")
_WORD = re.compile(r"[^/\\*?{}$]+")


@dataclass(frozen=True)
class Folder:
    path: Path
    """With its links resolved."""
    private: Collection[Path]
    """Never read: results and logs, and in a sandbox the rivals."""
    rivals: Collection[Path]
    follows_links: bool
    """To files outside. Otherwise those links are left out."""

    def names(self) -> list[str]:
        return sorted(path.name for path in self.path.iterdir() if self._is_readable(path))

    def read(self, names: Collection[str]) -> Files:
        """The entries of these names, with all that is in them."""
        check_size(self._sizes(names))
        return {
            path.relative_to(self.path).as_posix(): target or path.read_bytes()
            for path, target in self._walk(names)
        }

    def is_crowded(self) -> bool:
        """Whether it seems to be more than one bot's own."""
        others = Path.cwd(), *self.private, *self.rivals
        is_shared = any(path.is_relative_to(self.path) for path in others)
        return is_shared or not fits(self._sizes(self.names()), _OWN_FOLDER_MB, _OWN_FOLDER_FILES)

    def names_used_by(self, first: Collection[str]) -> list[str]:
        """`first`, and the entries that they import or name in a string, and so on in turn."""
        used, others = list(first), [n for n in self.names() if n not in DEPENDENCY_FOLDERS]
        for name in used:
            words = {word for path, _ in self._walk([name]) for word in _words_in(path)}
            starts = tuple(word for word in words if len(word) > 2 and word[-1] in "_-")
            for other in others:
                stem, suffix = other.partition(".")[0], Path(other).suffix
                is_named = other in words or stem in words or suffix in words
                is_wanted = (is_named or other.startswith(starts)) and other not in used
                # A word that only happens to name a huge folder must not keep the bot from playing.
                if is_wanted and fits(self._sizes([*used, other])):
                    used.append(other)
        return used

    def _sizes(self, names: Collection[str]) -> Iterator[int]:
        return (0 if target else path.stat().st_size for path, target in self._walk(names))

    def _walk(self, names: Collection[str]) -> Iterator[tuple[Path, str | None]]:
        """Each file, and the target of each link that stays a link."""
        waiting = [self.path / name for name in names]
        while waiting:
            path = waiting.pop()
            if path.is_symlink():
                target = Path(os.path.realpath(path))
                if target.is_relative_to(self.path) and path.parent == path.parent.resolve():
                    yield path, os.path.relpath(target, path.parent)
                    continue
                if not self.follows_links:
                    continue
            if path.is_dir():
                waiting += filter(self._is_readable, path.iterdir())
            elif path.is_file():
                yield path, None

    def _is_readable(self, path: Path) -> bool:
        is_our_file = any(fnmatch(path.name, pattern) for pattern in _OUR_FILES)
        is_ours = is_our_file or path in self.private or is_results_folder(path)
        return not (is_ours or is_clutter(path.name))


def _words_in(path: Path) -> Iterable[str]:
    """The modules that a file imports, and the parts of the paths that its strings could be."""
    if path.is_symlink():
        return path.readlink().parts
    if path.stat().st_size > _LARGEST_SOURCE_BYTES:
        return []
    source = path.read_bytes()
    strings = _QUOTED.findall(source.decode(errors="replace"))
    if path.suffix.lower() == ".py":
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            strings = list(_python_strings(ast.parse(source)))
    return [path.stem, *(word for string in strings for word in _WORD.findall(string))]


def _python_strings(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(text)):
                yield text
            case ast.alias(name=str(module)) | ast.ImportFrom(module=str(module)):
                yield module.partition(".")[0]
