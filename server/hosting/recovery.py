"""Recovering a match after a crash or a failover, by rebuilding its world from the store."""

import asyncio
from collections.abc import Iterable
from contextlib import aclosing
from typing import NamedTuple

import structlog

from fogline.engine.game import Game, game_on
from fogline.engine.geometry.grid import INT64_MAX
from fogline.engine.model.serialization import FORMAT, NewerStateFormat
from fogline.engine.model.world import World
from fogline.engine.world_setup import WorldSetup
from fogline.protocol.client_messages import SOURCES
from fogline.server.match.pacing import Slot
from fogline.server.match.records import Checkpoint, TickRecord, advance, load_checkpoint
from fogline.server.match.state import Match, PackedSubmission
from fogline.server.services import Services
from fogline.server.storage.store import StoredMatch

log = structlog.get_logger()


class Recovered(NamedTuple):
    """What a running match needs to reopen the tick at which it was interrupted."""

    tick: int
    checkpoint_tick: int
    open_plans: list[PackedSubmission]
    plan_batches: int
    """How many commits `open_plans` came in."""
    active_slots: set[Slot]
    """Those that were probably connected."""


class Rebuilt(NamedTuple):
    game: Game
    checkpoint_tick: int
    last_record: TickRecord | None


async def recover_match(services: Services, stored: StoredMatch, match: Match) -> Recovered | None:
    """Bring a new `match` to its stored state. Returns None if it was still in its lobby."""
    for registration in await services.store.registrations(stored.id):
        match.register(registration)
    rebuilt = await rebuild_game(services, stored.id, match.setup)
    if rebuilt:
        match.begin(rebuilt.game)
    match.excuse_players()
    if rebuilt is None:
        return None
    match.set_paused("ADMIN", stored.paused, services.clock())
    batches = await services.store.plan_batches(stored.id)
    plans = [plan for batch in batches for plan in batch]
    slots = _active_slots(rebuilt, plans, match.roster.registrations)
    return Recovered(rebuilt.game.tick, rebuilt.checkpoint_tick, plans, len(batches), slots)


async def rebuild_game(
    services: Services, match_id: str, setup: WorldSetup, tick: int = INT64_MAX
) -> Rebuilt | None:
    """The game at the start of `tick`, or as far as the records go. None if it never began."""
    world, last = await newest_whole_checkpoint(services, match_id, setup, tick), None
    if world is None:
        async with aclosing(services.store.ticks(match_id, 0)) as records:
            if await anext(records, None):
                raise ValueError("the match has played ticks, but has no checkpoint")
        return None
    game, checkpoint_tick = game_on(world), world.tick
    # Starts one tick early, so that there is a `last_record` even right after a checkpoint.
    async with aclosing(services.store.ticks(match_id, world.tick - 1)) as records:
        async for record in records:
            if record.tick >= tick:
                break
            if record.tick >= checkpoint_tick:
                advance(game, record)
                await asyncio.sleep(0)
            last = record
    return Rebuilt(game, checkpoint_tick, last)


async def newest_whole_checkpoint(
    services: Services, match_id: str, setup: WorldSetup, tick: int
) -> World | None:
    """The world of a checkpoint at or before `tick`. Raises if there are only damaged ones."""
    damage = None
    while checkpoint := await services.store.checkpoint(match_id, tick):
        _require_known_format(checkpoint)
        world = setup.empty_world()
        try:
            await services.build_in_slices(load_checkpoint(world, checkpoint))
            return world
        except NewerStateFormat:
            raise
        except Exception as error:
            damage, tick = error, checkpoint.tick - 1
            log.error(
                "a checkpoint is damaged", match=match_id, tick=checkpoint.tick, cause=str(error)
            )
    if damage:
        raise damage
    return None


def _require_known_format(checkpoint: Checkpoint) -> None:
    """A checksum begins with its format. A later format's would not fit, and look like damage."""
    version, colon, _ = str(checkpoint.checksum).partition(":")
    if colon and version.isdecimal() and int(version) > FORMAT:
        raise NewerStateFormat(f"checkpoint format {version} needs a newer Fogline")


def _active_slots(
    rebuilt: Rebuilt, open_plans: list[PackedSubmission], registered: Iterable[str]
) -> set[Slot]:
    """Connections are not stored, so guess them from the plans of the last two ticks."""
    names, last = list(rebuilt.game.players), rebuilt.last_record
    slots = {(name, source) for name, source, _, _ in open_plans}
    slots |= {(names[n], SOURCES[source]) for n, source, _ in (last.plans if last else ())}
    silent = set(registered) - {name for name, _ in slots}
    return slots | {(name, "AGENT") for name in silent}
