"""Many local matches under the same settings, with their replays and logs in one folder."""

import asyncio
import hmac
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from fogline.engine import Standing
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.match import MatchJob
from fogline.scripts.contests.match_pool import MatchPool
from fogline.scripts.contests.rating_fit import score_of
from fogline.scripts.contests.reports import BotReport
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.specs import BotSpec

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
    def place_of(self) -> dict[str, int]:
        return dict(zip(self.seats, self.places, strict=True))

    def score(self, name: str, rival: str) -> float:
        """1 if the bot came before its rival, 0.5 if they shared a place, and otherwise 0."""
        return score_of(self.place_of[name], self.place_of[rival])


@dataclass(frozen=True)
class Series:
    specs: Sequence[BotSpec]
    settings: dict[str, Any]
    options: ProcessOptions
    folder: Path
    jobs: int

    @property
    def names(self) -> list[str]:
        return [spec.name for spec in self.specs]

    @property
    def is_one_map(self) -> bool:
        """A scenario is the same map under every seed."""
        return "scenario" in self.settings

    async def play(
        self,
        pool: MatchPool,
        pairings: Iterable[Pairing],
        on_result: Callable[[PlayedMatch], None],
        is_done: Callable[[], bool] = lambda: False,
    ) -> None:
        """`jobs` matches at once. Those still under way are abandoned once `is_done()`."""
        self._make_folder()
        waiting = iter(pairings)

        async def work() -> None:
            for pairing in waiting:
                on_result(await self._play_one(pool, pairing))
                if is_done():
                    for worker in workers:
                        worker.cancel()
                    return

        try:
            async with asyncio.TaskGroup() as group:
                workers = [group.create_task(work()) for _ in range(self.jobs)]
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    def save(self, name: str, content: bytes) -> None:
        """The file is replaced whole, so a crash leaves either the old one or the new."""
        self._make_folder()
        with file_errors(self.folder):
            draft = self.folder / f"{name}.part"
            draft.write_bytes(content)
            draft.replace(self.folder / name)

    def save_json(self, name: str, value: object) -> None:
        self.save(name, msgspec.json.format(msgspec.json.encode(value)))

    def remove_files_of(self, pairing: Pairing) -> None:
        with file_errors(self.folder):
            self._replay_of(pairing).unlink(missing_ok=True)
        shutil.rmtree(self.folder / pairing.file_stem, ignore_errors=True)

    def _make_folder(self) -> None:
        with file_errors(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)

    def _replay_of(self, pairing: Pairing) -> Path:
        return self.folder / f"{pairing.file_stem}.fogline"

    async def _play_one(self, pool: MatchPool, pairing: Pairing) -> PlayedMatch:
        specs = {spec.name: spec for spec in self.specs}
        replay = self._replay_of(pairing)
        job = MatchJob(
            [specs[name] for name in pairing.seats],
            self.settings | {"seed": pairing.seed},
            replace(self.options, logs=self.folder / pairing.file_stem),
            replay,
        )
        try:
            outcome = await pool.play(job)
        except Failure as error:
            raise Failure(f"match {pairing.number}: {error}") from None
        result, bot_of = outcome.result, dict(zip(outcome.bots, pairing.seats, strict=True))
        ranks = {row.name: row.rank for row in result.standings}
        causes = {bot_of[player]: cause for player, cause in result.forfeits.items()}
        return PlayedMatch(
            pairing.number,
            pairing.seed,
            pairing.seats,
            replay.name if await asyncio.to_thread(replay.exists) else None,
            result.ticks,
            result.checksum,
            [msgspec.structs.replace(r, name=bot_of.get(r.name, r.name)) for r in result.standings],
            {bot_of[player]: report for player, report in outcome.bots.items()},
            [ranks.get(player, 1) for player in outcome.bots],
            list(causes),
            result.void,
            causes,
        )
