"""Taking a snapshot of whatever a user names as a bot."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from fogline.scripts.players.answers import BotError
from fogline.scripts.players.folder_copy import DEPENDENCY_FOLDERS
from fogline.scripts.players.sandbox.files import installed_paths, is_within
from fogline.scripts.players.snapshots.archives import read_zip
from fogline.scripts.players.snapshots.files import VIRTUAL_ENVIRONMENTS
from fogline.scripts.players.snapshots.folders import Folder
from fogline.scripts.players.snapshots.hand_in import hand_in_snapshot
from fogline.scripts.players.snapshots.snapshot import FOLDER, Snapshot, Start
from fogline.scripts.players.specs import BotSpec, not_a_bot


class Sources:
    """The files of some bots, apart from those that no bot may see."""

    def __init__(
        self,
        specs: Sequence[BotSpec],
        ours: Collection[Path | None],
        is_sandboxed: bool,
        is_remote: bool = False,
    ) -> None:
        """`ours` are the command's own logs, results and scenario."""
        self._ours = {path.resolve() for path in ours if path}
        self._is_sandboxed, self._plays_in_place = is_sandboxed, not (is_sandboxed or is_remote)
        self._bots = {path for spec in specs for path in _paths_of(spec)}
        if is_sandboxed:
            installed = installed_paths()
            for path in self._ours | self._bots:
                if is_within(path, [each.resolve() for each in installed]):
                    raise BotError(f"the sandbox cannot hide {path}, among installed programs")

    def snapshot_of(self, spec: BotSpec) -> Snapshot:
        """Raises `BotError`, whose message lacks the bot as its subject."""
        try:
            return self._of_hand_in(spec) if spec.is_hand_in else self._of_program(spec)
        except OSError as error:
            raise BotError(f"could not be read: {error.filename}: {error.strerror}") from None

    def _of_hand_in(self, spec: BotSpec) -> Snapshot:
        path = Path(spec.bot).resolve()
        if path.is_dir():
            folder = self._folder(path, spec)
            linked = self._linked(folder, VIRTUAL_ENVIRONMENTS)
            return hand_in_snapshot(folder.read(folder.names()), linked)
        if not spec.bot.lower().endswith(".zip"):
            raise BotError(not_a_bot(spec))
        with path.open("rb") as file:
            return hand_in_snapshot(read_zip(file))

    def _of_program(self, spec: BotSpec) -> Snapshot:
        """A Python file or a command, with the folder of `--copy` or else that of its main file."""
        in_place = self._plays_in_place and not spec.folder
        if not (paths := _paths_of(spec)):
            return Snapshot({}, Start(spec.bot, in_current_folder=in_place))
        folder = self._folder(paths[0], spec)
        inner = {
            word: file.relative_to(folder.path)
            for word, file in _named_files(spec).items()
            if file.is_relative_to(folder.path) and file != folder.path
        }
        names = [name for name in folder.names() if name not in DEPENDENCY_FOLDERS]
        if not spec.folder and folder.is_crowded():
            names = folder.names_used_by({path.parts[0] for path in inner.values()} & {*names})
        # Outside the sandbox a bot may open anything beside it, as it can under `fogline run`.
        others = {*folder.names()} - {*names} if in_place else set()
        linked = self._linked(folder, sorted({*DEPENDENCY_FOLDERS, *others}))
        files = folder.read(names)
        if not spec.is_file:
            words = (f"{FOLDER}/{inner[w].as_posix()}" if w in inner else w for w in spec.words)
            return Snapshot(files, Start(spec.with_words(words).bot, False, linked, in_place))
        if spec.bot not in inner or (main := inner[spec.bot].as_posix()) not in files:
            raise BotError("lies outside its folder, or is a link that leads out of it")
        return Snapshot(files, Start(main, True, linked, in_place))

    def _folder(self, path: Path, spec: BotSpec) -> Folder:
        if self._is_sandboxed and (
            path in self._ours or Path.home().resolve().is_relative_to(path)
        ):
            raise BotError(f"is in {path} with your own files: give it a folder of its own")
        own = {parent for file in _paths_of(spec) for parent in (file, *file.parents)}
        rivals = self._bots - own
        hidden = self._ours | rivals if self._is_sandboxed else self._ours
        return Folder(path, hidden, rivals, follows_links=not self._is_sandboxed)

    @staticmethod
    def _linked(folder: Folder, names: Collection[str]) -> tuple[str, ...]:
        paths = (folder.path / name for name in names)
        allowed = (path for path in paths if folder.follows_links or not path.is_symlink())
        return tuple(str(path) for path in allowed if path.exists() and path not in folder.private)


def _paths_of(spec: BotSpec) -> list[Path]:
    """A bot's zip or folder, if it has one, and then its main file, if it has one."""
    if spec.is_built_in or spec.is_hand_in:
        return [Path(spec.bot).resolve()] * spec.is_hand_in
    files = [file for file in _named_files(spec).values() if file.is_file()]
    # In `.venv/bin/python bot.py`, the program is only the interpreter.
    main = files[1:2] if files[1:] and files[0].parent.name == "bin" else files[:1]
    return [spec.folder.resolve(), *main] if spec.folder else [*(f.parent for f in main), *main]


def _named_files(spec: BotSpec) -> dict[str, Path]:
    """By word of the command. A file is not resolved: it could be a link to any folder."""
    start, installed = Path(spec.folder or "").resolve(), installed_paths()
    return {
        word: (start / word).parent.resolve() / Path(word).name
        for number, word in enumerate([spec.bot] if spec.is_file else spec.words)
        if (number or spec.is_file or os.path.dirname(word))  # noqa: PTH120
        and os.path.exists(start / word)  # noqa: PTH110  A long word makes Path raise.
        and Path(word).name not in ("", os.pardir)
        and not is_within(start / word, installed)
    }
