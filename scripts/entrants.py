"""The bots of a local match: what they are called, and how each is run."""

import asyncio
import contextlib
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from fogline.scripts.bot_files import bot_file
from fogline.scripts.bots import BUILT_IN
from fogline.scripts.playing import launcher
from fogline.scripts.runtime import Failure
from fogline.server.roster import numbered


@dataclass(frozen=True)
class Entrant:
    name: str
    bot: str
    """A built-in bot's name, or a file."""

    async def play(self, url: str, token: str) -> None:
        """Raises `Failure` if the bot does."""
        if self.bot in BUILT_IN:
            await launcher(self.bot)(url, token)
            return
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "fogline.scripts", "bot", "--quiet", "--", self.bot),
            env=os.environ | {"FOGLINE_URL": url, "FOGLINE_TOKEN": token},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=sys.stderr.fileno(),
            start_new_session=True,
        )
        try:
            if status := await process.wait():
                raise Failure(f"exited with status {status}")
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def entrants_from(bots: Sequence[str]) -> list[Entrant]:
    entrants: dict[str, Entrant] = {}
    for bot in bots:
        name = numbered(_tidy(bot if bot in BUILT_IN else bot_file(bot).stem), entrants)
        entrants[name] = Entrant(name, bot)
    return list(entrants.values())


def _tidy(name: str) -> str:
    tidied = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:24]
    return tidied if len(tidied) >= 3 else f"bot_{tidied}".rstrip("_")
