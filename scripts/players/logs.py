"""Keeping what a bot prints, up to a limit."""

import codecs
import io
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import click

from fogline.engine.text import printable

LOG_LIMIT_MB = 4
_LOG_TAIL_BYTES = 4096
_STOP_SECONDS = 2
_PAUSE_SECONDS = 0.0005


@contextmanager
def limited_log(log: IO[bytes]) -> Iterator[int]:
    """A pipe that leads to `log`. Leaving waits for every process that writes to it to end."""
    reader, writer = os.pipe()
    copying = threading.Thread(target=_copy_log, args=(reader, log), daemon=True)
    copying.start()
    try:
        yield writer
    finally:
        os.close(writer)
        copying.join(_STOP_SECONDS)


def _copy_log(reader: int, log: IO[bytes]) -> None:
    """Past the limit only the end is kept, since that is where a crash is explained."""
    room, tail = LOG_LIMIT_MB << 20, b""
    with open(reader, "rb", buffering=0) as pipe:
        while chunk := pipe.read(1 << 16):
            kept, excess = chunk[:room], chunk[room:]
            room -= len(kept)
            tail = (tail + excess)[-_LOG_TAIL_BYTES:]
            log.write(kept)
            log.flush()
            if excess:  # Or a flood would take the time of the match's referee.
                time.sleep(_PAUSE_SECONDS)
    if tail:
        log.write(f"\n[The log passed {LOG_LIMIT_MB} MB. Only its end follows.]\n".encode() + tail)
        log.flush()


class EscapedLog(io.BytesIO):
    """Prints a bot's log to stderr, with control codes escaped so that no terminal obeys them."""

    def __init__(self) -> None:
        super().__init__()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def write(self, chunk: Any, /) -> int:
        lines = self._decoder.decode(chunk).split("\n")
        click.echo("\n".join(map(printable, lines)), err=True, nl=False)
        return len(chunk)


def last_lines(log: bytes, count: int = 8) -> list[str]:
    return log[-_LOG_TAIL_BYTES:].decode(errors="replace").strip().splitlines()[-count:]
