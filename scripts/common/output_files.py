"""The check before a command writes to a file that the user named."""

import re
import tempfile
import zlib
from contextlib import suppress
from enum import Enum
from pathlib import Path

from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import Failure

_START_BYTES = 1024
_GZIP = 16 + zlib.MAX_WBITS


class FileKind(Enum):
    """Each kind's name, and how such a file starts, once it is unpacked."""

    REPLAY = "a replay", rb".{1,8}format.fogline-replay"
    NOTES = "a file of notes", rb'{"fogline_notes":'
    SWARM_REPORT = "a swarm's report", rb"<!doctype html>.*<title>Fogline swarm"
    LADDER_RANKING = "a ladder's ranking", rb"rank,name,rating,uncertainty,"
    LINKS = "a list of links", rb"name,link[,\n]"


def check_output(path: Path, kind: FileKind) -> None:
    """Fail before any work if the file cannot be written, or holds something of another kind."""
    if not path.parent.is_dir():
        raise Failure(f"{path}: there is no folder {path.parent}")
    start, (name, pattern) = b"", kind.value
    with file_errors(path):
        if path.is_file():
            with path.open("r+b") as file:
                start = file.read(_START_BYTES)
        elif not path.exists():
            tempfile.TemporaryFile(dir=path.parent).close()
    if start and not re.match(pattern, _unpacked(start), re.DOTALL):
        raise Failure(f"{path} exists and is not {name}, so it is left alone; name another file")


def _unpacked(start: bytes) -> bytes:
    with suppress(zlib.error):
        return zlib.decompressobj(_GZIP).decompress(start, _START_BYTES)
    return start
