"""One load test, from creating its matches to its report."""

import random
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle

from fogline.engine.custom_rules import RulesSpec, rules_from
from fogline.scripts.common.admin_client import Admin, Refused
from fogline.scripts.common.options import check_seats, given
from fogline.scripts.common.runtime import Failure
from fogline.scripts.swarm.behaviours import DRILL, BehaviourFactory, new_behaviour
from fogline.scripts.swarm.client import NO_FAULT, SPECTATOR, ClientSpec
from fogline.scripts.swarm.counters import Counters, Timings
from fogline.scripts.swarm.report import Report, build_report
from fogline.scripts.swarm.server_under_test import read_metrics
from fogline.scripts.swarm.worker_pool import WorkerPool
from fogline.scripts.terminal.progress import ShowProgress

_STUCK_SECONDS = 60
_OVERRUNS = "fogline_tick_overruns_total"


@dataclass(frozen=True)
class Load:
    players: int
    """In all, spread evenly over the matches. So are the spectators."""
    ticks: int
    tick_seconds: float
    matches: int = 1
    units: int = 10
    spectators: int = 0
    rules: RulesSpec | None = None
    scripts: tuple[str, ...] = (DRILL,)
    shares: Mapping[str, float] = field(default_factory=dict)
    """For each of `FAULTS`, the share of players that have it."""
    ramp_up_seconds: float = 0
    processes: int = 1
    sampled_players: int = 50
    """How many players rebuild whole views, and compare them with snapshots."""
    keeps_matches: bool = False
    make_behaviour: BehaviourFactory = new_behaviour

    def __str__(self) -> str:
        players = f"{self.players:,} player" + "s" * (self.players > 1)
        return players if self.matches == 1 else f"{players} in {self.matches:,} matches"


@dataclass(frozen=True)
class Outcome:
    load: Load
    report: Report
    timings: Timings


class LoadTest:
    def __init__(
        self,
        admin: Admin,
        load: Load,
        show_progress: ShowProgress,
        show_link: Callable[[str], None] | None = None,
    ) -> None:
        """`show_link` is given a link to watch the first match, before it starts."""
        self._admin, self._load = admin, load
        self._show, self._show_link = show_progress, show_link
        self.match_ids: list[str] = []

    async def run(self) -> Outcome:
        """However it ends, the matches are deleted, unless the load keeps them."""
        try:
            return await self._play(await self._register_clients())
        finally:
            with suppress(Failure):
                for match_id in [] if self._load.keeps_matches else self.match_ids:
                    await self._admin.request("DELETE", f"/api/matches/{match_id}")

    async def _register_clients(self) -> list[ClientSpec]:
        load, specs = self._load, list[ClientSpec]()
        faults, scripts = _faults(load), cycle(load.scripts)
        sampled = {n * load.players // load.sampled_players for n in range(load.sampled_players)}
        for first in range(load.matches):
            numbers = range(first, load.players, load.matches)
            match = await self._admin.create(_settings(load, len(numbers), first))
            self.match_ids.append(match["id"])
            if first == 0 and self._show_link:
                self._show_link(f"{match['watch_url']}#token={match['watch_token']}")
            for number in numbers:
                seat = await self._admin.register(match["id"], f"drone_{number}")
                place = match["id"], seat["name"], seat["url"], seat["token"]
                specs.append(ClientSpec(*place, faults.pop(), next(scripts), number in sampled))
                self._show("Registering", load.players - len(faults), load.players)
            url = "ws" + match["watch_url"].removeprefix("http")
            specs += [
                ClientSpec(match["id"], f"spectator_{number}", url, match["watch_token"], SPECTATOR)
                for number in range(first, load.spectators, load.matches)
            ]
        return specs

    async def _play(self, specs: list[ClientSpec]) -> Outcome:
        load = self._load
        earlier_overruns = (await read_metrics(self._admin))[_OVERRUNS]
        with WorkerPool(specs, load.processes, load.ramp_up_seconds, load.make_behaviour) as pool:
            await self._wait_for(pool, "Connecting", len(specs), lambda t: t.connected + t.finished)
            for number, match_id in enumerate(self.match_ids):
                self._show("Starting matches", number, load.matches)
                await self._start(match_id)
            # Costs leave out connecting and starting, but every overrun counts.
            before = await read_metrics(self._admin) | {_OVERRUNS: earlier_overruns}
            frames = load.players * load.ticks
            await self._wait_for(pool, "Player-ticks", frames, lambda t: t.frames)
            await self._wait_for(pool, "Ending", len(specs), lambda t: t.finished)
            while not pool.is_done:
                await pool.read_counters()
            metrics = await read_metrics(self._admin)
            counters = await pool.read_counters()
        growth = {name: value - before[name] for name, value in metrics.items()}
        plans_due = load.ticks * sum(spec.fault == NO_FAULT for spec in specs)
        report = build_report(
            counters, load.tick_seconds, plans_due, pool.cpu_share, growth, metrics
        )
        return Outcome(load, report, counters.timings)

    async def _start(self, match_id: str) -> None:
        try:
            await self._admin.control(match_id, "start")
        except Refused as error:
            # A match that fills its map starts by itself, and may be over by now.
            if error.code != "MATCH_FINISHED":
                raise

    async def _wait_for(
        self, pool: WorkerPool, stage: str, total: int, count: Callable[[Counters], int]
    ) -> None:
        """Wait until `count` reaches `total` or all workers are done. Fail if progress stops."""
        timeout_seconds = _STUCK_SECONDS + 2 * self._load.tick_seconds + self._load.ramp_up_seconds
        done, progressed_at = 0, time.monotonic()
        while count(counters := await pool.read_counters()) < total and not pool.is_done:
            if count(counters) > done:
                done, progressed_at = count(counters), time.monotonic()
            elif time.monotonic() - progressed_at > timeout_seconds:
                raise Failure(f"{stage.lower()}: no progress for {timeout_seconds:.0f} s")
            self._show(stage, done, total)


def _settings(load: Load, players: int, match_number: int) -> dict[str, object]:
    check_seats(load.rules, players)
    # If the map has room, one seat stays free, so that the match waits for the spectators too.
    is_full = load.rules and rules_from(load.rules).most_players == players
    seats = players if is_full else players + 1
    return given(
        min_players=seats,
        max_players=seats,
        ticks=load.ticks,
        tick_seconds=load.tick_seconds,
        seed=f"swarm {match_number}",
        starting_units=load.units,
        rules=load.rules,
    )


def _faults(load: Load) -> list[str]:
    bad = [
        fault for fault, share in load.shares.items() for _ in range(round(share * load.players))
    ]
    faults = (bad + [NO_FAULT] * load.players)[: load.players]
    random.Random(0).shuffle(faults)
    return faults
