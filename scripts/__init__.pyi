from .bots import Bot as Bot
from .players.answers import BotError as BotError
from .players.loading import load_bot as load_bot
