"""What happened in a replay: its turning points, and what went wrong for each player."""

from collections import Counter

from msgspec import Struct

from fogline.engine.model.standings import Standing, scores_of, standings
from fogline.engine.model.world import World
from fogline.protocol.server_messages import End
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.match.records import missed_in
from fogline.server.replays.key_moments import key_moments
from fogline.server.replays.reader import Replay, read_records
from fogline.server.replays.turning_points import TurningPoint, TurningPointFinder

STALL_TICKS = 40
_FIRST_STEP_TICKS, _MOST_SAMPLES = 25, 8


class Failures(Struct):
    """All of one player's failures for one reason."""

    reason: str
    detail: str
    """The first error among them, if any had one."""
    count: int
    ticks: list[tuple[int, int]]
    """The first and the last tick of each unbroken run."""


class Sample(Struct):
    """A player after a tick."""

    tick: int
    units: int
    deposited: int
    beacon_ticks: int


class Stall(Struct):
    """Ticks in which a player scored, deposited and damaged nothing."""

    first_tick: int
    last_tick: int
    last_move_tick: int
    """After this, none of its Units left its cell."""


class PlayerStory(Struct):
    units_built: int = 0
    units_lost: int = 0
    missed_ticks: list[Failures] = []
    failed_actions: list[Failures] = []
    timeline: list[Sample] = []
    stalls: list[Stall] = []


class Story(Struct):
    rules: str
    seed: str
    first_tick: int
    ticks: int
    """How many the replay has."""
    reason: str | None
    """Why the match ended. None if it was still going on."""
    standings: list[Standing]
    forfeits: list[str]
    causes: dict[str, str]
    """Of the forfeits."""
    void: bool
    void_cause: str | None
    turning_points: list[TurningPoint]
    players: dict[str, PlayerStory]


def story_of(replay: Replay) -> Story:
    """Plays the match again. Raises `ReplayError`."""
    players: dict[str, PlayerStory] = {}
    finder, progress = TurningPointFinder(), _Progress(players)
    units: dict[str, set[str]] = {}
    missed: dict[str, MissedTick] = {}
    first_tick = None
    for world, record in read_records(replay)[1]:
        players |= {name: PlayerStory() for name in world.players if name not in players}
        if first_tick is None:
            first_tick = world.tick
        else:
            progress.add_tick(world)
            finder.add_tick(world, _add_tick(players, world, units, missed), missed)
        units = {name: set(player.units) for name, player in world.players.items()}
        missed = missed_in(list(world.players), record) if record else {}
    assert first_tick is not None
    progress.finish(world)
    for player in players.values():
        player.failed_actions.sort(key=lambda failures: -failures.count)
    result = replay.result or End("", 0, standings(world), replay.seed)
    about = replay.rules, replay.seed, first_tick, world.tick - first_tick, result.reason or None
    verdict = result.standings, list(result.forfeits), result.forfeits, result.void
    return Story(*about, *verdict, result.void_cause, finder.finish(), players)


class _Progress:
    """Fills in each player's timeline and stalls."""

    def __init__(self, players: dict[str, PlayerStory]) -> None:
        self._players, self._ticks, self._step = players, 0, _FIRST_STEP_TICKS
        self._scores: dict[str, object] = {}
        self._cells: dict[str, object] = {}

    def add_tick(self, world: World) -> None:
        tick = world.tick - 1
        for name, player in world.players.items():
            stalls, scores = self._players[name].stalls, scores_of(player)
            cells = [unit.position for unit in player.units.values()]
            if self._scores.get(name) != scores:
                stalls[-1:] = [*filter(_is_long, stalls[-1:]), Stall(tick + 1, tick, tick)]
            stalls[-1].last_tick = tick
            if self._cells.get(name) != cells:
                stalls[-1].last_move_tick = tick
            self._scores[name], self._cells[name] = scores, cells
        self._ticks += 1
        if self._ticks % self._step == 0:
            self._sample(world)
        if self._ticks == self._step * _MOST_SAMPLES:  # The match's length is not known beforehand.
            self._step *= 2
            for story in self._players.values():
                story.timeline = story.timeline[::-2][::-1]

    def finish(self, world: World) -> None:
        if self._ticks % self._step:
            self._sample(world)
        for story in self._players.values():
            story.stalls = list(filter(_is_long, story.stalls))

    def _sample(self, world: World) -> None:
        for name, player in world.players.items():
            scores = player.deposited, player.beacon_ticks
            self._players[name].timeline.append(Sample(world.tick - 1, len(player.units), *scores))


def _is_long(stall: Stall) -> bool:
    return stall.last_tick - stall.first_tick + 1 >= STALL_TICKS


def _add_tick(
    players: dict[str, PlayerStory],
    world: World,
    units_before: dict[str, set[str]],
    missed: dict[str, MissedTick],
) -> Counter[str]:
    """Add the tick that led to `world`. Returns how many Units each player lost in it."""
    tick, losses = world.tick - 1, Counter[str]()
    for name, player in world.players.items():
        story = players[name]
        if lost := len(units_before.get(name, set()) - player.units.keys()):
            losses[name] = lost
            story.units_lost += lost
        story.units_built += sum(e.event_type == "CORE_SPAWN_SUCCEEDED" for e in player.events)
        if why := missed.get(name):
            _add_failures(story.missed_ticks, tick, why.reason, why.detail, count=1)
        for moment in key_moments(name, player.events):
            if moment.kind == "FAILURE":
                _add_failures(story.failed_actions, tick, moment.cause, "", moment.count)
    return losses


def _add_failures(known: list[Failures], tick: int, reason: str, detail: str, count: int) -> None:
    failures = next((each for each in known if each.reason == reason), None)
    if failures is None:
        known.append(Failures(reason, detail, count, [(tick, tick)]))
        return
    failures.count += count
    failures.detail = failures.detail or detail
    first, last = failures.ticks[-1]
    if last == tick - 1:
        failures.ticks[-1] = first, tick
    else:
        failures.ticks.append((tick, tick))
