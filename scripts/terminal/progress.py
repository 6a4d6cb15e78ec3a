"""A progress bar for long commands."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

ShowProgress = Callable[[str, int, int], None]
"""Takes what is going on, how much of it is done, and how much there is."""

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar() -> Iterator[ShowProgress]:
    """On stderr: a bar on a terminal, and elsewhere a line now and then."""
    console = Console(stderr=True, highlight=False, soft_wrap=True)  # Links must stay whole.
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4)
    row, printed_at = bar.add_task("Starting", total=None), time.monotonic()
    is_terminal = console.is_terminal

    def show(stage: str, done: int, total: int) -> None:
        nonlocal printed_at
        if is_terminal:
            bar.update(row, description=stage, completed=done, total=total)
        elif time.monotonic() - printed_at > _SECONDS_BETWEEN_LINES:
            console.print(f"{stage}: {done} of {total}")
            printed_at = time.monotonic()

    with bar if is_terminal else nullcontext():
        yield show
