"""A fresh copy of a bot's folder for one match, and keeping what the bot writes in it."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path

from fogline.scripts.common.runtime import Failure

DEPENDENCY_FOLDERS = (".venv", "venv", "node_modules")
_NOT_OUTPUT = ("__pycache__", *DEPENDENCY_FOLDERS)
_OUR_FOLDERS = (
    "fogline-logs",
    "fogline-tournament-[0-9]*",
    "fogline-compare-[0-9]*",
    "fogline-tune-[0-9]*",
)
_OUR_FILES = ("match-0001.fogline", "head-to-head.csv", "tournament.json", "tune.json")


def is_results_folder(path: Path) -> bool:
    """Whether Fogline made it. It would hold seeds, and rivals' logs."""
    is_named_so = any(fnmatch(path.name, pattern) for pattern in _OUR_FOLDERS) and path.is_dir()
    return is_named_so or any(os.path.exists(path / name) for name in _OUR_FILES)  # noqa: PTH110


@contextmanager
def fresh_copy(folder: Path, output: Path | None, is_snapshot: bool = False) -> Iterator[Path]:
    """Afterwards, `output` holds the files that were made or changed in the copy, if any."""
    with tempfile.TemporaryDirectory(prefix="fogline-bot-", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch, folder.resolve().name)
        try:
            if is_snapshot:
                shutil.copytree(folder, copy, symlinks=True)
            else:
                _copy(folder.resolve(), copy, logs=output and output.parent.resolve())
        except OSError as error:
            raise Failure(f"could not be copied: {error}") from None
        before = _versions(copy)
        try:
            yield copy
        finally:
            if output:
                _keep([file for file, _ in _versions(copy).items() - before.items()], copy, output)


def _keep(files: list[Path], copy: Path, output: Path) -> None:
    shutil.rmtree(output, ignore_errors=True)
    for file in files:
        kept = output / file.relative_to(copy)
        with suppress(OSError):  # The bot may have made it unreadable.
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, kept)


def _copy(folder: Path, copy: Path, logs: Path | None) -> None:
    def is_left_out(path: Path) -> bool:
        return path == logs or path.name in (".git", *DEPENDENCY_FOLDERS) or is_results_folder(path)

    def left_out(parent: str, names: list[str]) -> list[str]:
        return [name for name in names if is_left_out(Path(parent, name))]

    shutil.copytree(folder, copy, ignore=left_out, ignore_dangling_symlinks=True)
    for name in DEPENDENCY_FOLDERS:
        if (folder / name).is_dir():
            try:
                (copy / name).symlink_to((folder / name).resolve(), target_is_directory=True)
            except OSError:  # On Windows, making a link is a right that most users lack.
                shutil.copytree(folder / name, copy / name, ignore_dangling_symlinks=True)


def _versions(folder: Path) -> dict[Path, tuple[int, int]]:
    """Each plain file's time and size. Links are not followed: the bot may have made them."""
    versions = {}
    with suppress(OSError):
        for path in folder.iterdir():
            status = path.lstat()
            if stat.S_ISREG(status.st_mode):
                versions[path] = status.st_mtime_ns, status.st_size
            elif stat.S_ISDIR(status.st_mode) and path.name not in _NOT_OUTPUT:
                versions |= _versions(path)
    return versions
