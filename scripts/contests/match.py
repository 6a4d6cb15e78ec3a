"""Playing one local match: the server's referee in this process, and a task for each bot."""

import asyncio
import dataclasses
import secrets
import time
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from fogline.engine import PlanRejected, Rules
from fogline.engine.model.events import failure_of
from fogline.engine.model.notes import NotesByPlayer
from fogline.engine.model.plan_validation import malformed
from fogline.engine.model.world import World
from fogline.protocol import End
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.options import check_seats, with_flags
from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.reports import BotStats, MatchOutcome
from fogline.scripts.players.answers import Answer
from fogline.scripts.players.notes_file import Notebook, notes_path, save_notes
from fogline.scripts.players.open_bot import open_bot
from fogline.scripts.players.play_seat import SeatAccess
from fogline.scripts.players.processes import ProcessOptions, SeatAddress
from fogline.scripts.players.specs import BotSpec, seated
from fogline.server.errors import ApiError
from fogline.server.local.match import LocalMatch, local_match
from fogline.server.match.forfeits import HUNG_AFTER_DEADLINES
from fogline.server.match.settings import Settings
from fogline.server.match.settings_request import read_settings


@dataclass(frozen=True)
class MatchJob:
    specs: Sequence[BotSpec]
    """In the order of their seats."""
    settings: dict[str, Any]
    """As the HTTP API takes them. A local match is always in lockstep, with forfeits."""
    options: ProcessOptions
    replay: Path | None = None


async def play_match(
    job: MatchJob,
    on_tick: Callable[[], None] = lambda: None,
    on_cancel: Callable[[MatchOutcome], None] = lambda _: None,
) -> MatchOutcome:
    """If it is cancelled, the ticks so far are saved, and `on_cancel` is told how they went."""
    settings = checked_settings(job.specs, job.settings)
    settings = replace(settings, absent_seconds=job.options.connect_seconds, bots_only=True)
    specs = seated(job.specs, settings.scenario_players)
    bots, has_commands = (
        _Bots(specs, job.options, on_tick, settings.first_tick),
        any(s.is_command for s in job.specs),
    )
    async with local_match(settings, specs, bots, has_commands) as match:

        async def saved_outcome() -> MatchOutcome:
            outcome = bots.outcome(await match.result(), settings.ruleset())
            if job.replay and (replay := await match.replay()):
                with file_errors(job.replay):
                    job.replay.write_bytes(replay)
                    if job.replay.is_file():  # Not beside a pipe or a device.
                        notes_path(job.replay).unlink(missing_ok=True)
                        save_notes(notes_path(job.replay), outcome.result.checksum, bots.notes())
            return outcome

        try:
            await bots.play(match)
        except asyncio.CancelledError:
            on_cancel(await saved_outcome())
            raise
        return await saved_outcome()


def checked_settings(specs: Sequence[BotSpec], settings: dict[str, Any]) -> Settings:
    """Raises `Failure`, which names the flag, if these bots cannot play such a match."""
    check_seats(settings.get("rules"), len(specs))
    # Shorter than the server's default seed, so that the user can retype it as --seed.
    defaults = {"seed": secrets.token_hex(8), "min_players": len(specs)}
    try:
        return read_settings(defaults | settings | {"pacing": "lockstep", "forfeits": True})
    except ApiError as error:
        raise Failure(f"{error.code}: {with_flags(error.message)}") from None


class _Bots:
    """Runs a match's bots, and observes the match to report on each."""

    def __init__(
        self,
        specs: Mapping[str, BotSpec],
        options: ProcessOptions,
        on_tick: Callable[[], None],
        first_tick: int,
    ) -> None:
        self._specs, self._options, self._on_tick = specs, options, on_tick
        self._stats = {name: BotStats(name, spec, options) for name, spec in specs.items()}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._notebooks = {name: Notebook() for name in specs}
        self._first_tick = self._tick = first_tick
        self._crashes: dict[str, str] = {}
        self._opened_at = 0.0
        self._think_seconds: dict[str, float] = {}
        self._planned: set[str] = set()
        self._rejected: set[str] = set()
        """These three are of the open tick."""

    async def play(self, match: LocalMatch) -> None:
        async with asyncio.TaskGroup() as group:
            self._tasks = {n: group.create_task(self._play_bot(match, n)) for n in self._specs}
            try:
                await match.has_ended.wait()
            finally:
                await match.result()  # First, so that a bot that is stopped does not forfeit.
                self._stop(self._specs)

    def outcome(self, result: End, rules: Rules) -> MatchOutcome:
        seconds = f"{self._options.connect_seconds:g} s"
        failures = {
            "HUNG": f"hung: no plan for {HUNG_AFTER_DEADLINES} deadlines in a row",
            "LEFT": f"was disconnected for {seconds}, or at the end",
            "NO_SHOW": f"did not connect in {seconds}",
            "OUT_OF_TIME": "ran out of time: its time bank is empty",
        }
        reports = {}
        for name, stats in self._stats.items():
            cause = result.forfeits.get(name)
            failure = cause and (failures.get(cause) or self._crashes.get(name, "crashed"))
            reports[name] = stats.report(failure, rules.base)
        return MatchOutcome(result, reports, rules.name)

    def notes(self) -> NotesByPlayer:
        return {name: each.by_tick(self._first_tick) for name, each in self._notebooks.items()}

    # What the match calls.

    def tick_opened(self) -> None:
        for notebook in self._notebooks.values():
            notebook.log.start_tick(self._tick)
        self._opened_at, self._think_seconds = time.perf_counter(), {}
        self._planned, self._rejected = set(), set()

    def plan_accepted(self, name: str) -> None:
        self._planned.add(name)
        self._think_seconds.setdefault(name, time.perf_counter() - self._opened_at)

    def plan_rejected(self, name: str, rejection: PlanRejected) -> None:
        self._rejected.add(name)
        self._stats[name].add_rejection(rejection)

    def tick_resolved(self, world: World, forfeited: Container[str]) -> None:
        for name, stats in self._stats.items():
            if name in self._planned:
                stats.think_seconds.append(self._think_seconds[name])
                # A seat with a rejected plan sends an empty one, unless it is a command's.
                stats.valid_plans += name not in self._rejected or self._specs[name].is_command
            else:
                stats.missed_ticks += 1
            stats.failed_actions.update(filter(None, map(failure_of, world.players[name].events)))
        self._tick = world.tick
        self._stop(forfeited)
        self._on_tick()

    def _stop(self, names: Container[str]) -> None:
        for name, task in self._tasks.items():
            if name in names and not task.cancelling():  # A second cancel would cut its clean-up.
                task.cancel()

    async def _play_bot(self, match: LocalMatch, name: str) -> None:
        spec, notebook = self._specs[name], self._notebooks[name]
        options = dataclasses.replace(self._options, log_by_tick=notebook.log)

        def on_answer(answer: Answer, seconds: float) -> None:
            self._think_seconds[name] = seconds
            notebook.add(answer)
            for problem in map(malformed, answer.malformed):
                if answer.plan is None:  # It costs the tick, so the replay should say why.
                    match.count_rejection(name, problem)
                else:
                    self._stats[name].add_rejection(problem)

        seat = partial(match.seat, name, is_timed=not spec.is_built_in)
        address = SeatAddress(match.gateway_url, match.socket_url, match.tokens[name])
        async with AsyncExitStack() as stack:
            try:
                play = await stack.enter_async_context(open_bot(name, spec, options))
                await play(SeatAccess(seat, address, on_answer))
            except Failure as failure:
                self._crashes[name] = str(failure)
                match.report_crash(name, str(failure))
