"""One match between bots, on an embedded server that stops when the match ends."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from fogline.engine.custom_rules import rules_from
from fogline.protocol import End
from fogline.scripts.bots.runner import launcher
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.options import check_seats
from fogline.scripts.common.runtime import Failure
from fogline.scripts.embedded_server import serving
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.processes import ProcessEnv, run_process
from fogline.scripts.local.reports import BotFailure, BotReport, report_of, ruleset_hint
from fogline.server.player_stats import StatsRecorder

_POLL_SECONDS = 0.25
_BOT_EXIT_SECONDS = 1
_MISSED_DEADLINES_LIMIT = 3


@dataclass(frozen=True)
class ProcessOptions:
    """Options for the bots that run as separate processes."""

    logs: Path = Path("fogline-logs")
    connect_seconds: float = 30
    allows_network: bool = False


class LocalMatch:
    """A bot that crashes, hangs or never connects is ended, and the others play on."""

    def __init__(
        self, admin: Admin, created: Any, recorder: StatsRecorder, process_options: ProcessOptions
    ) -> None:
        self.admin, self.id, self.watch_url = admin, created["id"], created["watch_url"]
        settings = created["settings"]
        self._base = rules_from(settings.get("custom_rules", settings["rules"])).base
        self._recorder, self._process_options = recorder, process_options
        self._process_env = ProcessEnv(
            admin.url, process_options.logs, process_options.allows_network
        )
        self._specs: dict[str, BotSpec] = {}
        self._playing: dict[str, asyncio.Task[None]] = {}
        self._failures: dict[str, str] = {}

    async def start_bots(self, specs: dict[str, BotSpec]) -> None:
        """Register every bot before starting any, so that seats are taken in the given order."""
        seats = [await self.admin.register(self.id, name) for name in specs]
        self._specs = specs
        self._playing = {seat["name"]: asyncio.create_task(self._play(seat)) for seat in seats}

    async def result(self, on_progress: Callable[[int], None] = lambda _: None) -> End:
        connect_by = time.monotonic() + self._process_options.connect_seconds
        while (summary := await self.admin.summary(self.id))["status"] != "finished":
            on_progress(summary["ticks"])
            self._stop_unresponsive_bots(is_late=time.monotonic() > connect_by)
            await self._start_or_stop_match(in_lobby=summary["status"] == "lobby")
            if playing := [task for task in self._playing.values() if not task.done()]:
                await asyncio.wait(playing, timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
        await asyncio.wait(self._playing.values(), timeout=_BOT_EXIT_SECONDS)
        await self.stop_bots()
        return msgspec.convert(summary, End)

    def reports(self) -> dict[str, BotReport]:
        return {name: self._report(name, spec) for name, spec in self._specs.items()}

    async def stop_bots(self) -> None:
        for task in self._playing.values():
            if not task.cancelling():  # A second cancel would cut its clean-up short.
                task.cancel()
        await asyncio.gather(*self._playing.values(), return_exceptions=True)

    async def _play(self, seat: dict[str, str]) -> None:
        name, spec = seat["name"], self._specs[seat["name"]]
        try:
            if spec.is_built_in:
                await launcher(spec.bot)(seat["url"], seat["token"])
                return
            status = await run_process(spec, seat, self._process_env)
            # Once the match is over, bots exit with any status that they like.
            if (await self.admin.summary(self.id))["status"] != "finished":
                self._failures[name] = f"exited early, with status {status}"
        except Failure as error:
            self._failures[name] = str(error)
        except Exception as error:
            self._failures[name] = f"crashed with {error!r}"

    def _stop_unresponsive_bots(self, is_late: bool) -> None:
        for name, task in self._playing.items():
            stats = self._recorder.players[name]
            if task.done() or task.cancelling() or self._specs[name].is_built_in:
                continue
            if is_late and not stats.has_connected:
                self._failures[name] = (
                    f"did not connect in {self._process_options.connect_seconds:g} s"
                )
                task.cancel()
            elif stats.timeouts_in_a_row >= _MISSED_DEADLINES_LIMIT:
                self._failures[name] = (
                    f"hung: no plan for {_MISSED_DEADLINES_LIMIT} deadlines in a row"
                )
                task.cancel()

    async def _start_or_stop_match(self, in_lobby: bool) -> None:
        left = [name for name, task in self._playing.items() if not task.done()]
        are_connected = all(self._recorder.players[name].has_connected for name in left)
        with suppress(Failure):  # It may have finished meanwhile.
            if not left:
                await self.admin.control(self.id, "stop")
            elif in_lobby and are_connected:
                await self.admin.control(self.id, "start")

    def _report(self, name: str, spec: BotSpec) -> BotReport:
        stats, failure = self._recorder.players[name], None
        log = None if spec.is_built_in else str(self._process_env.log_of(name))
        if what := self._failures.get(name):
            lines = self._process_env.last_lines(name) if log else []
            is_command = log and not spec.is_file
            failure = BotFailure(
                what, lines, ruleset_hint(self._base, stats, lines) if is_command else None
            )
        return report_of(stats, log, failure)


@asynccontextmanager
async def local_match(
    specs: Sequence[BotSpec],
    settings: dict[str, Any],
    process_options: ProcessOptions,
    port: int = 0,
) -> AsyncIterator[LocalMatch]:
    """In a scenario the bots take its players' seats and names, in order."""
    names = [spec.name for spec in specs]
    if scenario := settings.get("scenario"):
        names = [*scenario["players"], *names[len(scenario["players"]) :]][: len(names)]
    check_seats(settings.get("rules"), len(names))
    async with (
        serving(port=port) as (server, registry),
        Admin(server.url, server.admin_token) as admin,
    ):
        # Shorter than the server's default seed, so that the user can retype it as --seed.
        defaults = {"seed": secrets.token_hex(8), "min_players": len(names)}
        created = await admin.create(defaults | settings)
        recorder = (await registry.unfinished(created["id"])).record_stats()
        match = LocalMatch(admin, created, recorder, process_options)
        try:
            await match.start_bots(dict(zip(names, specs, strict=True)))
            yield match
        finally:
            await match.stop_bots()
