"""Building a bot and trying it for a few ticks, before it plays any match that counts."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fogline.scripts.contests.executor import Executor
from fogline.scripts.contests.jobs import build_job, match_job, params_job
from fogline.scripts.contests.match import MatchJob
from fogline.scripts.contests.reports import BotFailure, BotReport
from fogline.scripts.players.answers import BotError
from fogline.scripts.players.logs import last_lines
from fogline.scripts.players.params import with_typed_params
from fogline.scripts.players.processes import ProcessOptions
from fogline.scripts.players.snapshots.snapshot import Snapshot
from fogline.scripts.players.snapshots.taking import Sources
from fogline.scripts.players.specs import BotSpec, storable

TICKS = 5
_SEED = "check"
"""Not a secret one, and the same everywhere, so that an author sees what the organiser will."""
_RIVAL = BotSpec("idle", "idle")
_BUILD_LINES = 20


@dataclass
class Check:
    spec: BotSpec
    """With the key of its snapshot, once that is built and shared."""
    sha256: str | None = None
    failure: BotFailure | None = None
    report: BotReport | None = None
    """Of the trial, if it came to that."""
    ticks: int = 0
    build_log: bytes = b""
    log: bytes = b""


async def check_bot(
    executor: Executor,
    spec: BotSpec,
    sources: Sources,
    settings: dict[str, Any],
    options: ProcessOptions,
) -> Check:
    """Takes its snapshot before it first waits, and shares it under the bot's name."""
    if spec.is_built_in:
        return Check(spec)
    try:
        snapshot = sources.snapshot_of(spec)
    except BotError as error:
        return Check(spec, failure=BotFailure(storable(str(error)), [], None))
    return await check_snapshot(executor, spec, snapshot, spec.name, settings, options)


async def check_snapshot(
    executor: Executor,
    spec: BotSpec,
    snapshot: Snapshot,
    key: str,
    settings: dict[str, Any],
    options: ProcessOptions,
) -> Check:
    check = Check(spec, snapshot.sha256())
    if snapshot.build:
        built, check.build_log = await executor.run(partial(build_job, snapshot, options))
        if isinstance(built, BotError):
            check.failure = BotFailure(str(built), last_lines(check.build_log, _BUILD_LINES), None)
            return check
        snapshot = built
    await executor.share(key, snapshot)
    check.spec = replace(spec, snapshot_key=key)
    if spec.params:
        defaults = await executor.run(partial(params_job, check.spec, options))
        check.spec = with_typed_params(check.spec, defaults)
    short = settings | {"seed": _SEED, "ticks": min(TICKS, settings["ticks"])}
    played = await executor.run(partial(match_job, MatchJob([check.spec, _RIVAL], short, options)))
    check.report = report = next(iter(played.outcome.bots.values()))
    check.log, check.ticks = played.logs.get(report.log or "", b""), played.outcome.result.ticks
    check.failure = report.failure
    if not (report.failure or report.valid_plans):
        why = f"; the first was {report.first_rejection}" if report.first_rejection else " in time"
        what = f"sent no valid plan in {check.ticks} ticks{why}"
        check.failure = BotFailure(what, last_lines(check.log), None)
    return check
