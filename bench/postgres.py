"""What a node costs its database."""

import os
from collections.abc import Iterator
from contextlib import suppress

import psutil

from bench.sections import Row
from fogline.scripts.common.runtime import run
from fogline.scripts.swarm.load_test import Load, LoadTest
from fogline.scripts.swarm.server_under_test import own_server
from fogline.scripts.terminal.progress import progress_bar


def postgres() -> Iterator[Row]:
    """PostgreSQL's cost per player-tick: 1,000 players for 30 ticks of 1 s"""
    url = os.environ.get("FOGLINE_BENCH_DB")
    if url is None:
        yield ["Skipped: set FOGLINE_BENCH_DB to an empty database on this machine."]
        return
    yield "Matches", "Node CPU µs", "Database CPU µs", "WAL bytes", "Nodes per core"
    for matches in (1, 250):
        yield matches, *run(_measure(url, Load(1000, ticks=30, tick_seconds=1, matches=matches)))


async def _measure(url: str, load: Load) -> Row:
    samples: list[tuple[int, float, float]] = []
    with progress_bar() as show:

        def sample_during_play(stage: str, done: int, total: int) -> None:
            # Only twice, near the start and the end, because looking costs the database too.
            due = (0.1, 0.9)[len(samples)] if len(samples) < 2 else None
            if stage == "Player-ticks" and due and done >= due * total:
                samples.append((done, *_spent(url)))
            show(stage, done, total)

        async with own_server(db=url) as admin:
            load_test = LoadTest(admin, load, sample_during_play)
            node_us = (await load_test.run()).report.server_cpu_us_per_player_tick or 0
    player_ticks, cpu_seconds, wal_bytes = (b - a for a, b in zip(*samples, strict=True))
    database_us = 1e6 * cpu_seconds / player_ticks
    return node_us, database_us, wal_bytes / player_ticks, node_us / database_us


def _spent(url: str) -> tuple[float, float]:
    """The CPU seconds of all of the database's processes, and the bytes of its log."""
    import psycopg

    with psycopg.connect(url) as db:
        pids = db.execute(
            "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()"
        ).fetchall()
        [(wal_bytes,)] = db.execute("SELECT pg_current_wal_lsn() - '0/0'")
    seconds = 0.0
    for (pid,) in pids:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(psutil.Process(pid).cpu_times()[:2])
    return seconds, float(wal_bytes)
