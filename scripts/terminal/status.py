"""Telling the user when a match or a ladder pauses, or its connection is lost."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import click

from fogline.protocol import Entrant, Seat

_POLL_SECONDS = 1
_LOST = {"lost": "The connection is lost. Trying again."}


@contextmanager
def printing_status(client: Seat | Entrant, lines: Mapping[str, str]) -> Iterator[None]:
    """`lines` has what to print on a change to each status."""
    task = asyncio.create_task(_print_changes(client, {**lines, **_LOST}))
    try:
        yield
    finally:
        task.cancel()


async def _print_changes(client: Seat | Entrant, lines: Mapping[str, str]) -> None:
    printed = "running"
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        if not (client.is_connected or client.is_reconnecting):
            return  # The command says why it has ended.
        state = client.status if client.is_connected or client.status == "closed" else "lost"
        if state != printed and state in lines:
            click.echo(lines[state], err=True)
            printed = state
