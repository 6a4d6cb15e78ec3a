"""Bots as objects with `act(view)`, for programs that play a `Game` themselves."""

from pathlib import Path

from fogline.scripts.bots import BUILT_IN, DEFAULT_BOT_SEED, Bot
from fogline.scripts.players.file_bot import STDIO_PREFIX, FileBot, bot_file


def load_bot(bot: str | Path, seed: str | int = DEFAULT_BOT_SEED) -> Bot:
    """A fresh bot, from a built-in bot's name, a Python file with `act(view)`, or `stdio:COMMAND`.

    Each call runs the file anew, with the modules that it imports from its own folder.
    Only built-in bots use `seed`.
    """
    if isinstance(bot, str) and bot in BUILT_IN:
        return BUILT_IN[bot](str(seed))
    if isinstance(bot, str) and bot.startswith(STDIO_PREFIX):
        # Imported here, because every file bot's process loads this module.
        from fogline.scripts.players.stdio_bot import BlockingStdioBot

        return BlockingStdioBot(bot)
    return FileBot(bot_file(bot))
