"""One match between bots, on a server that lives only as long as it does."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import msgspec

from fogline.protocol import ConnectionFailed, End
from fogline.scripts.admin import Admin
from fogline.scripts.entrants import Entrant
from fogline.scripts.hosting import serving
from fogline.scripts.runtime import Failure

_POLL_SECONDS = 0.25
_GOODBYE_SECONDS = 2


@dataclass
class LocalMatch:
    admin: Admin
    id: str
    watch_link: str
    failures: dict[str, str] = field(default_factory=dict)
    """What went wrong, by the name of the bot."""
    _playing: list[asyncio.Task[None]] = field(default_factory=list)

    async def seat(self, entrants: Sequence[Entrant], names: Sequence[str]) -> None:
        """Everyone is registered before anyone connects, so the order of seats is certain."""
        seats = [await self.admin.register(self.id, name) for name in names]
        self._playing = [
            asyncio.create_task(self._play(entrant, seat))
            for entrant, seat in zip(entrants, seats, strict=True)
        ]

    async def result(self, note_ticks: Callable[[int], None] = lambda _: None) -> End:
        """Wait for the end. A bot that fails before the start, or the last to fail, causes it."""
        while (summary := await self.admin.summary(self.id))["status"] != "finished":
            note_ticks(summary["ticks"])
            all_gone = all(task.done() for task in self._playing)
            if all_gone or (self.failures and summary["status"] == "lobby"):
                with suppress(Failure):  # It may have finished meanwhile.
                    await self.admin.control(self.id, "stop")
            playing = [task for task in self._playing if not task.done()]
            if playing:
                await asyncio.wait(playing, timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
        await asyncio.wait(self._playing, timeout=_GOODBYE_SECONDS)
        return msgspec.convert(summary, End)

    async def dismiss_bots(self) -> None:
        for task in self._playing:
            task.cancel()
        await asyncio.gather(*self._playing, return_exceptions=True)

    async def _play(self, entrant: Entrant, seat: dict[str, str]) -> None:
        try:
            await entrant.play(seat["url"], seat["token"])
        except (Failure, ConnectionFailed) as error:
            self.failures[seat["name"]] = str(error)
        except Exception as error:
            self.failures[seat["name"]] = f"crashed with {error!r}"


@asynccontextmanager
async def local_match(
    entrants: Sequence[Entrant], settings: dict[str, Any], port: int = 0
) -> AsyncIterator[LocalMatch]:
    """In a scenario the bots take its players' seats and names, in order."""
    names = [entrant.name for entrant in entrants]
    if scenario := settings.get("scenario"):
        names = [*scenario["players"], *names[len(scenario["players"]) :]][: len(names)]
    async with serving(port=port) as server, Admin(server.url, server.admin_token) as admin:
        # Shorter than a server's own, to be typed again.
        defaults = {"seed": secrets.token_hex(8), "min_players": len(names)}
        created = await admin.create(defaults | settings)
        link = f"{created['watch_url']}#token={created['watch_token']}"
        match = LocalMatch(admin, created["id"], link)
        try:
            await match.seat(entrants, names)
            yield match
        finally:
            await match.dismiss_bots()
