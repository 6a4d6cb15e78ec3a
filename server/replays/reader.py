"""Reading a replay file, by playing the match again."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import msgpack
import msgspec

from fogline.engine.game import Game, branch_of, game_on, view_builder_of, world_of
from fogline.engine.model.plans import Plan
from fogline.engine.model.serialization import NewerStateFormat, checksum
from fogline.engine.model.standings import Standing, standings
from fogline.engine.model.world import World
from fogline.engine.rulesets import UnknownRules
from fogline.engine.text import printable
from fogline.engine.too_large import TooLarge
from fogline.engine.views.player_view import View
from fogline.protocol.client_messages import Source
from fogline.protocol.server_messages import End
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.match.records import (
    PlansByPlayer,
    TickRecord,
    advance,
    load_checkpoint,
    merged_plan,
    missed_in,
    plans_in,
)
from fogline.server.match.result import with_verdict
from fogline.server.match.settings import NewerSettings, load_settings
from fogline.server.replays import format as file
from fogline.server.replays.limits import ReplayLimits
from fogline.server.replays.outline import Outline
from fogline.server.replays.version_1 import announced_result

_GZIP_MAGIC = b"\x1f\x8b"
_decode_entry: Callable[[bytes], file.Entry] = msgspec.msgpack.Decoder(file.Entry).decode


class ReplayError(Exception):
    """`problem`: `UNREADABLE`, `NOT_A_REPLAY`, `TRUNCATED`, `ALTERED`, `NEWER` or `TOO_LARGE`."""

    def __init__(self, problem: str, message: str) -> None:
        super().__init__(message)
        self.problem = problem


class Moment:
    """The start of one tick. Valid only until the iteration moves on."""

    def __init__(
        self,
        game: Game,
        record: TickRecord | None,
        plans: PlansByPlayer,
        as_replay_errors: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self.tick = game.tick
        self.players = [*game.players, *(record.joins if record else [])]
        """In the order of joining. Those who join in this tick have no objects yet."""
        self._record = record
        self._game, self._plans, self._as_replay_errors = game, plans, as_replay_errors

    def view(self, player: str) -> View:
        """What the player saw, with the events of the tick before."""
        self._require(player)
        game = self._current_game()
        with self._as_replay_errors():
            return view_builder_of(game).view(world_of(game).player_or_stand_in(player))

    def game(self) -> Game:
        """A game of its own that starts here, to try other plans. Nobody joins it later."""
        game = self._current_game()
        with self._as_replay_errors():
            return branch_of(game, self.players)

    def plan(self, player: str, source: Source | None = None) -> Plan:
        """What was played for the player in this tick, or what one of its sources sent."""
        self._require(player)
        sent = self._plans.get(player, {})
        return sent.get(source) or Plan() if source else merged_plan(sent)

    def missed(self, player: str) -> MissedTick | None:
        """Why the player had no plan in this tick. None if it had one, or had not joined yet.

        The reason is `UNKNOWN` where the replay does not say.
        """
        self._require(player)
        return self._missed.get(player)

    @property
    def standings(self) -> list[Standing]:
        game = self._current_game()
        with self._as_replay_errors():
            return game.standings

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.players)

    @cached_property
    def _missed(self) -> dict[str, MissedTick]:
        if self._record is None:
            return {}
        present = self.players[: len(self.players) - len(self._record.joins)]
        return missed_in(present, self._record)

    def _require(self, player: str) -> None:
        if player not in self._names:
            raise KeyError(f"the match has no player {player!r} at tick {self.tick}")

    def _current_game(self) -> Game:
        if self._game.tick != self.tick:
            raise RuntimeError(f"the replay has moved on from tick {self.tick}")
        return self._game


class Replay:
    """Iterating yields a `Moment` per tick, and a last one, without plans, for the final state.

    Opening checks that the file is whole, and iterating checks it against its checksums. Both
    raise `ReplayError`. Unless the file is `trusted`, its size limits what it may cost to read.
    """

    def __init__(self, path: str | PathLike[str], *, trusted: bool = False) -> None:
        self._path = Path(path)
        self.result: End | None = None
        """None if the match was still going on."""
        with self._as_replay_errors():
            size = self._path.stat().st_size
            self._limits = ReplayLimits() if trusted else ReplayLimits.for_file(size)
            self._header = self._check_seal()
            if self.result and self._header.version == 1:
                self.result = announced_result(self._header, self._entries(), self.result)
            setup = self._header.settings.setup(self._header.revision)
            self._setup = replace(setup, most_chunks=self._limits.chunks)
        self.match_id = self._header.match
        self.rules = self._header.settings.rules
        self.seed = self._header.settings.seed

    def __iter__(self) -> Iterator[Moment]:
        for game, record, plans in self._play():
            yield Moment(game, record, plans, self._as_replay_errors)

    def _play(self) -> Iterator[tuple[Game, TickRecord | None, PlansByPlayer]]:
        with self._as_replay_errors():
            world, entries = self._setup.empty_world(), self._entries()
        game = game_on(world, self._setup)
        while True:
            with self._as_replay_errors():
                entry = next(entries)
                self._check(world, entry)
                plans = plans_in(world, entry.record) if isinstance(entry, file.TickEntry) else {}
            if isinstance(entry, file.ResultEntry):
                yield game, None, plans
                return
            if isinstance(entry, file.TickEntry):
                yield game, entry.record, plans
                with self._as_replay_errors():
                    advance(game, entry.record, plans)

    def _check(self, world: World, entry: file.Entry) -> None:
        settings = self._header.settings
        match entry:
            case file.StartEntry(checkpoint):
                for _ in load_checkpoint(world, checkpoint):
                    pass
                if world.tick != checkpoint.tick:
                    raise ValueError("its checkpoint is of another tick")
                # With `keep_ticks` a replay may start later, where the seed proves nothing.
                if world.tick == settings.first_tick or settings.keep_ticks is None:
                    self._expect(self._first_world(world), checkpoint.checksum)
            case file.ChecksumEntry(expected):
                self._expect(world, expected)
            case file.ResultEntry() if self.result:
                self._check_result(world, self.result)

    def _first_world(self, loaded: World) -> World:
        """What the seed gives. Cut short once it has more objects than the checkpoint."""
        world = self._setup.empty_world()
        for _ in self._setup.populate(world, list(loaded.players)):
            if len(world.entities) > len(loaded.entities):
                break
        return world

    def _check_result(self, world: World, result: End) -> None:
        if result.reason == "ERROR":
            return  # Its standings may be those of a half-resolved tick.
        self._expect(world, result.checksum)
        by_score = msgspec.structs.replace(result, standings=standings(world))
        if result.standings != with_verdict(by_score, world.players).standings:
            raise ValueError("its standings are not those of the match")

    def _expect(self, world: World, expected: str | None) -> None:
        if checksum(world) != expected:
            raise ValueError(f"the world at the start of tick {world.tick} has another checksum")

    def _check_seal(self) -> file.Header:
        values = self._packed_values()
        try:
            packed = next(values, b"")
            first = msgspec.msgpack.decode(packed)
        except TooLarge:
            raise
        except (ValueError, RecursionError, msgspec.DecodeError, msgpack.UnpackException):
            packed, first = b"", None
        header = self._read_header(first)
        digest, outline = sha256(packed), Outline(header.settings, self._limits)
        for packed in values:
            entry = _decode_entry(packed)
            outline.check(entry)
            if isinstance(entry, file.SealEntry):
                if entry.digest != digest.digest() or next(values, None) is not None:
                    raise ValueError("its contents do not fit its seal")
                return header
            if isinstance(entry, file.ResultEntry):
                self.result = entry.result
            digest.update(packed)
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
        values = self._packed_values()
        next(values)
        return map(_decode_entry, values)

    def _packed_values(self) -> Iterator[bytes]:
        with self._path.open("rb") as raw:
            magic = raw.read(len(_GZIP_MAGIC))
            if magic != _GZIP_MAGIC:
                if _GZIP_MAGIC.startswith(magic):
                    raise EOFError
                raise self._error("NOT_A_REPLAY", "is not a Fogline replay")
            raw.seek(0)
            yield from self._limits.split(gzip.GzipFile(fileobj=raw))

    @contextmanager
    def _as_replay_errors(self) -> Iterator[None]:
        try:
            yield
        except ReplayError:
            raise
        except (EOFError, StopIteration):
            raise self._error("TRUNCATED", "is truncated: it ends before its seal") from None
        except TooLarge as error:
            message = f"asks too much for a file of its size, unless you trust it: {error}"
            raise self._error("TOO_LARGE", message) from None
        except (UnknownRules, NewerStateFormat, NewerSettings) as error:
            raise self._error("NEWER", f"is a newer replay: {str(error)[:200]}") from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise self._error("ALTERED", f"is altered or damaged: {error}") from None
        except OSError as error:
            raise self._error("UNREADABLE", f"cannot be read: {error.strerror}") from None
        except Exception as error:
            # The seal is no signature: a forged file can make any part of the engine fail.
            cause = str(error) if isinstance(error, ValueError) else "it holds impossible data"
            raise self._error("ALTERED", f"is altered or damaged: {cause[:200]}") from error

    def _error(self, problem: str, message: str) -> ReplayError:
        return ReplayError(problem, printable(f"{self._path} {message}"))


def read_records(replay: Replay) -> tuple[file.Header, Iterator[tuple[World, TickRecord | None]]]:
    """For the importer: the world at the start of each tick, and the tick's record."""
    return replay._header, ((world_of(game), record) for game, record, _ in replay._play())


def read_entries(replay: Replay) -> tuple[file.Header, Iterator[file.Entry]]:
    """As they are stored, without playing them."""
    return replay._header, replay._entries()
