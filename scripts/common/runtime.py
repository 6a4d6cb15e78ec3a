"""What every command needs: an event loop, a clean stop, logs, and a way to fail."""

import asyncio
import gc
import json
import logging
import re
import signal
import sys
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, TypeVar

import click
import msgspec

from fogline.engine.text import is_harmless, printable
from fogline.scripts.common import Failure as Failure

Result = TypeVar("Result")

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_NOT_PLAIN_ASCII = re.compile(r"[^ -~]")


def say(*lines: str, err: bool = False) -> None:
    """Print lines that may hold other people's text, to stderr if `err`."""
    click.echo("\n".join(map(printable, lines)), err=err)


def print_json(value: object) -> None:
    """JSON itself escapes only ASCII's control codes, and a terminal obeys others too."""

    def escape(found: re.Match[str]) -> str:
        return found[0] if is_harmless(found[0]) else json.dumps(found[0])[1:-1]

    click.echo(_NOT_PLAIN_ASCII.sub(escape, msgspec.json.encode(value).decode()).encode())


def interrupt(*_: object) -> None:
    raise KeyboardInterrupt


def loop_factory() -> Callable[[], asyncio.AbstractEventLoop]:
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop
    return uvloop.new_event_loop


def collect_garbage_rarely() -> None:
    """A tick allocates and frees many objects. This threshold is above one tick's worth, so the
    collector runs only when garbage really accumulates."""
    gc.freeze()
    gc.set_threshold(300_000, 1, 1)


def run(main: Coroutine[Any, Any, Result]) -> Result:
    """Ctrl-C or SIGTERM cancels `main`, which may tidy up. A second one stops at once."""
    with asyncio.Runner(loop_factory=loop_factory()) as runner:
        loop = runner.get_loop()
        task = loop.create_task(main)

        def cancel(*_: object) -> None:
            _on_stop_signals(interrupt)
            loop.call_soon_threadsafe(task.cancel)

        _on_stop_signals(cancel)
        try:
            return loop.run_until_complete(task)
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            _on_stop_signals(interrupt)


async def first_of(*coroutines: Coroutine[Any, Any, object]) -> None:
    """Run them until one ends, and cancel the others. Raises what any of them has raised."""
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome


def _on_stop_signals(handler: Callable[..., None]) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, handler)


def stop_on_hang_up() -> None:
    """Treat the two SIGHUPs of a closing terminal as one SIGTERM, unless run under `nohup`."""

    def stop(*_: object) -> None:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.raise_signal(signal.SIGTERM)

    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, stop)


def _printable_values(_logger: object, _level: str, entry: Mapping[str, Any]) -> dict[str, Any]:
    """For a log on a terminal. Only a traceback keeps its line breaks."""
    escaped = dict(entry)
    for key, value in entry.items():
        if isinstance(value, str):
            lines = value.split("\n") if key == "exception" else [value]
            escaped[key] = "\n".join(map(printable, lines))
    return escaped


def start_logging(level: int = logging.WARNING) -> None:
    """To stderr: readable on a terminal, JSON otherwise."""
    import structlog

    from fogline.server.logs import LossyLogger

    shared: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    # Plain tracebacks: the pretty ones print local variables, which hold tokens and seeds.
    rendering: list[structlog.typing.Processor] = (
        [
            structlog.processors.format_exc_info,
            _printable_values,
            structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback),
        ]
        if sys.stderr.isatty()
        else [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    )
    structlog.configure(
        processors=[*shared, *rendering],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: LossyLogger(sys.stderr),
    )
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=shared,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendering],
        )
    )
    logging.basicConfig(handlers=[libraries], level=logging.WARNING, force=True)
