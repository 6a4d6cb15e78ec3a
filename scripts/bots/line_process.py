"""A child process that is sent lines and prints lines, and can never block its parent."""

import os
import subprocess
import weakref
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread
from typing import IO

import psutil

LONGEST_LINE_BYTES = 256 * 1024
_MOST_QUEUED_LINES = 64
_EXIT_SECONDS = 1


class LineProcess:
    """Threads do the reading and writing, since Windows cannot poll a pipe."""

    def __init__(self, command: list[str]) -> None:
        self._process = process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # A Python program then needs no flush, and prints any text.
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
        )
        self._unsent: Queue[bytes] = Queue()
        self._printed: Queue[bytes] = Queue(_MOST_QUEUED_LINES)
        self._has_ended = False
        Thread(target=_write_lines, args=(self._unsent, process.stdin), daemon=True).start()
        Thread(target=_read_lines, args=(process.stdout, self._printed), daemon=True).start()
        self.close = weakref.finalize(self, _stop, process, self._unsent)
        """Ends the process. This also happens when nothing refers to it, and at exit."""

    def send(self, line: bytes) -> bool:
        """False, and nothing is sent, if the process has left too many lines unread."""
        has_room = self._unsent.qsize() < _MOST_QUEUED_LINES
        if has_room:
            self._unsent.put(line + b"\n")
        return has_room

    def receive(self, seconds: float) -> bytes | None:
        """The next line, or None if none comes in time. Raises `EOFError` after the last one."""
        if not self._has_ended:
            try:
                if line := self._printed.get(timeout=max(0, seconds)):
                    return line
            except Empty:
                return None
        self._has_ended = True
        try:
            raise EOFError(f"exited with code {self._process.wait(_EXIT_SECONDS)}")
        except subprocess.TimeoutExpired:
            raise EOFError("closed its standard output") from None


def _write_lines(lines: Queue[bytes], pipe: IO[bytes]) -> None:
    # A broken pipe means that the process has ended, which the reader reports.
    with suppress(OSError), pipe:
        while line := lines.get():
            pipe.write(line)
            pipe.flush()


def _read_lines(pipe: IO[bytes], lines: Queue[bytes]) -> None:
    """A line that is too long is cut just past the limit. An empty one marks the end."""
    with pipe:
        while line := pipe.readline(LONGEST_LINE_BYTES + 1):
            lines.put(line)
            while line and not line.endswith(b"\n"):
                line = pipe.readline(LONGEST_LINE_BYTES)
    lines.put(b"")


def _stop(process: subprocess.Popen[bytes], unsent: Queue[bytes]) -> None:
    """Close its input, so that it can save its work and exit. Failing that, kill it."""
    unsent.put(b"")
    try:
        process.wait(_EXIT_SECONDS)
    except subprocess.TimeoutExpired:
        # A launcher, such as `npm start`, has the bot itself as a child.
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
        process.kill()
        process.wait()
