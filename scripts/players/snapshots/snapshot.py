"""A bot with all its files, and putting it on a disk to play."""

import json
import os
import sys
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct

from fogline.scripts.common.files import file_errors
from fogline.scripts.players.snapshots.files import Files, write_files
from fogline.scripts.players.specs import BotSpec

FOLDER = "{folder}"
"""In a snapshot's command, this stands for the folder that it is unpacked in."""
PYTHON = "{python}"
"""And this for the Python that runs Fogline there."""
FILES, _START = "files", "start.json"


class Start(Struct, frozen=True):
    """How a snapshot's bot starts."""

    bot: str
    """As in `BotSpec`."""
    is_file: bool = False
    linked: tuple[str, ...] = ()
    """The full paths of neighbours that are used where they are, such as a virtual environment."""
    in_current_folder: bool = False
    """As under `fogline run`. Otherwise it starts in a fresh copy of its files."""


class Snapshot(Struct, frozen=True):
    files: Files
    start: Start
    build: str | None = None
    """A shell command that has yet to be run on the files."""

    def sha256(self) -> str:
        """Of the command, and the files' paths and contents. Of one Python file, its own."""
        contents = list(self.files.values())
        if self.start.is_file and len(contents) == 1 and isinstance(contents[0], bytes):
            return sha256(contents[0]).hexdigest()
        files = sorted((os.fsencode(path), content) for path, content in self.files.items())
        return sha256(msgspec.msgpack.encode([os.fsencode(self.start.bot), files])).hexdigest()

    def with_own_program(self) -> "Snapshot":
        """No shell would look for a program in the current folder, but its author means it."""
        spec = BotSpec("", self.start.bot)
        if self.start.is_file or spec.words[0] not in self.files:
            return self
        bot = spec.with_words([f"./{spec.words[0]}", *spec.words[1:]]).bot
        return msgspec.structs.replace(self, start=msgspec.structs.replace(self.start, bot=bot))

    def unpack(self, folder: Path) -> None:
        with file_errors(folder):
            write_files(self.files, folder / FILES)
            # Unlike msgspec, `json` keeps a path that is not UTF-8.
            (folder / _START).write_text(json.dumps(msgspec.structs.asdict(self.start)))
        for path in map(Path, self.start.linked):
            with suppress(OSError):  # On Windows, making a link is a right that most users lack.
                (folder / FILES / path.name).symlink_to(path)


def unpacked_bot(spec: BotSpec, folder: Path) -> BotSpec:
    """The bot of the snapshot that was unpacked in `folder`, under the names of `spec`."""
    start, files = Start(**json.loads((folder / _START).read_bytes())), folder / FILES
    place = str(files) if start.in_current_folder else os.curdir
    own_folder = None if start.in_current_folder else files
    linked = tuple(map(Path, start.linked))
    spec = replace(spec, bot=start.bot, folder=own_folder, linked=linked, is_hand_in=False)
    if start.is_file:
        return replace(spec, bot=str(Path(place, start.bot)))
    words = (word.replace(FOLDER, place).replace(PYTHON, sys.executable) for word in spec.words)
    return spec.with_words(words)
