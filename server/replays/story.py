"""What happened in a replay: its turning points, and what went wrong for each player."""

from collections import Counter

from msgspec import Struct

from fogline.engine.model.standings import Standing, standings
from fogline.engine.model.world import World
from fogline.protocol.server_messages import End
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.match.records import missed_in
from fogline.server.replays.key_moments import key_moments
from fogline.server.replays.reader import Replay, read_records
from fogline.server.replays.turning_points import TurningPoint, TurningPointFinder


class Failures(Struct):
    """All of one player's failures for one reason."""

    reason: str
    detail: str
    """The first error among them, if any had one."""
    count: int
    ticks: list[tuple[int, int]]
    """The first and the last tick of each unbroken run."""


class PlayerStory(Struct):
    units_built: int = 0
    units_lost: int = 0
    missed_ticks: list[Failures] = []
    failed_actions: list[Failures] = []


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
    turning_points: list[TurningPoint]
    players: dict[str, PlayerStory]


def story_of(replay: Replay) -> Story:
    """Plays the match again. Raises `ReplayError`."""
    players: dict[str, PlayerStory] = {}
    finder = TurningPointFinder()
    units: dict[str, set[str]] = {}
    missed: dict[str, MissedTick] = {}
    first_tick = None
    for world, record in read_records(replay)[1]:
        players |= {name: PlayerStory() for name in world.players if name not in players}
        if first_tick is None:
            first_tick = world.tick
        else:
            finder.add_tick(world, _add_tick(players, world, units, missed), missed)
        units = {name: set(player.units) for name, player in world.players.items()}
        missed = missed_in(list(world.players), record) if record else {}
    assert first_tick is not None
    for player in players.values():
        player.failed_actions.sort(key=lambda failures: -failures.count)
    result = replay.result or End("", 0, standings(world), replay.seed)
    about = replay.rules, replay.seed, first_tick, world.tick - first_tick, result.reason or None
    verdict = result.standings, list(result.forfeits), result.forfeits, result.void
    return Story(*about, *verdict, finder.finish(), players)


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
