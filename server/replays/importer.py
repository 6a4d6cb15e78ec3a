"""Putting a replay file into a store, as a finished match."""

import asyncio
import time

from fogline.engine.model.serialization import checksum
from fogline.engine.model.standings import standings
from fogline.engine.model.world import World
from fogline.protocol.server_messages import End
from fogline.server.match.records import CheckpointWriter
from fogline.server.match.roster import Registration
from fogline.server.replays.reader import Replay, read_records
from fogline.server.services import Services
from fogline.server.storage.store import StoredMatch
from fogline.server.tokens import hash_token, new_token

IMPORTED_ID = "file"
"""The imported match's id. The id in the file is not used, since it could be any text."""
_TICKS_BETWEEN_CHECKPOINTS = 25


async def import_replay(services: Services, replay: Replay) -> None:
    """Plays it through, to make checkpoints. Raises `ReplayError`."""
    store, (header, ticks) = services.store, read_records(replay)
    settings, now_ms = header.settings, time.time_ns() // 10**6
    about = IMPORTED_ID, now_ms, header.revision, _unused_token_hash(), False, settings.first_tick
    await store.add_match(StoredMatch(*about, settings, None))
    for number, (world, record) in enumerate(ticks):
        if number % _TICKS_BETWEEN_CHECKPOINTS == 0:
            writer = CheckpointWriter(world)
            await services.run_in_slices(writer.steps())
            await store.add_checkpoint(IMPORTED_ID, writer.checkpoint(), keep_from=None)
        if record:
            await store.add_tick(IMPORTED_ID, record)
    players = (
        Registration(n, name, _unused_token_hash(), None) for n, name in enumerate(world.players)
    )
    await asyncio.gather(*(store.save_registration(IMPORTED_ID, player) for player in players))
    ticks_played = world.tick - settings.first_tick
    await store.save_result(
        IMPORTED_ID, replay.result or _result_so_far(world, ticks_played, replay)
    )


def _result_so_far(world: World, ticks_played: int, replay: Replay) -> End:
    return End("STOPPED", ticks_played, standings(world), replay.seed, checksum(world))


def _unused_token_hash() -> bytes:
    return hash_token(new_token())
