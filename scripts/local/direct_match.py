"""A local match with no server: a `Game`, built-in bots beside it, and other bots on pipes."""

import asyncio
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from fogline.engine import PlanRejected, View
from fogline.engine.game import game_on, world_of
from fogline.engine.model.history import History
from fogline.protocol import End
from fogline.scripts.bots import Bot
from fogline.scripts.bots.file_bot import load_bot
from fogline.scripts.common.runtime import Failure
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.outcome import MatchOutcome
from fogline.scripts.local.piped_bot import BotCrashed, PipedBot, piped_bot
from fogline.scripts.local.processes import ProcessOptions
from fogline.scripts.local.reports import HUNG, MISSED_DEADLINES_LIMIT, report_of
from fogline.server.match.missed_ticks import LATE, MissedTick
from fogline.server.match.settings import Settings
from fogline.server.player_stats import StatsRecorder
from fogline.server.replays.writer import save_replay


class DirectMatch:
    """A bot that crashes, hangs or never loads is ended, and the others play on."""

    def __init__(
        self, specs: Mapping[str, BotSpec], settings: Settings, options: ProcessOptions
    ) -> None:
        self._specs, self._settings, self._options = specs, settings, options
        setup = settings.setup()
        world = setup.new_world(list(specs))
        self._game = game_on(world, setup, History.starting_at(world))
        self._recorder = StatsRecorder()
        self._bots: dict[str, Bot | PipedBot] = {}
        self._processes = {name: AsyncExitStack() for name in specs}
        self._failures: dict[str, str] = {}
        self._crashes: dict[str, MissedTick] = {}
        self._missed: dict[int, dict[str, MissedTick]] = {}
        self._has_failed = False

    async def play(self, on_tick: Callable[[int], None]) -> None:
        try:
            await self._for_each_bot(self._start, self._specs)
            while self._bots and not (self._game.is_over or self._has_failed):
                await self._play_tick()
                on_tick(self._ticks_played)
        finally:
            await asyncio.gather(*(process.aclose() for process in self._processes.values()))

    async def outcome(self) -> MatchOutcome:
        game = self._game
        reason = "ERROR" if self._has_failed else "COMPLETED" if game.is_over else "STOPPED"
        checksum = None if self._has_failed else game.checksum
        result = End(reason, self._ticks_played, game.standings, self._settings.seed, checksum)
        stats, failures = self._recorder.players, self._failures
        reports = {
            name: report_of(name, spec, stats[name], failures.get(name), self._options)
            for name, spec in self._specs.items()
        }
        return MatchOutcome.of(result, reports)

    async def save_replay(self, path: Path) -> None:
        save_replay(self._game, path, missed=self._missed)

    @property
    def _ticks_played(self) -> int:
        return self._game.tick - self._settings.first_tick

    async def _for_each_bot(self, work: Callable[[str], Any], names: Mapping[str, object]) -> None:
        """At once, unless the bots share a terminal."""
        if self._options.is_debugging:
            for name in list(names):
                await work(name)
        # Built-in bots go last: they block this process, while the others think in their own.
        else:
            async with asyncio.TaskGroup() as tasks:
                for name in sorted(names, key=lambda name: self._specs[name].is_built_in):
                    tasks.create_task(work(name))
        await asyncio.sleep(0)  # Lets Ctrl-C in.

    async def _start(self, name: str) -> None:
        spec = self._specs[name]
        if spec.is_built_in:
            self._bots[name] = load_bot(spec.bot)
            return
        try:
            starting = piped_bot(name, spec, self._options)
            bot = await self._processes[name].enter_async_context(starting)
            await bot.load(self._options.connect_seconds)
        except Failure as failure:
            await self._drop(name, failure)
        else:
            self._bots[name] = bot

    async def _play_tick(self) -> None:
        game, recorder = self._game, self._recorder
        views = {name: game.view(name) for name in self._bots}
        plans: dict[str, Any] = {}
        rejections: dict[str, PlanRejected] = {}
        missed = self._missed[game.tick] = {}

        async def ask(name: str) -> None:
            asked_at = time.perf_counter()
            try:
                plans[name] = await self._plan_of(name, views[name])
            except PlanRejected as rejection:
                rejections[name], missed[name] = rejection, MissedTick.rejected(rejection)
            except TimeoutError:
                missed[name] = LATE
                return
            except Failure as failure:
                await self._drop(name, failure)
                return
            recorder.planned(name, time.perf_counter() - asked_at)

        recorder.opened(0)  # So each bot's time can count from when it was asked.
        await self._for_each_bot(ask, views)
        missed |= self._crashes
        try:
            rejections |= game.step({name: plans[name] for name in self._specs if name in plans})
        except Exception:
            traceback.print_exc()
            self._has_failed = True
            return
        for name, rejection in rejections.items():
            recorder.rejected(name, rejection)
            if isinstance(bot := self._bots[name], PipedBot):
                bot.log_rejection(views[name], rejection)
        recorder.resolved(world_of(game), self._specs, timed_out=True)
        for name in list(self._bots):
            if recorder.players[name].timeouts_in_a_row >= MISSED_DEADLINES_LIMIT:
                await self._drop(name, Failure(HUNG))

    async def _plan_of(self, name: str, view: View) -> Any:
        bot = self._bots[name]
        if isinstance(bot, PipedBot):
            plan, rejections = await bot.plan_for(view, self._settings.tick_seconds)
            # With no plan, the last of them was the bot's answer, and costs it the tick.
            answer = rejections.pop() if plan is None and rejections else None
            for stray in rejections:
                self._recorder.rejected(name, stray)
                bot.log_rejection(view, stray)
            if answer:
                raise answer
            return plan
        try:
            return bot.act(view)
        except Exception as error:
            raise Failure(f"crashed with {error!r}") from None

    async def _drop(self, name: str, failure: Failure) -> None:
        error = failure.error if isinstance(failure, BotCrashed) else None
        self._failures[name] = str(failure)
        self._crashes[name] = MissedTick("CRASHED", error or str(failure))
        self._bots.pop(name, None)
        await self._processes[name].aclose()
