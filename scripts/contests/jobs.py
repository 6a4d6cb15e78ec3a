"""The jobs that an executor runs. All that they need goes in, and all that they make comes out."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fogline.scripts.contests.match import MatchJob, play_match
from fogline.scripts.contests.reports import BotReport, MatchOutcome
from fogline.scripts.players.answers import BotError
from fogline.scripts.players.notes_file import notes_path
from fogline.scripts.players.params import Defaults, default_params
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.snapshots.building import built
from fogline.scripts.players.snapshots.snapshot import FILES, Snapshot, unpacked_bot
from fogline.scripts.players.specs import BotSpec


class Built(NamedTuple):
    snapshot: Snapshot | BotError
    log: bytes


class Played(NamedTuple):
    outcome: MatchOutcome
    """Its reports give paths as the keys of `logs`."""
    replay: bytes | None
    notes: bytes | None
    logs: dict[str, bytes]
    """By path: what each bot printed, and the files that it wrote."""


async def build_job(snapshot: Snapshot, options: ProcessOptions, _snapshots: Path) -> Built:
    with tempfile.TemporaryDirectory(prefix="fogline-") as logs:
        result: Snapshot | BotError
        try:
            result = await built("build", snapshot, replace(options, logs=Path(logs)))
        except BotError as error:
            result = error
        return Built(result, b"".join(_files_in(Path(logs)).values()))


async def match_job(job: MatchJob, snapshots: Path) -> Played:
    with tempfile.TemporaryDirectory(prefix="fogline-") as scratch:
        logs, replay = Path(scratch, "logs"), Path(scratch, "replay")
        specs = [shared_bot(spec, snapshots) for spec in job.specs]
        options = replace(job.options, logs=logs)
        outcome = await play_match(MatchJob(specs, job.settings, options, replay))
        for spec, report in zip(job.specs, outcome.bots.values(), strict=True):
            _shorten_paths(report, snapshots / (spec.snapshot_key or ""))
        return Played(
            outcome, _content_of(replay), _content_of(notes_path(replay)), _files_in(logs)
        )


async def params_job(spec: BotSpec, options: ProcessOptions, snapshots: Path) -> Defaults:
    return await default_params(shared_bot(spec, snapshots), options)


def shared_bot(spec: BotSpec, snapshots: Path) -> BotSpec:
    return unpacked_bot(spec, snapshots / spec.snapshot_key) if spec.snapshot_key else spec


def _shorten_paths(report: BotReport, snapshot: Path) -> None:
    """These folders are gone by the time that anyone reads the report."""
    report.log, report.output = (p and Path(p).name for p in (report.log, report.output))
    if failure := report.failure:
        folder = f"{snapshot / FILES}{os.sep}"
        failure.what = failure.what.replace(folder, "")
        failure.last_lines = [line.replace(folder, "") for line in failure.last_lines]


def _content_of(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _files_in(folder: Path) -> dict[str, bytes]:
    files = filter(Path.is_file, folder.rglob("*"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
