"""One match as a state machine: no I/O, and the time is an argument. `hosting` drives it."""

from collections.abc import Container, Iterable, Mapping
from enum import Enum, auto
from typing import Literal

from msgspec import Struct

from fogline.engine.game import Game, view_builder_of, world_of
from fogline.engine.model.plan_validation import PlanRejected, check_actions
from fogline.engine.model.plans import Plan
from fogline.engine.model.standings import standings
from fogline.engine.model.world import World
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.player_view import View
from fogline.protocol.client_messages import SOURCES, PlanMessage, Source
from fogline.protocol.compact_plans import expand_rows
from fogline.protocol.server_messages import End, Status
from fogline.server.match.forfeits import Forfeits
from fogline.server.match.missed_ticks import DISCONNECTED, LATE, MissedTick, pack_missed
from fogline.server.match.pacing import Pacer, Slot
from fogline.server.match.records import TickRecord, advance, pack_plan, unpack_plan
from fogline.server.match.result import CAUSES, with_verdict
from fogline.server.match.roster import Registration, Roster
from fogline.server.match.settings import Settings

PauseReason = Literal["ADMIN", "STORAGE"]
PackedSubmission = tuple[str, Source, bool, bytes]
_EMPTY_PLAN = Plan()
_NUMBERED_SOURCES = tuple(enumerate(SOURCES))


class Stage(Enum):
    """Where a match stands. Each tick goes from BETWEEN_TICKS to LOCKED, and back."""

    LOBBY = auto()
    BETWEEN_TICKS = auto()
    SENDING = auto()
    """The tick is open, and its frames are going out."""
    COLLECTING = auto()
    """Everyone has the frame, and plans are accepted until the deadline."""
    LOCKED = auto()
    """The tick's plans are final, and are being stored."""
    ENDED = auto()
    """No tick follows. `Match.result` is set once the result is stored."""


_OPEN = (Stage.SENDING, Stage.COLLECTING)
_VIEWABLE = (*_OPEN, Stage.LOCKED)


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


class Progress(Struct, frozen=True):
    """How far a match has come."""

    status: Status
    tick: int
    """The open tick, or 0 in the lobby."""
    ticks_played: int
    result: End | None


class Match:
    """After `begin`, each tick is `open`, `frames_sent`, `lock` and `resolve`. Then comes `end`.

    The world changes only inside `resolve`, so views and checkpoints can be made in between.
    """

    def __init__(self, settings: Settings, revision: int, plans_per_tick: int) -> None:
        self.settings = settings
        self.setup = settings.setup(revision)
        self.roster = Roster(settings.max_players, settings.scenario_players)
        self.pacer = Pacer(settings)
        self.forfeits = Forfeits(settings, self.roster, self.pacer)
        self.stage = Stage.LOBBY
        self._game: Game | None = None
        self.world: World | None = None
        self.result: End | None = None
        self.pauses: set[PauseReason] = set()
        self._plans_per_tick = plans_per_tick
        self._slots: dict[str, dict[Source, Submission]] = {}
        self._attempts: dict[Slot, int] = {}
        self._joins: list[str] = []
        self._rejections: dict[str, MissedTick] = {}
        """Of the open tick."""
        self._crashes: dict[str, MissedTick] = {}
        """Of the bots that have not connected or planned since."""
        self._excused_tick: int | None = None

    @property
    def running_world(self) -> World:
        assert self.world
        return self.world

    @property
    def views(self) -> ViewBuilder:
        """Makes the views of the world as it stands, for spectators too."""
        return view_builder_of(self._running_game)

    @property
    def _running_game(self) -> Game:
        assert self._game
        return self._game

    @property
    def ticks_played(self) -> int:
        return self.world.tick - self.settings.first_tick if self.world else 0

    @property
    def end_reason(self) -> str | None:
        """Between two ticks: why no tick follows, if none does."""
        if self.forfeits.is_interrupted:
            return "INTERRUPTED"
        if self._running_game.is_over:
            return "COMPLETED"
        return "FORFEIT" if self.forfeits.is_decided else None

    @property
    def is_open(self) -> bool:
        return self.stage in _OPEN

    @property
    def has_views(self) -> bool:
        """Whether there is a tick to show to players."""
        return self.stage in _VIEWABLE

    def view(self, name: str) -> View:
        """A player's view of the tick that was opened last."""
        return self.views.view(self.running_world.player_or_stand_in(name))

    def status(self, now: float, player: str | None = None) -> Status:
        if self.result:
            return Status("finished")
        if player in self.forfeits.players:
            return Status("forfeited", self.forfeits.players[player].reason)
        if self.world is None:
            return Status("lobby", "WAITING_FOR_PLAYERS")
        if self.pauses:
            return Status("paused", min(self.pauses))
        return Status("running", left_ms=self.left_ms(now, player) if self.is_open else None)

    def progress(self, now: float) -> Progress:
        tick = self.world.tick if self.world else 0
        return Progress(self.status(now), tick, self.ticks_played, self.result)

    def left_ms(self, now: float, player: str | None = None) -> int:
        """Until the deadline, or until the player's time bank is empty if that is sooner."""
        seconds = self._seconds_left(now)
        if player and self.settings.time_bank_seconds is not None:
            seconds = min(seconds, self.forfeits.bank_seconds(player, now))
        return int(1000 * seconds)

    def register(self, registration: Registration) -> None:
        """Add a player, or replace its token. After the start it joins with the next tick."""
        name = registration.name
        if self.world and name not in self.roster.registrations and name not in self.world.players:
            self._joins.append(name)
        self.roster.add(registration)

    def remove_seat(self, name: str) -> None:
        """Only in the lobby."""
        self.roster.remove(name)
        self.forfeits.remove_seat(name)
        self._crashes.pop(name, None)

    def connected(self, slot: Slot, now: float) -> None:
        self.pacer.connected(slot, now)
        self._crashes.pop(slot[0], None)
        if slot[0] in self.forfeits.excused:
            # It is back, but its bot may fail on the ticks that a restore repeats.
            self.forfeits.excused[slot[0]] = "CRASHED", "HUNG", "OUT_OF_TIME"

    def begin(self, game: Game) -> None:
        self._game, self.world, self.stage = game, world_of(game), Stage.BETWEEN_TICKS
        present = set(game.players)
        self._joins = [name for name in self.roster.registrations if name not in present]

    def open(self, now: float) -> ViewBuilder:
        """Open the next tick. The result makes its views, for spectators too."""
        self.stage = Stage.SENDING
        self.pacer.open(now)
        self.forfeits.add_increment()
        return self.views

    def frames_sent(self, now: float) -> bool:
        """Returns whether sending took so long that the deadline had to move."""
        self.stage = Stage.COLLECTING
        return self.pacer.ensure_shortest_window(now)

    def submit(
        self, slot: Slot, message: PlanMessage, now: float, ids_by_handle: Mapping[int, str] = {}
    ) -> Submission:
        """Put a plan in its slot, or raise `PlanRejected` and leave the slot as it was."""
        if is_open := self.is_open:
            attempts = self._attempts[slot] = self._attempts.get(slot, 0) + 1
            if attempts > self._plans_per_tick:
                too_many = f"more than {self._plans_per_tick} plans in one tick"
                raise PlanRejected("COMMAND_RATE_LIMITED", too_many)
        if not is_open or not (self.pauses or self._seconds_left(now)):
            raise PlanRejected("COMMAND_WINDOW_CLOSED", "no tick is open for plans")
        if why := self.forfeits.players.get(slot[0]):
            raise PlanRejected("COMMAND_WINDOW_CLOSED", f"the player has forfeited: {why.reason}")
        world, tick = self.running_world, message.tick
        if 0 < tick != world.tick:
            mismatch = f"the plan is for tick {tick}, but tick {world.tick} is open"
            raise PlanRejected("TICK_MISMATCH", mismatch)
        player, sent = world.player_or_stand_in(slot[0]), message.actions
        if isinstance(sent, list):
            sent = expand_rows(world.rules, player, sent, ids_by_handle)
        plan = check_actions(world.rules, player, sent, tick)
        submission = Submission(tick, *slot, message.final, plan, pack_plan(player, plan))
        self._fill_slot(submission, now)
        self._crashes.pop(slot[0], None)
        self.forfeits.excused.pop(slot[0], None)
        return submission

    def note_rejection(self, name: str, rejection: PlanRejected) -> None:
        """Keep the tick's first rejection, unless it only said that a plan was late."""
        if self.is_open and self._rejections.get(name, LATE).reason == "LATE":
            self._rejections[name] = MissedTick.rejected(rejection)

    def note_crash(self, name: str, detail: str) -> None:
        """It counts from the first tick in which the player has neither a plan nor a socket."""
        self._crashes[name] = MissedTick("CRASHED", detail)

    def plans_left(self, slot: Slot) -> int:
        return max(0, self._plans_per_tick - self._attempts.get(slot, 0))

    def resubmit(self, stored: Iterable[PackedSubmission], now: float) -> list[Submission]:
        """Put back the plans that were stored before a restart."""
        world, submissions = self.running_world, []
        for name, source, final, packed in stored:
            plan = unpack_plan(world.player_or_stand_in(name), packed)
            submissions.append(Submission(world.tick, name, source, final, plan, packed))
            self._fill_slot(submissions[-1], now)
        return submissions

    def set_paused(self, reason: PauseReason, paused: bool, now: float) -> None:
        was_paused = bool(self.pauses)
        self.pauses = self.pauses | {reason} if paused else self.pauses - {reason}
        if was_paused and not self.pauses:
            if self.is_open:
                self.pacer.restart_window(now)
            else:
                self.pacer.forget_deadline()

    def seconds_until_lock(self, now: float) -> float | None:
        """None while paused."""
        if self.forfeits.is_decided and not (self.pauses or self.pacer.awaited_players(now)):
            return 0  # The last player could have forfeited in this tick too, but has not.
        return None if self.pauses else self.pacer.closes_at(now) - now

    def excuse_players(self) -> None:
        """The server may have cut them off, so one that is not heard from again does not lose.

        Nor does the open tick cost any time: it may be waiting for a plan that the server lost.
        """
        self._excused_tick = self.ticks_played
        self.forfeits.excused = dict.fromkeys(self.roster.registrations, CAUSES)

    def check_forfeits(self, now: float, connected: Container[str], is_waiting: bool) -> None:
        """Time banks run only while the window `is_waiting` for plans."""
        forfeits, away = self.forfeits, []
        if self.settings.forfeits and not self.pauses:
            for name in self._crashes.keys() - self._slots.keys():
                if name not in connected:  # Or a second bot's failure would end the first's match.
                    forfeits.add(name, self._crashes[name])
            away = [name for name in self.players_left() if name not in connected]
        is_free = self.pauses or self._excused_tick == self.ticks_played
        awaited = self.pacer.awaited_players(now) if is_waiting and not is_free else ()
        forfeits.update(now, away, awaited, in_lobby=self.world is None)

    def players_left(self) -> list[str]:
        """Those who have a seat, and have not forfeited."""
        return [name for name in self.roster.registrations if name not in self.forfeits.players]

    def lock(self, connected: Container[str] = ()) -> TickRecord:
        """Close the window. Once the record is stored, the tick's outcome is fixed."""
        if self.settings.forfeits:
            self._judge_missing_plans(connected)
        for name in self.forfeits.players:
            self._slots.pop(name, None)
        self.stage = Stage.LOCKED
        world, slots = self.running_world, self._slots
        plans = [
            (number, place, by_source[source].packed)
            for number, name in enumerate(world.players)
            if (by_source := slots.get(name))
            for place, source in _NUMBERED_SOURCES
            if source in by_source
        ]
        joins, self._joins = self._joins, []
        missed = {name: why for name in world.players if (why := self._missed(name, connected))}
        banks_ms = self.forfeits.pack_banks(world.players)
        return TickRecord(world.tick, joins, plans, pack_missed(world.players, missed), banks_ms)

    def resolve(self, record: TickRecord) -> None:
        plans = {
            name: {source: submission.plan for source, submission in by_source.items()}
            for name, by_source in self._slots.items()
        }
        self.stage, self._slots, self._attempts = Stage.BETWEEN_TICKS, {}, {}
        self._rejections = {}
        advance(self._running_game, record, plans)

    def end(self) -> None:
        """Accept no more plans, and show players no more views."""
        self.stage = Stage.ENDED

    def make_result(self, reason: str, checksum: str | None) -> End:
        """The result if the match ended now. It counts once it is stored and set as `result`."""
        table = standings(self.world) if self.world else []
        causes = {name: why.reason for name, why in sorted(self.forfeits.players.items())}
        result = End(reason, self.ticks_played, table, self.settings.seed, checksum, False, causes)
        return with_verdict(result, self.roster.registrations)

    def _judge_missing_plans(self, connected: Container[str]) -> None:
        without_plan = [name for name in self.players_left() if name not in self._slots]
        if self.pacer.is_lockstep and self._excused_tick != self.ticks_played:
            self.forfeits.count_deadline(name for name in without_plan if name in connected)
        # A player who has left must not win because the ticks ran out before its time did.
        for name in without_plan if self.running_world.tick == self.settings.last_tick else ():
            if name not in connected:
                self.forfeits.add(name, MissedTick("LEFT"))

    def _missed(self, name: str, connected: Container[str]) -> MissedTick | None:
        rejection, slots = self._rejections.get(name), self._slots.get(name)
        if not slots:
            if forfeit := self.forfeits.players.get(name):
                return forfeit
            if name in connected:
                return rejection or LATE
            return self._crashes.get(name) or rejection or DISCONNECTED
        # A bot follows a rejected plan with an empty one, so that lockstep does not wait for it.
        if rejection and rejection.reason == "REJECTED":
            return rejection if all(sent.plan == _EMPTY_PLAN for sent in slots.values()) else None
        return None

    def _seconds_left(self, now: float) -> float:
        if not self.is_open:
            return 0
        # `frames_sent` will move the deadline at least that far.
        least = self.pacer.shortest_window_seconds if self.stage is Stage.SENDING else 0
        return max(self.pacer.promised_deadline(now) - now, least)

    def _fill_slot(self, submission: Submission, now: float) -> None:
        self._slots.setdefault(submission.name, {})[submission.source] = submission
        self.pacer.planned((submission.name, submission.source), submission.final, now)
