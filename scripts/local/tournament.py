"""Many local matches, each a `fogline run` in a process of its own."""

import asyncio
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec

from fogline.scripts.common.files import file_errors
from fogline.scripts.common.runtime import Failure
from fogline.scripts.local.bot_specs import BotSpec
from fogline.scripts.local.ratings import MatchResult, rate

Pairing = tuple[str, Sequence[BotSpec]]
"""A seed, and the bots in the order of their seats."""


def pairings(specs: Sequence[BotSpec], seats: int, seeds: Sequence[str]) -> list[Pairing]:
    """On each seed every group of bots plays once in each rotation of its seats."""
    return [
        (seed, group[turn:] + group[:turn])
        for seed in seeds
        for group in combinations(specs, seats)
        for turn in range(seats)
    ]


@dataclass
class Tournament:
    specs: Sequence[BotSpec]
    pairings: Sequence[Pairing]
    run_flags: Sequence[str]
    folder: Path
    played: list[MatchResult] = field(default_factory=list)

    async def play(self, jobs: int, on_progress: Callable[[int], None]) -> None:
        """`results.json` is rewritten after each match, so stopping early loses none of them."""
        waiting: Iterator[tuple[int, Pairing]] = enumerate(self.pairings, 1)

        async def work() -> None:
            for number, (seed, seated) in waiting:
                self.played.append(await self._play_one(number, seed, seated))
                self._save()
                on_progress(len(self.played))

        self._save()
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(jobs):
                    workers.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            if not self.played:
                self._remove_empty_results()

    def results(self) -> dict[str, Any]:
        return {
            "planned": len(self.pairings),
            "ratings": rate([spec.name for spec in self.specs], self.played),
            "matches": sorted(self.played, key=lambda match: match.number),
        }

    def _save(self) -> None:
        with file_errors(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = self.folder / "results.part"
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self.results())))
            draft.replace(self.folder / "results.json")

    def _remove_empty_results(self) -> None:
        """A folder with a `results.json` is refused, so an empty one would block a retry."""
        with suppress(OSError):
            (self.folder / "results.json").unlink()

    async def _play_one(self, number: int, seed: str, seated: Sequence[BotSpec]) -> MatchResult:
        stem = f"match-{number:04}"
        replay = self.folder / f"{stem}.fogline"
        flags = ["--json", f"--seed={seed}", f"--replay={replay}", f"--logs={self.folder / stem}"]
        flags += [f"--copy={spec.name}={spec.folder}" for spec in seated if spec.folder]
        bots = [f"{spec.name}={spec.bot}" for spec in seated]
        printed, last_error = await _fogline("run", *self.run_flags, *flags, "--", *bots)
        if not printed:
            raise Failure(f"match {number}: {last_error.removeprefix('fogline: ')}")
        saved = replay.name if await asyncio.to_thread(replay.exists) else None
        place = {"number": number, "seats": [spec.name for spec in seated], "replay": saved}
        return msgspec.convert(json.loads(printed) | place, MatchResult)


async def _fogline(*arguments: str) -> tuple[bytes, str]:
    """Run the `fogline` command. Returns its stdout, and the last line of its stderr."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "fogline.scripts", *arguments),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        # Ctrl-C must not reach it too: a second signal would cut short the clean-up of its bots.
        start_new_session=True,
    )
    try:
        printed, errors = await process.communicate()
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
        raise
    return printed, errors.decode(errors="replace").strip().rpartition("\n")[2]
