"""Logging that never raises, so that a full disk costs log lines and not matches."""

import sys
from contextlib import suppress
from typing import TextIO

import structlog


class LossyLogger:
    """A structlog logger that drops the lines it cannot write."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    def _write(self, line: str) -> None:
        if self._stream:
            with suppress(OSError, ValueError):  # ValueError: closed, or the wrong encoding.
                self._stream.write(line + "\n")
                self._stream.flush()

    debug = info = warning = error = exception = critical = _write


def make_default_logging_lossy() -> None:
    """For a program that calls `serve` and leaves structlog to print to stdout."""
    if not structlog.is_configured():
        structlog.configure(logger_factory=lambda *_: LossyLogger(sys.stdout))
