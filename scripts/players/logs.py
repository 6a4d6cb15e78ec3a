"""Keeping what a bot prints, up to a limit."""

import codecs
import io
import os
import select
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import click

from fogline.engine.text import printable

LOG_LIMIT_MB = 4
_LOG_TAIL_BYTES = 4096
_PIPE_BYTES = 2**16
_STOP_SECONDS = 2
_PAUSE_SECONDS = 0.0005


class LogByTick:
    """What a bot has printed in each tick. Tick 0 is before the first."""

    def __init__(self) -> None:
        self.printed = defaultdict[int, bytearray](bytearray)
        self.tick = 0
        self.catch_up: Callable[[], object] = lambda: None

    def start_tick(self, tick: int) -> None:
        self.catch_up()  # What is still in the pipe belongs to the tick before.
        self.tick = tick


@contextmanager
def limited_log(log: IO[bytes], by_tick: LogByTick | None = None) -> Iterator[int]:
    """A pipe that leads to `log`. Leaving waits for every process that writes to it to end."""
    reader, writer = os.pipe()
    copying = threading.Thread(target=_LogCopier(reader, log, by_tick).run, daemon=True)
    copying.start()
    try:
        yield writer
    finally:
        os.close(writer)
        copying.join(_STOP_SECONDS)


class _LogCopier:
    """Past the limit only the end is kept, since that is where a crash is explained."""

    def __init__(self, reader: int, log: IO[bytes], by_tick: LogByTick | None) -> None:
        self._pipe, self._log, self._by_tick = io.FileIO(reader), log, by_tick
        self._room, self._tail = LOG_LIMIT_MB << 20, b""
        self._reading = threading.Lock()
        self._poll = _poller(reader)
        if by_tick and sys.platform != "win32":
            by_tick.catch_up = self._copy_what_is_there

    def run(self) -> None:
        wait = _poller(self._pipe.fileno())
        while wait(None) and self._copy_what_is_there():
            if self._tail:  # Or a flood would take the time of the match's referee.
                time.sleep(_PAUSE_SECONDS)
        with self._reading:
            self._pipe.close()
        if self._tail:
            self._keep(f"\n[The log passed {LOG_LIMIT_MB} MB. Only its end follows.]\n".encode())
            self._keep(self._tail)

    def _copy_what_is_there(self) -> bool:
        """False at the end of the pipe."""
        with self._reading:
            if self._pipe.closed or not self._poll(0):
                return True
            chunk = self._pipe.read(_PIPE_BYTES)
            kept, excess = chunk[: self._room], chunk[self._room :]
            self._room, self._tail = (
                self._room - len(kept),
                (self._tail + excess)[-_LOG_TAIL_BYTES:],
            )
            if kept:
                self._keep(kept)
            return bool(chunk)

    def _keep(self, text: bytes) -> None:
        self._log.write(text)
        self._log.flush()
        if self._by_tick:
            self._by_tick.printed[self._by_tick.tick] += text


def _poller(reader: int) -> Callable[[int | None], object]:
    """Says whether a pipe can be read, within so many ms. On Windows the read itself waits."""
    if sys.platform == "win32":
        return lambda _: True
    poll = select.poll()
    poll.register(reader, select.POLLIN)
    return poll.poll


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
