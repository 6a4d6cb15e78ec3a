"""Rebuilding a world from the store."""

import asyncio
from collections.abc import Iterable
from contextlib import aclosing
from typing import NamedTuple

from fogline.engine.geometry.grid import INT64_MAX
from fogline.engine.model.world import World
from fogline.engine.world_setup import WorldSetup
from fogline.protocol.messages import SOURCES
from fogline.server.match.pacing import Slot
from fogline.server.match.records import TickRecord, advance, load_checkpoint
from fogline.server.match.state import PackedSubmission
from fogline.server.services import Services


class Rebuilt(NamedTuple):
    world: World
    checkpoint_tick: int
    last_record: TickRecord | None


async def rebuild(
    services: Services, match_id: str, setup: WorldSetup, tick: int = INT64_MAX
) -> Rebuilt | None:
    """The world at the start of `tick`, or as far as the log goes. None if it never began."""
    checkpoint = await services.store.checkpoint(match_id, tick)
    if checkpoint is None:
        return None
    world, last = setup.empty_world(), None
    await services.run_in_slices(load_checkpoint(world, checkpoint))
    # From one tick early, so that `last_record` is there even right after a checkpoint.
    async with aclosing(services.store.ticks(match_id, world.tick - 1)) as records:
        async for record in records:
            if record.tick >= tick:
                break
            if record.tick >= checkpoint.tick:
                advance(world, record)
                await asyncio.sleep(0)
            last = record
    return Rebuilt(world, checkpoint.tick, last)


def slots_in_use(
    rebuilt: Rebuilt, open_plans: list[PackedSubmission], seated: Iterable[str]
) -> set[Slot]:
    """The log has no connections, so judge by who has sent plans lately."""
    names, last = list(rebuilt.world.players), rebuilt.last_record
    slots = {(name, source) for name, source, _, _ in open_plans}
    slots |= {(names[n], SOURCES[source]) for n, source, _ in (last.plans if last else ())}
    silent = set(seated) - {name for name, _ in slots}
    return slots | {(name, "AGENT") for name in silent}
