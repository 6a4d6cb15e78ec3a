"""Turning a match's records into a replay file, a piece at a time."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from msgspec.structs import replace

from fogline.server.errors import conflict
from fogline.server.match.records import Checkpoint
from fogline.server.replays import format as file
from fogline.server.replays.reader import Replay, read_entries
from fogline.server.replays.sealer import Sealer
from fogline.server.storage.store import Store, StoredMatch


async def export_replay(store: Store, match_id: str) -> AsyncIterator[bytes]:
    """Raises `ApiError` before the first byte if there is nothing to replay."""
    match = await store.match_with_scenario(match_id)
    checksums = await store.checksums(match_id)
    start = await store.checkpoint(match_id, min(checksums)) if checksums else None
    if match is None or start is None:
        raise conflict("MATCH_NOT_STARTED", "the match has not begun, so it has no replay")
    return _compress_and_seal(_entries(store, match, start, checksums))


async def _entries(
    store: Store, match: StoredMatch, start: Checkpoint, checksums: dict[int, str]
) -> AsyncIterator[file.Header | file.Entry]:
    yield file.Header(file.NAME, file.VERSION, match.id, match.revision, match.settings)
    yield file.StartEntry(start)
    tick, end = start.tick, match.result and match.first_tick + match.result.ticks
    async for record in store.ticks(match.id, tick):
        if record.tick != tick:
            break  # `keep_ticks` has deleted the next record during a slow download.
        if tick == end:
            break  # The match failed in this tick, so it has a record but no outcome.
        yield file.TickEntry(record)
        tick += 1
        if tick in checksums:
            yield file.ChecksumEntry(checksums[tick])
    yield file.ResultEntry(match.result if tick == end else None)


async def _compress_and_seal(
    entries: AsyncIterator[file.Header | file.Entry],
) -> AsyncIterator[bytes]:
    sealer = Sealer()
    async for entry in entries:
        if compressed := sealer.add(entry):
            yield compressed
            await asyncio.sleep(0)
    yield sealer.finish()


def without_error_texts(path: Path) -> bytes:
    """A replay that says why a player missed a tick, but quotes nothing that its bot wrote."""
    sealer = Sealer()
    header, entries = read_entries(Replay(path, trusted=True))
    parts = [sealer.add(header)]
    for entry in entries:
        if isinstance(entry, file.TickEntry):
            missed = [(reason, "", players) for reason, _, players in entry.record.missed]
            parts.append(sealer.add(file.TickEntry(replace(entry.record, missed=missed))))
        elif not isinstance(entry, file.SealEntry):
            parts.append(sealer.add(entry))
    return b"".join([*parts, sealer.finish()])
