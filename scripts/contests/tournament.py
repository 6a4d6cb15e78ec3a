"""A tournament: its matches, and the files from which it can be resumed."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from fogline.scripts.common.csv_table import as_csv
from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import Failure
from fogline.scripts.contests.match_pool import MatchPool
from fogline.scripts.contests.ratings import head_to_head, rate
from fogline.scripts.contests.schedule import Schedule
from fogline.scripts.contests.series import RESULTS_FILE, Pairing, PlayedMatch, Seeds, Series

Stored = TypeVar("Stored")

HEAD_TO_HEAD_FILE = "head-to-head.csv"
RULES_FILE = "rules-played.toml"
_PLAN_FILE = "tournament.json"
TOURNAMENT_FILES = (HEAD_TO_HEAD_FILE, RULES_FILE, _PLAN_FILE)
# Saving rewrites every result, so a large tournament waits this many times as long as a save took.
_PLAY_TO_SAVE_RATIO = 20


class TournamentPlan(Struct):
    """What `--resume` needs besides the results. This is a stored format."""

    arguments: dict[str, Any]
    """What must be the same on resuming, by the name that the user knows."""
    seeds: Seeds
    pairings: list[Pairing] = []
    version: Literal[1] = 1


class _Results(Struct):
    matches: list[PlayedMatch]


def holds_tournament(folder: Path) -> bool:
    with suppress(Failure):
        return bool(_read(folder / _PLAN_FILE, TournamentPlan))
    return False


def read_unfinished(
    folder: Path, arguments: dict[str, Any]
) -> tuple[TournamentPlan, list[PlayedMatch]]:
    """Void matches are left out, so that they are played again."""
    if not (folder / _PLAN_FILE).is_file():
        raise Failure(f"{folder} holds no tournament to resume: it has no {_PLAN_FILE}")
    plan = _read(folder / _PLAN_FILE, TournamentPlan)
    now = msgspec.json.decode(msgspec.json.encode(arguments))
    if changed := [
        name for name in plan.arguments | now if plan.arguments.get(name) != now.get(name)
    ]:
        raise Failure(
            f"the tournament in {folder} began with other values of: {', '.join(changed)}."
            f" They are in its {_PLAN_FILE}"
        )
    has_results = (folder / RESULTS_FILE).exists()
    matches = _read(folder / RESULTS_FILE, _Results).matches if has_results else []
    return plan, [match for match in matches if not match.void]


def _read(path: Path, kind: type[Stored]) -> Stored:
    try:
        with file_errors(path):
            return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Failure(f"{path} is damaged, or from a newer Fogline: {error}") from None


@dataclass
class Tournament:
    series: Series
    schedule: Schedule
    plan: TournamentPlan
    played: list[PlayedMatch]
    _save_after: float = field(default=0, init=False)

    async def play(self, on_progress: Callable[[int], None]) -> None:
        def record(match: PlayedMatch) -> None:
            self.played.append(match)
            if time.monotonic() >= self._save_after:
                self._save_results()
            on_progress(len(self.played))

        self.plan.pairings += self.schedule.completing(self.plan.pairings)
        self.series.save_json(_PLAN_FILE, self.plan)
        try:
            async with MatchPool() as pool:
                await self.series.play(pool, self._unplayed(), record)
        finally:
            if self.played:
                self._save_results()

    def results(self) -> dict[str, Any]:
        matches = sorted(self.played, key=lambda match: match.number)
        return {
            "planned": self.schedule.size,
            "ratings": rate(self.series.specs, matches, self.series.is_one_map),
            "head_to_head": head_to_head(matches),
            "matches": matches,
        }

    def _unplayed(self) -> list[Pairing]:
        numbers = {match.number for match in self.played}
        return [pairing for pairing in self.plan.pairings if pairing.number not in numbers]

    def _save_results(self) -> None:
        started = time.monotonic()
        results = self.results()
        self.series.save_json(RESULTS_FILE, results)
        rows = (
            (name, rival, record.wins, record.draws, record.losses)
            for name, records in sorted(results["head_to_head"].items())
            for rival, record in sorted(records.items())
        )
        columns = "bot", "rival", "wins", "draws", "losses"
        self.series.save(HEAD_TO_HEAD_FILE, as_csv(columns, rows))
        ended = time.monotonic()
        self._save_after = ended + _PLAY_TO_SAVE_RATIO * (ended - started)
