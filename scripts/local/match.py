"""One match between bots, on a server that lives only as long as it does."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from fogline.protocol import End
from fogline.scripts.bots.runner import launcher
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure
from fogline.scripts.embedded_server import serving
from fogline.scripts.local.bot_specs import Entrant
from fogline.scripts.local.processes import Quarters, run_process
from fogline.scripts.local.reports import BotReport, Trouble, report_of, ruleset_hint
from fogline.server.player_stats import StatsRecorder

_POLL_SECONDS = 0.25
_GOODBYE_SECONDS = 1
_MISSES_OF_A_HUNG_BOT = 3


@dataclass(frozen=True)
class Terms:
    """How bots that are programs of their own are treated."""

    logs: Path = Path("fogline-logs")
    connect_seconds: float = 30
    allows_network: bool = False


class LocalMatch:
    """A bot that crashes, hangs or never connects is ended, and the others play on."""

    def __init__(self, admin: Admin, created: Any, monitor: StatsRecorder, terms: Terms) -> None:
        self.admin, self.id, self.watch_url = admin, created["id"], created["watch_url"]
        self._rules, self._monitor, self._terms = created["settings"]["rules"], monitor, terms
        self._quarters = Quarters(admin.url, terms.logs, terms.allows_network)
        self._entrants: dict[str, Entrant] = {}
        self._playing: dict[str, asyncio.Task[None]] = {}
        self._troubles: dict[str, str] = {}

    async def seat(self, entrants: dict[str, Entrant]) -> None:
        """Everyone is registered before anyone connects, so the order of seats is certain."""
        seats = [await self.admin.register(self.id, name) for name in entrants]
        self._entrants = entrants
        self._playing = {seat["name"]: asyncio.create_task(self._play(seat)) for seat in seats}

    async def result(self, note_ticks: Callable[[int], None] = lambda _: None) -> End:
        connect_by = time.monotonic() + self._terms.connect_seconds
        while (summary := await self.admin.summary(self.id))["status"] != "finished":
            note_ticks(summary["ticks"])
            self._end_the_unresponsive(is_late=time.monotonic() > connect_by)
            await self._keep_it_going(in_lobby=summary["status"] == "lobby")
            if playing := [task for task in self._playing.values() if not task.done()]:
                await asyncio.wait(playing, timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
        await asyncio.wait(self._playing.values(), timeout=_GOODBYE_SECONDS)
        await self.dismiss_bots()
        return msgspec.convert(summary, End)

    def reports(self) -> dict[str, BotReport]:
        return {name: self._report(name, entrant) for name, entrant in self._entrants.items()}

    async def dismiss_bots(self) -> None:
        for task in self._playing.values():
            if not task.cancelling():  # A second cancel would cut its clean-up short.
                task.cancel()
        await asyncio.gather(*self._playing.values(), return_exceptions=True)

    async def _play(self, seat: dict[str, str]) -> None:
        name, entrant = seat["name"], self._entrants[seat["name"]]
        try:
            if entrant.is_built_in:
                await launcher(entrant.bot)(seat["url"], seat["token"])
                return
            status = await run_process(entrant, seat, self._quarters)
            # Once the match is over, bots exit with any status that they like.
            if (await self.admin.summary(self.id))["status"] != "finished":
                self._troubles[name] = f"exited early, with status {status}"
        except Failure as error:
            self._troubles[name] = str(error)
        except Exception as error:
            self._troubles[name] = f"crashed with {error!r}"

    def _end_the_unresponsive(self, is_late: bool) -> None:
        for name, task in self._playing.items():
            conduct = self._monitor.players[name]
            if task.done() or task.cancelling() or self._entrants[name].is_built_in:
                continue
            if is_late and not conduct.has_connected:
                self._troubles[name] = f"did not connect in {self._terms.connect_seconds:g} s"
                task.cancel()
            elif conduct.timeouts_in_a_row >= _MISSES_OF_A_HUNG_BOT:
                self._troubles[name] = (
                    f"hung: no plan for {_MISSES_OF_A_HUNG_BOT} deadlines in a row"
                )
                task.cancel()

    async def _keep_it_going(self, in_lobby: bool) -> None:
        left = [name for name, task in self._playing.items() if not task.done()]
        are_connected = all(self._monitor.players[name].has_connected for name in left)
        with suppress(Failure):  # It may have finished meanwhile.
            if not left:
                await self.admin.control(self.id, "stop")
            elif in_lobby and are_connected:
                await self.admin.control(self.id, "start")

    def _report(self, name: str, entrant: Entrant) -> BotReport:
        conduct, trouble = self._monitor.players[name], None
        log = None if entrant.is_built_in else str(self._quarters.log_of(name))
        if what := self._troubles.get(name):
            lines = self._quarters.last_lines(name) if log else []
            is_command = log and not entrant.is_file
            trouble = Trouble(
                what, lines, ruleset_hint(self._rules, conduct, lines) if is_command else None
            )
        return report_of(conduct, log, trouble)


@asynccontextmanager
async def local_match(
    entrants: Sequence[Entrant], settings: dict[str, Any], terms: Terms, port: int = 0
) -> AsyncIterator[LocalMatch]:
    """In a scenario the bots take its players' seats and names, in order."""
    names = [entrant.name for entrant in entrants]
    if scenario := settings.get("scenario"):
        names = [*scenario["players"], *names[len(scenario["players"]) :]][: len(names)]
    monitor = StatsRecorder()
    async with (
        serving(port=port, _monitor=monitor) as server,
        Admin(server.url, server.admin_token) as admin,
    ):
        # The seed is shorter than a server's own, to be typed again.
        defaults = {"seed": secrets.token_hex(8), "min_players": len(names)}
        match = LocalMatch(admin, await admin.create(defaults | settings), monitor, terms)
        try:
            await match.seat(dict(zip(names, entrants, strict=True)))
            yield match
        finally:
            await match.dismiss_bots()
