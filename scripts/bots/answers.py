"""Asking any bot for one tick's plan, as data that a pipe or a socket can carry."""

from fogline.engine import View
from fogline.engine.model.plan_validation import PlanRejected, plan_data
from fogline.scripts.bots import Bot
from fogline.scripts.bots.stdio_bot import Answer, StdioBot


def ask(bot: Bot, view: View, seconds_left: float) -> Answer:
    """Raises `BotError` if the bot crashes. Only a stdio bot can be left behind at the deadline."""
    if isinstance(bot, StdioBot):
        return bot.answer(view, seconds_left)
    try:
        return Answer(plan_data(bot.act(view)), [])
    except PlanRejected as rejection:
        return Answer(None, [rejection])
