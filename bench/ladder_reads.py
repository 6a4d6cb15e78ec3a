"""What a ladder's pages cost as its history grows."""

import asyncio
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

import httpx

from bench.sections import Row
from fogline.engine.model.standings import Standing
from fogline.protocol import End
from fogline.server import Limits, serve
from fogline.server.ladder.settings import LadderRequest, new_ladder
from fogline.server.match.roster import Registration
from fogline.server.storage.group_commit import GroupCommitter
from fogline.server.storage.ladder_rows import Ladder
from fogline.server.storage.sqlite import Sqlite
from fogline.server.storage.store import Store, StoredMatch

_SIZES = 10_000, 100_000
_NAMES = [f"bot_{number}" for number in range(200)]
_ROUNDS, _REQUESTS = 15, 20
_PATHS = {
    "The ranking": "/api/ladders/bench",
    "An entrant's page": "/api/ladders/bench/entrants/bot_0",
    "The newest results": "/api/ladders/bench/results",
    "The live matches": "/api/matches?ladder=bench&finished=false",
}


def ladder_reads() -> Iterator[Row]:
    """A ladder of 200 entrants: CPU per request in ms, by the number of stored matches."""
    yield "Request", *(f"{size:,}" for size in _SIZES), "Ratio"
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, f"{size}.db")) for size in _SIZES]
        for file, size in zip(files, _SIZES, strict=True):
            asyncio.run(_fill(file, size))
        yield from asyncio.run(_measure(files))


async def _fill(file: str, matches: int) -> None:
    """With random results, through the code that stores real ones."""
    database = Sqlite(file)
    database.query("PRAGMA synchronous = OFF")
    committer = GroupCommitter(database, ThreadPoolExecutor(1), lambda _seconds: None)
    store, ladder, dice = Store(committer), new_ladder(LadderRequest("bench")), random.Random(0)
    await store.ladders.add(ladder, house_bots={})
    for name in _NAMES:
        await store.ladders.add_entrant(ladder, name, token=name)
    for first in range(0, matches, 100):
        batch = range(first, first + 100)
        await asyncio.gather(*(_add_duel(store, ladder, n, dice.sample(_NAMES, 2)) for n in batch))
    await committer.close()


async def _add_duel(store: Store, ladder: Ladder, number: int, winner_first: list[str]) -> None:
    match_id, settings = f"m{number}", ladder.match_settings()
    stored = StoredMatch(match_id, number, 1, b"", False, 1, settings, None, ladder=ladder.name)
    seats = [Registration(seat, name, b"", None) for seat, name in enumerate(winner_first)]
    await store.add_match(stored, seats)
    table = [Standing(rank, name, 0, 0, 0, 0) for rank, name in enumerate(winner_first, 1)]
    await store.save_result(match_id, End("COMPLETED", settings.ticks, table, settings.seed))


async def _measure(files: list[str]) -> list[Row]:
    """The servers take turns. The time includes the client's, which is in the same process."""
    rows: list[Row] = []
    async with AsyncExitStack() as stack:
        limits = Limits(public_cpu_share=1)
        servers = [await stack.enter_async_context(serve(db=db, limits=limits)) for db in files]
        http = await stack.enter_async_context(httpx.AsyncClient(trust_env=False))
        for title, path in _PATHS.items():
            rounds = [
                [await _cpu_ms(http, server.url + path) for server in servers]
                for _ in range(_ROUNDS)
            ]
            small, large = map(median, zip(*rounds, strict=True))
            rows.append((title, small, large, large / small))
    return rows


async def _cpu_ms(http: httpx.AsyncClient, url: str) -> float:
    started = time.process_time()
    for _ in range(_REQUESTS):
        (await http.get(url)).raise_for_status()
    return 1000 * (time.process_time() - started) / _REQUESTS
