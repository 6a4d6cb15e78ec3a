"""Playing one seat on a server with a bot."""

import contextlib
from collections.abc import Awaitable, Callable

import click

from fogline.engine import Plan, View
from fogline.engine.text import printable
from fogline.protocol import End, PlanRejected, Seat, connect
from fogline.scripts.bots import Bot
from fogline.scripts.bots.answers import ask
from fogline.scripts.bots.file_bot import load_bot
from fogline.scripts.bots.stdio_bot import Answer

AnswerTo = Callable[[View, float], Awaitable[Answer]]
"""Asks a bot for its plan, given a view and the seconds that are left."""

_TOO_LATE = ("TICK_MISMATCH", "COMMAND_WINDOW_CLOSED")


async def play(answer_to: AnswerTo, seat: Seat) -> End:
    """A late or rejected plan costs the bot that tick, and nothing more."""
    async for view in seat:
        plan, rejections = await answer_to(view, seat.seconds_left)
        needs_plan = plan is None and bool(rejections)
        if plan is not None:
            try:
                await seat.submit(plan)
            except PlanRejected as rejection:
                needs_plan = rejection.error not in _TOO_LATE
                if seat.result is None:
                    rejections.append(rejection)
        elif not rejections:
            _report(view, "no plan came before the deadline")
        for problem in rejections:
            _report(view, str(problem))
        if needs_plan:
            # Send an empty plan, or lockstep would wait for this player until the deadline.
            with contextlib.suppress(PlanRejected):
                await seat.submit(Plan())
    assert seat.result
    return seat.result


def _report(view: View, problem: str) -> None:
    click.echo(printable(f"{view.player}, tick {view.tick}: {problem}"), err=True)


def answers_of(bot: Bot) -> AnswerTo:
    """For a bot that is quick enough to think on the event loop."""

    async def answer_to(view: View, seconds: float) -> Answer:
        return ask(bot, view, seconds)

    return answer_to


def launcher(name: str) -> Callable[[str, str], Awaitable[End]]:
    """Returns a function that plays the built-in bot `name`, given a socket URL and a token."""

    async def launch(url: str, token: str) -> End:
        answer_to = answers_of(load_bot(name))
        async with connect(url, token) as seat:
            return await play(answer_to, seat)

    return launch
