"""`fogline bot` on a short ladder, whose server is in this process."""

import asyncio
import contextlib
from asyncio.subprocess import PIPE
from functools import partial
from subprocess import CompletedProcess

from fogline.scripts.players.open_bot import play_built_in
from tests.commands import FOGLINE, PATIENCE_SECONDS, environment
from tests.live import running


class ShortLadder:
    def __init__(self, live, entrant):
        self.live, self.entrant = live, entrant

    async def play(self, *arguments, cwd):
        """Runs `fogline bot` as the entrant, to its end."""
        seat = "--url", self.entrant["url"], "--token", self.entrant["token"]
        process = await asyncio.create_subprocess_exec(
            *(*FOGLINE, "bot", *arguments, *seat),
            **{"cwd": cwd, "env": environment(), "stdout": PIPE, "stderr": PIPE},
        )
        try:
            printed = await asyncio.wait_for(process.communicate(), PATIENCE_SECONDS)
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.terminate()
        return CompletedProcess(arguments, process.returncode, *(x.decode() for x in printed))

    async def row(self):
        return (await self.live.public.get("/api/ladders/cup/entrants/ada")).json()


@contextlib.asynccontextmanager
async def short_ladder(**settings):
    """`ada` has signed up, and the only other entrant is the house bot `idle`."""
    async with running(bots={"idle": partial(play_built_in, "idle")}) as live:
        request = {"name": "cup", "settings": {"ticks": 3} | settings, "house_bots": ["idle"]}
        (await live.admin.post("/api/ladders", json=request)).raise_for_status()
        entrant = await live.admin.post("/api/ladders/cup/entrants", json={"name": "ada"})
        yield ShortLadder(live, entrant.json())
