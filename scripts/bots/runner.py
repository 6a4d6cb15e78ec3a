"""Playing one seat with a bot."""

import contextlib
from collections.abc import Awaitable, Callable

import click

from fogline.engine import Plan
from fogline.engine.text import printable
from fogline.protocol import End, PlanRejected, Seat, connect
from fogline.scripts.bots import Bot
from fogline.scripts.bots.file_bot import load_bot

_TOO_LATE = ("TICK_MISMATCH", "COMMAND_WINDOW_CLOSED")


async def play(bot: Bot, seat: Seat) -> End:
    """A rejected plan costs the bot that tick, and nothing more."""
    async for view in seat:
        try:
            await seat.submit(bot.act(view))
        except PlanRejected as rejection:
            if seat.result is None:
                click.echo(printable(f"{view.player}, tick {view.tick}: {rejection}"), err=True)
            if rejection.error not in _TOO_LATE:
                # Send an empty plan, or lockstep would wait for this player until the deadline.
                with contextlib.suppress(PlanRejected):
                    await seat.submit(Plan())
    assert seat.result
    return seat.result


def launcher(name: str) -> Callable[[str, str], Awaitable[End]]:
    """Returns a function that plays the built-in bot `name`, given a socket URL and a token."""

    async def launch(url: str, token: str) -> End:
        async with connect(url, token) as seat:
            return await play(load_bot(name), seat)

    return launch
