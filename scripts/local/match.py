"""Playing one local match. Only a match with a command among its bots needs a server."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from fogline.scripts.common.files import file_errors
from fogline.scripts.common.options import check_seats, with_flags
from fogline.scripts.common.runtime import Failure
from fogline.scripts.local.bot_specs import BotSpec, seated
from fogline.scripts.local.direct_match import DirectMatch
from fogline.scripts.local.outcome import MatchOutcome
from fogline.scripts.local.processes import ProcessOptions
from fogline.server.errors import ApiError
from fogline.server.match.settings import Settings
from fogline.server.match.settings_request import read_settings

_RECONNECT_SECONDS = 2


@dataclass(frozen=True)
class MatchJob:
    specs: Sequence[BotSpec]
    """In the order of their seats."""
    settings: dict[str, Any]
    """As the HTTP API takes them. The pacing is always lockstep."""
    options: ProcessOptions
    replay: Path | None = None


class _Match(Protocol):
    async def play(self, on_tick: Callable[[int], None]) -> None: ...

    async def outcome(self) -> MatchOutcome: ...

    async def save_replay(self, path: Path) -> None: ...


async def play_match(
    job: MatchJob,
    on_tick: Callable[[int], None] = lambda _: None,
    on_cancel: Callable[[MatchOutcome], None] = lambda _: None,
) -> MatchOutcome:
    """If it is cancelled, the ticks so far are saved, and `on_cancel` is told how they went."""
    async with _opened(job) as match:
        try:
            await match.play(on_tick)
        except asyncio.CancelledError:
            on_cancel(await _saved_outcome(match, job.replay))
            raise
        return await _saved_outcome(match, job.replay)


def checked_settings(specs: Sequence[BotSpec], settings: dict[str, Any]) -> Settings:
    """Raises `Failure`, which names the flag, if these bots cannot play such a match."""
    check_seats(settings.get("rules"), len(specs))
    try:
        return read_settings(_in_lockstep(specs, settings))
    except ApiError as error:
        raise Failure(f"{error.code}: {with_flags(error.message)}") from None


def _in_lockstep(specs: Sequence[BotSpec], settings: dict[str, Any]) -> dict[str, Any]:
    # Shorter than the server's default seed, so that the user can retype it as --seed.
    defaults = {"seed": secrets.token_hex(8), "min_players": len(specs)}
    # A command has time to reconnect, and a dead one delays the match only once.
    absent_seconds = min(_RECONNECT_SECONDS, settings.get("tick_seconds", _RECONNECT_SECONDS))
    return defaults | settings | {"pacing": "lockstep", "absent_seconds": absent_seconds}


@asynccontextmanager
async def _opened(job: MatchJob) -> AsyncIterator[_Match]:
    settings = checked_settings(job.specs, job.settings)
    specs = seated(job.specs, settings.scenario_players)
    if not any(spec.is_command for spec in job.specs):
        yield DirectMatch(specs, settings, job.options)
        return
    # Imported here, because loading the web server costs as much as a match.
    from fogline.scripts.local.server_match import server_match

    async with server_match(specs, _in_lockstep(job.specs, job.settings), job.options) as match:
        yield match


async def _saved_outcome(match: _Match, replay: Path | None) -> MatchOutcome:
    outcome = await match.outcome()
    if replay and outcome.result.ticks:
        with file_errors(replay):
            await match.save_replay(replay)
    return outcome
