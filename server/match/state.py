"""One match as a state machine: no I/O, and the time is an argument. `host` drives it."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from fogline.engine.model.plan_validation import PlanRejected, check_plan
from fogline.engine.model.plans import Plan
from fogline.engine.model.standings import standings
from fogline.engine.model.world import Player, World
from fogline.protocol.messages import (
    PLAN_MESSAGE_KEYS,
    SOURCES,
    End,
    Source,
    Status,
    read_tick_and_final,
)
from fogline.server.match.pacing import Pacer, Slot
from fogline.server.match.records import TickRecord, advance, pack_plan, unpack_plan
from fogline.server.match.roster import Registration, Roster
from fogline.server.match.settings import Settings

PackedSubmission = tuple[str, Source, bool, bytes]
_NUMBERED_SOURCES = tuple(enumerate(SOURCES))


class Submission(Struct, frozen=True, gc=False):
    """A valid plan, in a slot of the open tick."""

    tick: int
    name: str
    source: Source
    final: bool
    plan: Plan
    packed: bytes

    def for_storage(self) -> PackedSubmission:
        return self.name, self.source, self.final, self.packed


class Match:
    """Goes from the lobby through `open`, `lock` and `resolve`, tick after tick, to a result.

    The world changes only inside `resolve`, so views and checkpoints can be made in between.
    """

    def __init__(self, settings: Settings, revision: int, plans_per_tick: int) -> None:
        self.settings = settings
        self.setup = settings.setup(revision)
        self.roster = Roster(settings.max_players, settings.scenario_players)
        self.pacer = Pacer(settings)
        self.world: World | None = None
        self.result: End | None = None
        self.is_open = False
        self.pauses: set[str] = set()
        """`ADMIN`, `STORAGE`, both or neither."""
        self._plans_per_tick = plans_per_tick
        self._slots: dict[str, dict[Source, Submission]] = {}
        self._attempts: dict[Slot, int] = {}
        self._joins: list[str] = []

    @property
    def running_world(self) -> World:
        assert self.world
        return self.world

    @property
    def ticks_played(self) -> int:
        return self.world.tick - self.settings.first_tick if self.world else 0

    @property
    def is_complete(self) -> bool:
        return 0 < self.settings.ticks <= self.ticks_played

    def status(self, now: float) -> Status:
        if self.result:
            return Status("finished")
        if self.world is None:
            return Status("lobby", "WAITING_FOR_PLAYERS")
        if self.pauses:
            return Status("paused", min(self.pauses))
        return Status("running", left_ms=self.left_ms(now) if self.is_open else None)

    def left_ms(self, now: float) -> int:
        return int(self.pacer.seconds_left(now) * 1000) if self.is_open else 0

    def seat(self, registration: Registration) -> None:
        name = registration.name
        if self.world and name not in self.roster.seats and name not in self.world.players:
            self._joins.append(name)
        self.roster.enter(registration)

    def player(self, name: str) -> Player:
        """A newcomer is not in the world before the next tick resolves, so it gets a stand-in."""
        world = self.running_world
        return world.players.get(name) or Player(name, respawn_at_tick=world.tick)

    def begin(self, world: World) -> None:
        self.world = world
        self._joins = [name for name in self.roster.seats if name not in world.players]

    def open(self, now: float) -> None:
        self.is_open = True
        self.pacer.open(now)

    def submit(self, slot: Slot, message: dict[str, Any], now: float) -> Submission:
        """Put a plan in its slot, or raise `PlanRejected` and leave the slot as it was."""
        if self.is_open:
            attempts = self._attempts[slot] = self._attempts.get(slot, 0) + 1
            if attempts > self._plans_per_tick:
                too_many = f"more than {self._plans_per_tick} plans in one tick"
                raise PlanRejected("COMMAND_RATE_LIMITED", too_many)
        tick, final = read_tick_and_final(message)
        if not self.is_open or (not self.pauses and self.pacer.has_passed(now)):
            raise PlanRejected("COMMAND_WINDOW_CLOSED", "no tick is open for plans")
        world = self.running_world
        if 0 < tick != world.tick:
            mismatch = f"the plan is for tick {tick}, but tick {world.tick} is open"
            raise PlanRejected("TICK_MISMATCH", mismatch)
        player = self.player(slot[0])
        plan = check_plan(world.rules, player, message, tick=tick, keys=PLAN_MESSAGE_KEYS)
        return self._fill(Submission(tick, *slot, final, plan, pack_plan(player, plan)), now)

    def resubmit(self, stored: Iterable[PackedSubmission], now: float) -> list[Submission]:
        """Put back the plans that were stored before a restart."""
        tick = self.running_world.tick
        return [
            self._fill(
                Submission(tick, name, source, final, unpack_plan(self.player(name), data), data),
                now,
            )
            for name, source, final, data in stored
        ]

    def _fill(self, submission: Submission, now: float) -> Submission:
        self._slots.setdefault(submission.name, {})[submission.source] = submission
        self.pacer.planned((submission.name, submission.source), submission.final, now)
        return submission

    def pause(self, reason: str, paused: bool, now: float) -> None:
        was_paused = bool(self.pauses)
        self.pauses = self.pauses | {reason} if paused else self.pauses - {reason}
        if was_paused and not self.pauses:
            if self.is_open:
                self.pacer.reopen(now)
            else:
                self.pacer.lose_the_beat()

    def seconds_until_lock(self, now: float) -> float | None:
        """None while paused."""
        return None if self.pauses else self.pacer.closes_at(now) - now

    def lock(self) -> TickRecord:
        """Close the window. Once the record is stored, the tick's outcome is fixed."""
        self.is_open = False
        world, slots = self.running_world, self._slots
        plans = [
            (number, place, by_source[source].packed)
            for number, name in enumerate(world.players)
            if (by_source := slots.get(name))
            for place, source in _NUMBERED_SOURCES
            if source in by_source
        ]
        joins, self._joins = self._joins, []
        return TickRecord(world.tick, joins, plans)

    def resolve(self, record: TickRecord) -> None:
        plans = {
            name: {source: submission.plan for source, submission in by_source.items()}
            for name, by_source in self._slots.items()
        }
        self._slots, self._attempts = {}, {}
        advance(self.running_world, record, plans)

    def ending(self, reason: str, checksum: str | None) -> End:
        """What the result would be. It counts once it is stored and set as `result`."""
        table = standings(self.world) if self.world else []
        return End(reason, self.ticks_played, table, self.settings.seed, checksum)
