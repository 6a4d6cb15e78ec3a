"""Turning rows into values. Any column may be damaged, and in SQLite may hold any type."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

import msgspec
import structlog
from msgspec import Struct

from fogline.engine.geometry.grid import INT64_MAX
from fogline.engine.model.serialization import NewerStateFormat
from fogline.engine.rulesets import UnknownRules
from fogline.protocol.server_messages import End
from fogline.server.match.result import with_verdict
from fogline.server.match.settings import NewerSettings, Settings, unpack_settings
from fogline.server.storage.database import StoreError

log = structlog.get_logger()

MATCH_COLUMNS = """id, created_ms, revision, watch_token_hash, paused, first_tick, settings, result,
    owner, epoch, ladder"""
_MatchRow = tuple[str, int, int, bytes, int, int, bytes, bytes | None, str | None, int, str | None]
Problem = Literal["DAMAGED", "NEWER"]


class StoredMatch(Struct, frozen=True):
    id: str
    created_ms: int
    revision: int
    watch_token_hash: bytes
    paused: bool
    first_tick: int
    settings: Settings
    """Without the scenario, unless it comes from `Store.match_with_scenario`."""
    result: End | None
    owner: str | None = None
    """A node of a cluster. See `leases`."""
    epoch: int = 0
    ladder: str | None = None


class MatchEntry(Struct, frozen=True):
    """What can be told of a match even if its row cannot be read."""

    id: str
    created_ms: int
    is_finished: bool
    players: list[str]
    stored: StoredMatch | None


class UnreadableMatch(StoreError):
    """The database works, but one match's rows are damaged or come from a newer Fogline."""

    def __init__(self, match_id: str, problem: Problem) -> None:
        why = "needs a newer Fogline" if problem == "NEWER" else "is damaged"
        super().__init__(f"the stored match {match_id} {why}")
        self.problem = problem


class UnreadableMatches(dict[str, Problem]):
    """Those that this server has come across, by id."""

    @contextmanager
    def noting(self, match_id: str) -> Iterator[None]:
        """Around work on a match's stored data. Raises `UnreadableMatch` if that fails."""
        try:
            yield
        except StoreError:
            raise
        except Exception as error:
            is_newer = isinstance(error, NewerSettings | NewerStateFormat | UnknownRules)
            problem: Problem = "NEWER" if is_newer else "DAMAGED"
            if match_id not in self:
                log.exception("the match cannot be read", match=match_id, problem=problem)
            self[match_id] = problem
            raise UnreadableMatch(match_id, problem) from error


def stored_match(row: Sequence[Any], scenario: bytes | None = None) -> StoredMatch:
    """From `MATCH_COLUMNS`, then the players' names with commas between them."""
    checked = msgspec.convert(row[:-1], _MatchRow, builtin_types=[bytes])
    match_id, created_ms, revision, token_hash, paused, first_tick, *_ = checked
    packed_settings, packed_result, owner, epoch, ladder = checked[6:]
    settings = unpack_settings(packed_settings, scenario)
    settings.ruleset(revision)
    result = None if packed_result is None else msgspec.msgpack.decode(packed_result, type=End)
    result = result and with_verdict(result, _names(row[-1]), is_rated=bool(ladder))
    about = match_id, created_ms, revision, token_hash, bool(paused), first_tick
    return StoredMatch(*about, settings, result, owner, epoch, ladder)


def match_entry(row: Sequence[Any], unreadable: UnreadableMatches) -> MatchEntry:
    """From the same columns as `stored_match`."""
    match_id, created_ms, *_, result, _owner, _epoch, _ladder, names = row
    try:
        with unreadable.noting(str(match_id)):
            stored = stored_match(row)
    except UnreadableMatch:
        stored = None
    # SQLite sorts text and bytes after every number.
    created_ms = created_ms if isinstance(created_ms, int) else INT64_MAX
    return MatchEntry(str(match_id), created_ms, result is not None, _names(names), stored)


def _names(joined: str | None) -> list[str]:
    return joined.split(",") if joined else []
