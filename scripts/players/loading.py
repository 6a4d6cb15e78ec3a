"""Bots as objects with `act(view)`, for programs that play a `Game` themselves."""

from pathlib import Path

from fogline.scripts.bots import BUILT_IN, DEFAULT_BOT_SEED, Bot
from fogline.scripts.players.file_bot import FileBot
from fogline.scripts.players.specs import STDIO_PREFIX, bot_file


def load_bot(bot: str | Path, seed: str | int = DEFAULT_BOT_SEED) -> Bot:
    """A fresh bot, from a built-in bot's name, a Python file, a folder, a zip or `stdio:COMMAND`.

    Each call runs the file anew, with the modules that it imports from its own folder.
    Only built-in bots use `seed`.
    """
    if isinstance(bot, str) and bot in BUILT_IN:
        return BUILT_IN[bot](str(seed))
    if str(bot).startswith(STDIO_PREFIX) or str(bot).lower().endswith(".zip") or Path(bot).is_dir():
        # Imported here, since most programs need no event loop.
        from fogline.scripts.players.blocking_bot import blocking_bot

        return blocking_bot(str(bot))
    return FileBot(bot_file(bot))
