"""Many local matches under the same settings, with their replays and logs in one folder."""

import asyncio
import hmac
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from fogline.engine import Rules, Standing
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.checking import Check, check_bot
from fogline.scripts.contests.executor import Executor, open_executor
from fogline.scripts.contests.jobs import Played, match_job
from fogline.scripts.contests.match import MatchJob, checked_settings
from fogline.scripts.contests.process_pool import WorkerLost
from fogline.scripts.contests.rating_fit import score_of
from fogline.scripts.contests.reports import BotReport
from fogline.scripts.players.notes_file import notes_path
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.snapshots.taking import Sources
from fogline.scripts.players.specs import BotSpec
from fogline.scripts.terminal.progress import ShowProgress

Item = TypeVar("Item")

RESULTS_FILE = "results.json"


class Seeds(Struct, frozen=True):
    stem: str
    is_secret: bool

    def of_map(self, number: int) -> str:
        """From 1. No seed of a secret stem gives away another."""
        if not self.is_secret:
            return f"{self.stem}-{number}"
        return hmac.new(self.stem.encode(), str(number).encode(), "sha256").hexdigest()[:16]


class Pairing(Struct):
    """A match to be played."""

    number: int
    seed: str
    seats: list[str]

    @property
    def file_stem(self) -> str:
        return f"match-{self.number:04}"

    @property
    def replay_name(self) -> str:
        return f"{self.file_stem}.fogline"


class PlayedMatch(Pairing):
    """Bots go by their own names here, even where a scenario names the players."""

    replay: str | None
    ticks: int
    checksum: str | None
    standings: list[Standing]
    bots: dict[str, BotReport]
    places: list[int]
    """By seat. A bot that forfeited comes last, whatever it had scored."""
    forfeits: list[str]
    void: bool
    causes: dict[str, str] = {}
    """Of the forfeits. A folder from version 0.1 has none."""

    @property
    def is_final(self) -> bool:
        """False if it is void through no fault of its bots, so that another try may help."""
        return not self.void or len(self.forfeits) == len(self.seats)

    @property
    def place_of(self) -> dict[str, int]:
        return dict(zip(self.seats, self.places, strict=True))

    def score(self, name: str, rival: str) -> float:
        """1 if the bot came before its rival, 0.5 if they shared a place, and otherwise 0."""
        return score_of(self.place_of[name], self.place_of[rival])

    def lead(self, name: str, rival: str, score: str = "beacon_ticks") -> int:
        scores: dict[str, int] = {row.name: getattr(row, score) for row in self.standings}
        return scores.get(name, 0) - scores.get(rival, 0)


@dataclass
class Series:
    specs: Sequence[BotSpec]
    settings: dict[str, Any]
    rules: Rules
    options: ProcessOptions
    sources: Sources
    folder: Path
    jobs: int | None
    cluster: str | None
    executor: Executor = field(init=False)
    """Once the series has started."""

    @property
    def names(self) -> list[str]:
        return [spec.name for spec in self.specs]

    @property
    def is_one_map(self) -> bool:
        """A scenario is the same map under every seed."""
        return "scenario" in self.settings

    def check_maps(self, seeds: Iterable[str], seats: int) -> None:
        """Refuse now, and not hours later, a map that has no room for the starting Units."""
        for seed in seeds if {"starting_units", "map_radius"} & self.settings.keys() else ():
            checked_settings(self.specs[:seats], self.settings | {"seed": seed})

    @asynccontextmanager
    async def started(self, show: ShowProgress) -> AsyncIterator[dict[str, Check]]:
        """Yields each bot's check, by name. Those that have a snapshot can then play from it."""
        checks: dict[str, Check] = {}

        async def check(spec: BotSpec) -> None:
            arguments = spec, self.sources, self.settings, self.options
            checks[spec.name] = await check_bot(self.executor, *arguments)
            show("Bots checked", len(checks), len(self.specs))

        sandbox = None if all(spec.is_built_in for spec in self.specs) else self.options.sandbox
        async with open_executor(self.cluster, self.jobs, sandbox) as self.executor:
            await self.for_each(self.specs, check)
            self.specs = [checks[name].spec for name in self.names]
            yield {name: checks[name] for name in self.names}

    async def play(
        self,
        pairings: Iterable[Pairing],
        on_result: Callable[[PlayedMatch], None],
        is_done: Callable[[], bool] = lambda: False,
    ) -> None:
        """Matches that are still under way are abandoned once `is_done()`."""

        async def play_one(pairing: Pairing) -> None:
            on_result(await self.play_match(pairing))

        await self.for_each(pairings, play_one, is_done)

    async def for_each(
        self,
        items: Iterable[Item],
        function: Callable[[Item], Awaitable[object]],
        is_done: Callable[[], bool] = lambda: False,
    ) -> None:
        waiting = iter(items)

        async def work() -> None:
            for item in waiting:
                await function(item)
                if is_done():
                    for task in tasks:
                        task.cancel()
                    return

        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(work()) for _ in range(self.executor.jobs_at_once)]
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    def save(self, name: str, content: bytes) -> None:
        """The file is replaced whole, so a crash leaves either the old one or the new."""
        with file_errors(self.folder):
            draft = self.folder / f"{name}.part"
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            draft.replace(self.folder / name)

    def save_json(self, name: str, value: object) -> None:
        self.save(name, msgspec.json.format(msgspec.json.encode(value)))

    def remove_files_of(self, pairing: Pairing) -> None:
        with file_errors(self.folder):
            replay = self.folder / pairing.replay_name
            replay.unlink(missing_ok=True)
            notes_path(replay).unlink(missing_ok=True)
        shutil.rmtree(self.folder / pairing.file_stem, ignore_errors=True)

    async def play_match(self, pairing: Pairing, *stand_ins: BotSpec) -> PlayedMatch:
        """Each of `stand_ins` plays in place of the bot of its name."""
        by_name = {spec.name: spec for spec in (*self.specs, *stand_ins)}
        specs = [by_name[name] for name in pairing.seats]
        job = MatchJob(specs, self.settings | {"seed": pairing.seed}, self.options)
        planned = pairing.number, pairing.seed, pairing.seats
        try:
            played = await self.executor.run(partial(match_job, job))
        except WorkerLost:
            return PlayedMatch(*planned, None, 0, None, [], {}, [1] * len(specs), [], True)
        except Failure as error:
            raise Failure(f"match {pairing.number}: {error}") from None
        self._save_files(pairing, played)
        outcome = played.outcome
        result, bot_of = outcome.result, dict(zip(outcome.bots, pairing.seats, strict=True))
        ranks = {row.name: row.rank for row in result.standings}
        causes = {bot_of[player]: cause for player, cause in result.forfeits.items()}
        return PlayedMatch(
            *planned,
            pairing.replay_name if played.replay else None,
            result.ticks,
            result.checksum,
            [msgspec.structs.replace(r, name=bot_of.get(r.name, r.name)) for r in result.standings],
            {bot_of[player]: report for player, report in outcome.bots.items()},
            [ranks.get(player, 1) for player in outcome.bots],
            list(causes),
            result.void,
            causes,
        )

    def _save_files(self, pairing: Pairing, played: Played) -> None:
        if played.replay:
            self.save(pairing.replay_name, played.replay)
        if played.notes:
            self.save(notes_path(Path(pairing.replay_name)).name, played.notes)
        for path, content in played.logs.items():
            self.save(f"{pairing.file_stem}/{path}", content)
        logs = self.folder / pairing.file_stem
        for report in played.outcome.bots.values():
            report.log, report.output = (p and str(logs / p) for p in (report.log, report.output))
