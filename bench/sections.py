"""The benchmarks. Each yields a row of headings, and then its rows."""

import asyncio
import multiprocessing
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from bench import json_states
from bench.bare import BareServer
from bench.engine import STAGES, measure
from bench.json_states import JsonDrill
from bench.orders import TARGETS, measure_orders
from fogline.engine.rulesets import CLASSIC, MODERN
from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import run
from fogline.scripts.swarm.behaviours import DRILL
from fogline.scripts.swarm.client import NO_FAULT, SPECTATOR, ClientSpec
from fogline.scripts.swarm.load_test import Load, LoadTest, Outcome
from fogline.scripts.swarm.server_under_test import FOGLINE, own_server
from fogline.scripts.swarm.worker_pool import WorkerPool
from fogline.scripts.terminal.progress import progress_bar
from fogline.server import serve

Row = Sequence[object]

_LOADS = (
    Load(players=2500, ticks=40, tick_seconds=1),
    Load(players=5000, ticks=40, tick_seconds=1),
    Load(players=100, ticks=400, tick_seconds=0.05),
    Load(players=1000, ticks=60, tick_seconds=0.5, matches=250),
)


def engine() -> Iterator[Row]:
    """A tick without sockets, in µs per Unit"""
    yield "World", "Players", *STAGES, "all", "against 500", "JSON ÷ diff bytes"
    counts = {CLASSIC: (100, 500, 1000, 5000), MODERN: (500, 5000)}
    for rules, crowded in product(counts, (False, True)):
        world = f"{rules.name}, {'crowded' if crowded else 'spread'}"
        ticks = {players: max(1, 2000 // players) for players in counts[rules]}
        sizes = measure(ticks, rounds=6, crowded=crowded, rules=rules)
        totals = {n: sum(cost[stage] for stage in STAGES) for n, cost in sizes.items()}
        for players, cost in sizes.items():
            stages = [cost[stage] for stage in STAGES]
            saving = cost["json_bytes"] / cost["frame_bytes"]
            yield world, players, *stages, totals[players], totals[players] / totals[500], saving


def orders() -> Iterator[Row]:
    """Standing orders: 100 players of `frontier`, each Unit given a new order every tick"""
    yield "Map", "Targets", "CPU µs per Unit", "against nearby"
    for is_explored in (False, True):
        costs = {t: measure_orders(100, t, is_explored=is_explored, ticks=5) for t in TARGETS}
        for targets, cost in costs.items():
            yield "explored" if is_explored else "in fog", targets, cost, cost / costs["nearby"]


def baselines() -> Iterator[Row]:
    """1,000 players for 40 ticks of 1 s, beside two baselines"""
    load = Load(players=1000, ticks=40, tick_seconds=1)
    real = run(run_load_test(load)).report
    json_load = replace(load, make_behaviour=JsonDrill, sampled_players=0)
    whole = run(run_load_test(json_load, (sys.executable, "-P", json_states.__file__))).report
    size = real.bytes_per_player_tick or 0
    bare_us = run(_bare_cpu_us(load, size))
    yield (
        "Server",
        "CPU µs per player-tick",
        "against bare",
        "Bytes per player-tick",
        "against diffs",
    )
    yield "Bare", bare_us, 1.0, size, 1.0
    for name, report in ("Fogline", real), ("Fogline with full JSON states", whole):
        cpu_us = report.server_cpu_us_per_player_tick or 0
        sent = report.bytes_per_player_tick or 0
        yield name, cpu_us, cpu_us / bare_us, sent, sent / size


def capacity(loads: Sequence[Load] = _LOADS) -> Iterator[Row]:
    """What one core carries, with storage on"""
    yield (
        *("Players", "Matches", "Tick s", "On time", "Overruns", "Real tick s"),
        *("Desyncs", "CPU µs per player-tick", "Peak MB", "Swarm CPU"),
    )
    for load in loads:
        found = run(run_load_test(load)).report
        yield (
            *(load.players, load.matches, load.tick_seconds, f"{found.plans_on_time:.3%}"),
            *(found.tick_overruns, f"{found.mean_tick_seconds:.3f}"),
            *(found.desyncs, found.server_cpu_us_per_player_tick),
            *(found.server_peak_memory_mb, f"{found.swarm_cpu_share:.0%}"),
        )


def spectators() -> Iterator[Row]:
    """2,000 spectators of one 8-player match, for 40 ticks of 0.5 s"""
    load = Load(players=8, ticks=40, tick_seconds=0.5, spectators=2000)
    found = run(run_load_test(load)).report
    frames_per_player_tick = load.spectators / load.players
    real_us = (found.server_cpu_us_per_player_tick or 0) / frames_per_player_tick
    size = round(found.bytes_per_spectator_tick or 0)
    bare_us = run(_bare_cpu_us(load, size))
    yield "Server", "CPU µs per spectator-tick", "against bare", "Bytes per frame"
    yield "Bare", bare_us, 1.0, size
    yield "Fogline, the game included", real_us, real_us / bare_us, size


def disk() -> Iterator[Row]:
    """Bytes per player-tick on disk: 100 players for 400 ticks"""
    load = Load(players=100, ticks=400, tick_seconds=0.05, keeps_matches=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fogline.db")
        replay_bytes = run(_replay_bytes(load, str(path)))
        database_bytes = path.stat().st_size
    yield "Database", "Replay"
    yield [size / (load.players * load.ticks) for size in (database_bytes, replay_bytes)]


async def run_load_test(load: Load, fogline: Sequence[str] = FOGLINE) -> Outcome:
    with progress_bar() as show:
        async with own_server(fogline) as admin:
            return await LoadTest(admin, load, show).run()


async def _replay_bytes(load: Load, db: str) -> int:
    with progress_bar() as show:
        async with serve(db=db) as server, Admin(server.url, server.admin_token) as admin:
            load_test = LoadTest(admin, load, show)
            await load_test.run()
            return len(await admin.replay(load_test.match_ids[0]))


async def _bare_cpu_us(load: Load, frame_bytes: float) -> float:
    """The bare server's CPU microseconds per client and tick: per spectator, if there are any."""
    clients, fault = (load.spectators, SPECTATOR) if load.spectators else (load.players, NO_FAULT)
    bare = BareServer(clients, load.ticks, load.tick_seconds, round(frame_bytes))
    context = multiprocessing.get_context("spawn")
    receiving, sending = context.Pipe(duplex=False)
    server = context.Process(target=bare.serve, args=(sending,), daemon=True)
    server.start()
    sending.close()
    try:
        url = f"ws://127.0.0.1:{await asyncio.to_thread(receiving.recv)}"
        specs = [ClientSpec("", f"drone_{n}", url, "", fault, DRILL) for n in range(clients)]
        with WorkerPool(specs, processes=1) as pool:
            while not pool.is_done:
                await pool.read_counters()
            cpu_seconds: float = await asyncio.to_thread(receiving.recv)
    finally:
        server.kill()
    return 1e6 * cpu_seconds / (clients * load.ticks)
