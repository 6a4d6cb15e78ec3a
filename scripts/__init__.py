"""The `fogline` command and its bots. Only the names in `__all__` are public."""

from fogline.scripts.bots import Bot
from fogline.scripts.players.answers import BotError
from fogline.scripts.players.loading import load_bot

__all__ = ["Bot", "BotError", "load_bot"]
