"""Bots' notes and logs by tick, in a file beside the replay, which can then be shared alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from fogline.engine.model.notes import NotesByPlayer, TickNotes, read_notes
from fogline.engine.text import printable
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.output_files import FileKind, check_output
from fogline.scripts.common.runtime import Failure
from fogline.scripts.players.answers import Answer
from fogline.scripts.players.logs import LogByTick

_MOST_BYTES = 2**24
"""Of one bot's notes in a match."""


class _NotesFile(Struct):
    """A stored format."""

    fogline_notes: Literal[1]
    checksum: str | None
    """Of the replay's result, since another match may since have taken the replay's name."""
    players: NotesByPlayer


class Notebook:
    """Collects one bot's notes and log during a match."""

    def __init__(self) -> None:
        self.log = LogByTick()
        self._ticks: dict[int, TickNotes] = {}
        self._room = _MOST_BYTES

    def add(self, answer: Answer) -> None:
        if answer.notes and self._room > 0:
            notes = read_notes(answer.notes)
            self._room -= len(msgspec.json.encode(notes))
            full = read_notes(f"Later notes were left out, past {_MOST_BYTES >> 20} MB in all.")
            self._ticks[answer.tick] = TickNotes(notes + full * (self._room <= 0))

    def by_tick(self, first_tick: int) -> dict[int, TickNotes]:
        """What a bot printed while it started goes with the first tick."""
        ticks = {tick: TickNotes(each.notes) for tick, each in self._ticks.items()}
        for tick, printed in sorted(self.log.printed.items()):
            lines = printed.decode(errors="replace").expandtabs().splitlines()
            ticks.setdefault(max(tick, first_tick), TickNotes()).log += map(printable, lines)
        return ticks


def notes_path(replay: Path) -> Path:
    return replay.with_name(f"{replay.name.removesuffix('.fogline')}.notes.json")


def save_notes(
    path: Path, checksum: str | None, players: Mapping[str, dict[int, TickNotes]]
) -> bool:
    """Says whether there were any."""
    if not (kept := {name: ticks for name, ticks in players.items() if ticks}):
        return False
    check_output(path, FileKind.NOTES)
    with file_errors(path):
        path.write_bytes(msgspec.json.encode(_NotesFile(1, checksum, kept)))
    return True


def load_notes(path: Path, checksum: str | None) -> NotesByPlayer:
    if not path.is_file():
        return {}
    try:
        with file_errors(path):
            stored = msgspec.json.decode(path.read_bytes(), type=_NotesFile)
    except msgspec.DecodeError as error:
        raise Failure(f"{path} is damaged, or from a newer Fogline: {error}. Delete it") from None
    return stored.players if stored.checksum == checksum else {}
