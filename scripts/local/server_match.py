"""A local match on an embedded server, which commands, spectators and people connect to."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from fogline.engine import Plan, PlanRejected, View
from fogline.protocol import End, Seat, connect
from fogline.scripts.bots.runner import launcher
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure
from fogline.scripts.embedded_server import serving
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.outcome import MatchOutcome
from fogline.scripts.local.piped_bot import BotCrashed, PipedBot, piped_bot
from fogline.scripts.local.processes import ProcessOptions, SeatAddress, started_process
from fogline.scripts.local.reports import HUNG, MISSED_DEADLINES_LIMIT, report_of
from fogline.server.hosting.runner import MatchRunner
from fogline.server.match.missed_ticks import LATE, MissedTick

_POLL_SECONDS = 0.25
_BOT_EXIT_SECONDS = 1


class ServerMatch:
    """A bot that crashes, hangs or never connects is ended, and the others play on."""

    def __init__(
        self, admin: Admin, created: Any, runner: MatchRunner, options: ProcessOptions
    ) -> None:
        self.admin, self.id, self.watch_url = admin, created["id"], created["watch_url"]
        self._runner, self._options = runner, options
        self._rules = runner.stored.settings.ruleset()
        self._recorder = runner.record_stats()
        self._specs: Mapping[str, BotSpec] = {}
        self._playing: dict[str, asyncio.Task[None]] = {}
        self._failures: dict[str, str] = {}

    async def start_bots(self, specs: Mapping[str, BotSpec]) -> None:
        """Register every bot before starting any, so that seats are taken in the given order."""
        seats = [await self.admin.register(self.id, name) for name in specs]
        self._specs = specs
        self._playing = {seat["name"]: asyncio.create_task(self._play(seat)) for seat in seats}

    async def play(self, on_tick: Callable[[int], None] = lambda _: None) -> None:
        connect_by = time.monotonic() + self._options.connect_seconds
        while (summary := await self.admin.summary(self.id))["status"] != "finished":
            on_tick(summary["ticks"])
            self._stop_unresponsive_bots(is_late=time.monotonic() > connect_by)
            await self._start_or_stop_match(in_lobby=summary["status"] == "lobby")
            if playing := [task for task in self._playing.values() if not task.done()]:
                await asyncio.wait(playing, timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
        await asyncio.wait(self._playing.values(), timeout=_BOT_EXIT_SECONDS)

    async def outcome(self) -> MatchOutcome:
        """Stops the match, if it is still going."""
        await self._runner.stop()
        await self.stop_bots()
        stats, failures, base = self._recorder.players, self._failures, self._rules.base
        reports = {
            name: report_of(name, spec, stats[name], failures.get(name), self._options, base)
            for name, spec in self._specs.items()
        }
        return MatchOutcome.of(msgspec.convert(await self.admin.summary(self.id), End), reports)

    async def save_replay(self, path: Path) -> None:
        await asyncio.to_thread(path.write_bytes, await self.admin.replay(self.id))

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
            elif spec.is_command:
                await self._run_command(
                    name, SeatAddress(self.admin.url, seat["url"], seat["token"])
                )
            else:
                await self._relay(name, seat["url"], seat["token"])
        except BotCrashed as crash:
            self._fail(name, str(crash), crash.error)
        except Failure as error:
            self._fail(name, str(error))
        except Exception as error:
            self._fail(name, f"crashed with {error!r}")

    async def _run_command(self, name: str, address: SeatAddress) -> None:
        async with started_process(name, self._specs[name], self._options, address) as started:
            await started.process.wait()
        # Once the match is over, bots exit with any status that they like.
        if not self._runner.is_finished():
            raise Failure(started.why_it_ended())

    async def _relay(self, name: str, url: str, token: str) -> None:
        """Hold the seat of a bot on pipes, which so needs neither a token nor a network."""
        async with piped_bot(name, self._specs[name], self._options) as bot:
            await bot.load(self._options.connect_seconds)
            async with connect(url, token) as seat:
                async for view in seat:
                    await self._relay_tick(bot, seat, view)

    async def _relay_tick(self, bot: PipedBot, seat: Seat, view: View) -> None:
        seconds = self._runner.stored.settings.tick_seconds
        try:
            plan, rejections = await bot.plan_to_submit(view, seconds)
        except TimeoutError:
            return
        for problem in rejections:
            bot.log_rejection(view, problem)
            if plan is None:
                self._runner.count_rejection(view.player, problem)  # The replay then has it too.
            else:
                self._recorder.rejected(view.player, problem)
        # With no valid plan send an empty one, or lockstep would wait until the deadline.
        try:
            await seat.submit(plan or Plan())
        except PlanRejected as rejection:
            bot.log_rejection(view, rejection)
            if MissedTick.rejected(rejection).reason != LATE.reason:
                with suppress(PlanRejected):
                    await seat.submit(Plan())

    def _fail(self, name: str, what: str, error: str | None = None) -> None:
        self._failures[name] = what
        self._runner.report_crash(name, error or what)

    def _stop_unresponsive_bots(self, is_late: bool) -> None:
        for name, task in self._playing.items():
            stats = self._recorder.players[name]
            if task.done() or task.cancelling() or self._specs[name].is_built_in:
                continue
            if is_late and not stats.has_connected:
                self._fail(name, f"did not connect in {self._options.connect_seconds:g} s")
                task.cancel()
            elif stats.timeouts_in_a_row >= MISSED_DEADLINES_LIMIT:
                self._fail(name, HUNG)
                task.cancel()

    async def _start_or_stop_match(self, in_lobby: bool) -> None:
        left = [name for name, task in self._playing.items() if not task.done()]
        are_connected = all(self._recorder.players[name].has_connected for name in left)
        with suppress(Failure):  # It may have finished meanwhile.
            if not left:
                await self.admin.control(self.id, "stop")
            elif in_lobby and are_connected:
                await self.admin.control(self.id, "start")


@asynccontextmanager
async def server_match(
    specs: Mapping[str, BotSpec],
    settings: dict[str, Any],
    options: ProcessOptions,
    port: int = 0,
    has_people: bool = False,
) -> AsyncIterator[ServerMatch]:
    """`specs` are by player name. Only people need pages, the seed and `MANUAL` plans."""
    async with (
        serving(port=port, is_for_local_bots=not has_people) as (server, registry),
        Admin(server.url, server.admin_token) as admin,
    ):
        created = await admin.create(settings)
        runner = await registry.unfinished(created["id"])
        match = ServerMatch(admin, created, runner, options)
        try:
            await match.start_bots(specs)
            yield match
        finally:
            await match.stop_bots()
