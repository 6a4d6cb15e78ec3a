"""Saving a `Game` as a replay file."""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path

from fogline.engine.game import Game, game_on, origin_of
from fogline.engine.model.history import History
from fogline.engine.model.plans import Plan
from fogline.engine.model.serialization import restore
from fogline.engine.world_setup import WorldSetup
from fogline.protocol.client_messages import SOURCES
from fogline.protocol.server_messages import End
from fogline.server.match.missed_ticks import MissedTick, pack_missed
from fogline.server.match.records import CheckpointWriter, TickRecord, advance, pack_plan
from fogline.server.match.result import CAUSES, with_verdict
from fogline.server.match.settings import Settings, rules_settings
from fogline.server.replays import format as file
from fogline.server.replays.sealer import Sealer

_MATCH_ID = "game"
_TICKS_BETWEEN_CHECKSUMS = 100
_AGENT = SOURCES.index("AGENT")

MissedByTick = Mapping[int, Mapping[str, MissedTick]]


def save_replay(
    game: Game, path: str | PathLike[str], *, missed: MissedByTick | None = None
) -> None:
    """Write the ticks that `game` has played so far. It plays them again, on a copy.

    `missed` says, by tick and name, why players were left out of a `step`. One whose reason is the
    cause of a forfeit ranks last.
    Raises `ValueError` for a game from `Game.from_view`, whose map no seed gives.
    """
    sealer = Sealer()
    parts = [sealer.add(entry) for entry in _entries(game, *origin_of(game), missed or {})]
    Path(path).write_bytes(b"".join([*parts, sealer.finish()]))


def _entries(
    game: Game, setup: WorldSetup, history: History, missed: MissedByTick
) -> Iterator[file.Header | file.Entry]:
    world = setup.empty_world()
    for _ in restore(world, list(history.first_state), list(history.first_events)):
        pass
    settings = _settings(game, setup, start_tick=world.tick)
    yield file.Header(file.NAME, file.VERSION, _MATCH_ID, setup.rules.revision, settings)
    writer = CheckpointWriter(world)
    for _ in writer.steps():
        pass
    yield file.StartEntry(writer.checkpoint())
    again, forfeits = game_on(world), dict[str, str]()
    for sent in history.ticks():
        # A branch of a replay may begin with the tick in which some players join.
        joins = [name for name in game.players if name not in world.players]
        packed = [
            (number, _AGENT, pack_plan(player, plan))
            for number, (name, player) in enumerate(world.players.items())
            if isinstance(plan := sent.get(name), Plan)
        ]
        reasons = {
            name: MissedTick("REJECTED", e) for name, e in sent.items() if isinstance(e, str)
        }
        reasons.update(missed.get(world.tick, {}))
        forfeits |= {name: why.reason for name, why in reasons.items() if why.reason in CAUSES}
        record = TickRecord(world.tick, joins, packed, pack_missed(world.players, reasons))
        yield file.TickEntry(record)
        advance(again, record)
        if world.tick % _TICKS_BETWEEN_CHECKSUMS == 0:
            yield file.ChecksumEntry(again.checksum)
    reason, ticks = "COMPLETED" if again.is_over else "STOPPED", again.tick - settings.first_tick
    result = End(reason, ticks, again.standings, setup.seed, again.checksum, forfeits=forfeits)
    yield file.ResultEntry(with_verdict(result, again.players))


def _settings(game: Game, setup: WorldSetup, start_tick: int) -> Settings:
    """Of a match that would have gone as the game did."""
    first_tick = setup.scenario.tick if setup.scenario else 1
    return Settings(
        **rules_settings(setup.rules),
        seed=setup.seed,
        scenario=setup.scenario,
        ticks=setup.last_tick - first_tick + 1 if setup.last_tick else 0,
        tick_seconds=1.0,
        pacing="lockstep",
        absent_seconds=0.0,
        grace_seconds=0.0,
        min_players=len(game.players),
        max_players=len(game.players),
        starting_units=setup.starting_units,
        map_radius=setup.map_radius,
        open=False,
        spectator_delay=None,
        # Only with `keep_ticks` may a replay start later than its match, as a branch does.
        keep_ticks=max(1, game.tick - start_tick) if start_tick > first_tick else None,
    )
