"""Reading a replay file, by playing the match again."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import msgpack
import msgspec

from fogline.engine.model.plans import Plan
from fogline.engine.model.serialization import NewerStateFormat, checksum
from fogline.engine.model.standings import Standing, standings
from fogline.engine.model.world import World
from fogline.engine.rulesets import UnknownRules
from fogline.engine.text import printable
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.player_view import View
from fogline.protocol.client_messages import Source
from fogline.protocol.server_messages import End
from fogline.server.match.records import (
    PlansByPlayer,
    TickRecord,
    advance,
    load_checkpoint,
    merged_plan,
    plans_in,
)
from fogline.server.match.settings import NewerSettings, load_settings
from fogline.server.replays import format as file

_GZIP_MAGIC = b"\x1f\x8b"
_LARGEST_ENTRY_BYTES = 2**28
_MAY_FOLLOW: dict[type, tuple[type, ...]] = {
    file.Header: (file.StartEntry,),
    file.StartEntry: (file.TickEntry, file.ResultEntry),
    file.TickEntry: (file.TickEntry, file.ChecksumEntry, file.ResultEntry),
    file.ChecksumEntry: (file.TickEntry, file.ResultEntry),
    file.ResultEntry: (file.SealEntry,),
}


class ReplayError(Exception):
    """`problem` is `UNREADABLE`, `NOT_A_REPLAY`, `TRUNCATED`, `ALTERED` or `NEWER`."""

    def __init__(self, problem: str, message: str) -> None:
        super().__init__(message)
        self.problem = problem


class Moment:
    """The start of one tick. Valid only until the iteration moves on."""

    def __init__(
        self,
        world: World,
        joins: list[str],
        plans: PlansByPlayer,
        as_replay_errors: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self.tick = world.tick
        self.players = [*world.players, *joins]
        """In the order of joining. Those who join in this tick have no objects yet."""
        self._world, self._plans, self._as_replay_errors = world, plans, as_replay_errors

    def view(self, player: str) -> View:
        """What the player saw, with the events of the tick before."""
        self._require(player)
        viewer = self._current_world().player_or_stand_in(player)
        with self._as_replay_errors():
            return self._views.view(viewer)

    def plan(self, player: str, source: Source | None = None) -> Plan:
        """What was played for the player in this tick, or what one of its sources sent."""
        self._require(player)
        sent = self._plans.get(player, {})
        return sent.get(source) or Plan() if source else merged_plan(sent)

    @property
    def standings(self) -> list[Standing]:
        world = self._current_world()
        with self._as_replay_errors():
            return standings(world)

    @cached_property
    def _views(self) -> ViewBuilder:
        return ViewBuilder(self._world)

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.players)

    def _require(self, player: str) -> None:
        if player not in self._names:
            raise KeyError(f"the match has no player {player!r} at tick {self.tick}")

    def _current_world(self) -> World:
        if self._world.tick != self.tick:
            raise RuntimeError(f"the replay has moved on from tick {self.tick}")
        return self._world


class Replay:
    """Iterating yields a `Moment` per tick, and a last one, without plans, for the final state.

    Opening checks that the file is whole, and iterating checks it against its checksums. Both
    raise `ReplayError`.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path = Path(path)
        self.result: End | None = None
        """None if the match was still going on."""
        with self._as_replay_errors():
            self._header = self._check_seal()
            self._setup = self._header.settings.setup(self._header.revision)
        self.match_id = self._header.match
        self.rules = self._header.settings.rules
        self.seed = self._header.settings.seed

    def __iter__(self) -> Iterator[Moment]:
        for world, record, plans in self._play():
            yield Moment(world, record.joins if record else [], plans, self._as_replay_errors)

    def _play(self) -> Iterator[tuple[World, TickRecord | None, PlansByPlayer]]:
        with self._as_replay_errors():
            world, entries = self._setup.empty_world(), self._entries()
        while True:
            with self._as_replay_errors():
                entry = next(entries)
                self._check(world, entry)
                plans = plans_in(world, entry.record) if isinstance(entry, file.TickEntry) else {}
            if isinstance(entry, file.ResultEntry):
                yield world, None, plans
                return
            if isinstance(entry, file.TickEntry):
                yield world, entry.record, plans
                with self._as_replay_errors():
                    advance(world, entry.record, plans)

    def _check(self, world: World, entry: file.Entry) -> None:
        settings = self._header.settings
        match entry:
            case file.StartEntry(checkpoint):
                for _ in load_checkpoint(world, checkpoint):
                    pass
                # With `keep_ticks` a replay may start later, where the seed proves nothing.
                if world.tick == settings.first_tick or settings.keep_ticks is None:
                    self._expect(self._setup.new_world(list(world.players)), checkpoint.checksum)
            case file.ChecksumEntry(expected):
                self._expect(world, expected)
            case file.ResultEntry(End() as result):
                self._check_result(world, result)

    def _check_result(self, world: World, result: End) -> None:
        settings = self._header.settings
        if (result.ticks, result.seed) != (world.tick - settings.first_tick, settings.seed):
            raise ValueError("its result is not that of the match")
        if result.reason == "ERROR":
            return  # Its standings may be those of a half-resolved tick.
        if result.reason != ("COMPLETED" if 0 < settings.ticks == result.ticks else "STOPPED"):
            raise ValueError("its result gives the wrong reason for the end")
        self._expect(world, result.checksum)
        if result.standings != standings(world):
            raise ValueError("its standings are not those of the match")

    def _expect(self, world: World, expected: str | None) -> None:
        if checksum(world) != expected:
            raise ValueError(f"the world at the start of tick {world.tick} has another checksum")

    def _check_seal(self) -> file.Header:
        digest, values = sha256(), self._values()
        try:
            first = next(values, None)
        except (ValueError, msgpack.UnpackException):
            first = None
        header = self._read_header(first)
        digest.update(msgspec.msgpack.encode(first))
        last: type = file.Header
        for value in values:
            entry = msgspec.convert(value, file.Entry)
            if type(entry) not in _MAY_FOLLOW[last]:
                raise ValueError("its entries are out of order")
            last = type(entry)
            if isinstance(entry, file.SealEntry):
                if entry.digest != digest.digest() or next(values, None) is not None:
                    raise ValueError("its contents do not fit its seal")
                return header
            if isinstance(entry, file.ResultEntry):
                self.result = entry.result
            digest.update(msgspec.msgpack.encode(value))
        raise EOFError

    def _read_header(self, first: Any) -> file.Header:
        if not isinstance(first, dict) or first.get("format") != file.NAME:
            raise self._error("NOT_A_REPLAY", "is not a Fogline replay")
        version = first.get("version")
        if type(version) is int and version > file.VERSION:
            known = f"this Fogline reads up to {file.VERSION}"
            raise self._error("NEWER", f"is a newer replay, of version {version}; {known}")
        settings = load_settings(first.get("settings"))
        return msgspec.convert(first | {"settings": settings}, file.Header)

    def _entries(self) -> Iterator[file.Entry]:
        values = self._values()
        next(values)
        return (msgspec.convert(value, file.Entry) for value in values)

    def _values(self) -> Iterator[Any]:
        with self._path.open("rb") as raw:
            magic = raw.read(len(_GZIP_MAGIC))
            if magic != _GZIP_MAGIC:
                if _GZIP_MAGIC.startswith(magic):
                    raise EOFError
                raise self._error("NOT_A_REPLAY", "is not a Fogline replay")
            raw.seek(0)
            yield from msgpack.Unpacker(
                gzip.GzipFile(fileobj=raw),
                max_buffer_size=_LARGEST_ENTRY_BYTES,
                max_array_len=2**22,
                max_map_len=2**20,
            )

    @contextmanager
    def _as_replay_errors(self) -> Iterator[None]:
        try:
            yield
        except ReplayError:
            raise
        except (EOFError, StopIteration):
            raise self._error("TRUNCATED", "is truncated: it ends before its seal") from None
        except (UnknownRules, NewerStateFormat, NewerSettings) as error:
            raise self._error("NEWER", f"is a newer replay: {error}") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise self._error("ALTERED", f"is altered or damaged: {error}") from None
        except OSError as error:
            raise self._error("UNREADABLE", f"cannot be read: {error.strerror}") from None
        except Exception as error:
            # The seal is no signature: a forged file can make any part of the engine fail.
            cause = str(error) if isinstance(error, ValueError) else "it holds impossible data"
            raise self._error(
                "ALTERED", f"is altered or damaged: {printable(cause[:200])}"
            ) from error

    def _error(self, problem: str, message: str) -> ReplayError:
        return ReplayError(problem, f"{self._path} {message}")


def read_records(replay: Replay) -> tuple[file.Header, Iterator[tuple[World, TickRecord | None]]]:
    """For the importer: the world at the start of each tick, and the tick's record."""
    return replay._header, ((world, record) for world, record, _ in replay._play())
