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

from fogline.scripts.common.files import naming
from fogline.scripts.common.runtime import Failure
from fogline.scripts.local.bot_specs import Entrant
from fogline.scripts.local.ratings import Played, rate

Fixture = tuple[str, Sequence[Entrant]]
"""A seed, and the bots in the order of their seats."""


def fixtures(entrants: Sequence[Entrant], seats: int, seeds: Sequence[str]) -> list[Fixture]:
    """On each seed every group of bots plays once in each rotation of its seats."""
    return [
        (seed, group[turn:] + group[:turn])
        for seed in seeds
        for group in combinations(entrants, seats)
        for turn in range(seats)
    ]


@dataclass
class Tournament:
    entrants: Sequence[Entrant]
    fixtures: Sequence[Fixture]
    run_flags: Sequence[str]
    folder: Path
    played: list[Played] = field(default_factory=list)

    async def play(self, jobs: int, note_played: Callable[[int], None]) -> None:
        """`results.json` is rewritten after each match, so stopping early loses none of them."""
        waiting: Iterator[tuple[int, Fixture]] = enumerate(self.fixtures, 1)

        async def work() -> None:
            for number, (seed, seated) in waiting:
                self.played.append(await self._play_one(number, seed, seated))
                self._save()
                note_played(len(self.played))

        self._save()
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(jobs):
                    workers.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            if not self.played:
                self._withdraw()

    def results(self) -> dict[str, Any]:
        return {
            "planned": len(self.fixtures),
            "ratings": rate([entrant.name for entrant in self.entrants], self.played),
            "matches": sorted(self.played, key=lambda match: match.number),
        }

    def _save(self) -> None:
        with naming(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = self.folder / "results.part"
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self.results())))
            draft.replace(self.folder / "results.json")

    def _withdraw(self) -> None:
        """Empty results would bar the folder to the next attempt."""
        with suppress(OSError):
            (self.folder / "results.json").unlink()

    async def _play_one(self, number: int, seed: str, seated: Sequence[Entrant]) -> Played:
        stem = f"match-{number:04}"
        replay = self.folder / f"{stem}.fogline"
        flags = ["--json", f"--seed={seed}", f"--replay={replay}", f"--logs={self.folder / stem}"]
        flags += [f"--copy={entrant.name}={entrant.folder}" for entrant in seated if entrant.folder]
        bots = [f"{entrant.name}={entrant.bot}" for entrant in seated]
        printed, complaint = await _fogline("run", *self.run_flags, *flags, "--", *bots)
        if not printed:
            raise Failure(f"match {number}: {complaint.removeprefix('fogline: ')}")
        saved = replay.name if await asyncio.to_thread(replay.exists) else None
        place = {"number": number, "seats": [entrant.name for entrant in seated], "replay": saved}
        return msgspec.convert(json.loads(printed) | place, Played)


async def _fogline(*arguments: str) -> tuple[bytes, str]:
    """Its output, and the last line of its errors."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "fogline.scripts", *arguments),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        start_new_session=True,  # So that it gets one signal, ours, and has time to end its bots.
    )
    try:
        printed, errors = await process.communicate()
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()
        raise
    return printed, errors.decode(errors="replace").strip().rpartition("\n")[2]
