"""One load test, from creating its matches to its figures."""

import random
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle

from fogline.scripts.common.admin_client import Admin
from fogline.scripts.common.runtime import Failure
from fogline.scripts.swarm.behaviours import DRILL, MindMaker, new_mind
from fogline.scripts.swarm.client import GOOD, SPECTATOR, Role
from fogline.scripts.swarm.counters import Tally
from fogline.scripts.swarm.report import Figures, figures_of
from fogline.scripts.swarm.server_under_test import read_metrics
from fogline.scripts.swarm.worker_pool import Crowd
from fogline.scripts.terminal.progress import ShowProgress

_STUCK_SECONDS = 60


@dataclass(frozen=True)
class Load:
    players: int
    """In all, spread evenly over the matches. So are the spectators."""
    ticks: int
    tick_seconds: float
    matches: int = 1
    units: int = 10
    spectators: int = 0
    rules: str | None = None
    scripts: tuple[str, ...] = (DRILL,)
    shares: Mapping[str, float] = field(default_factory=dict)
    """Of the players, by bad habit."""
    ramp_up_seconds: float = 0
    processes: int = 1
    sampled_players: int = 50
    """How many rebuild whole views, and compare them with snapshots."""
    keeps_matches: bool = False
    mind_maker: MindMaker = new_mind


class Trial:
    def __init__(self, admin: Admin, load: Load, show_progress: ShowProgress) -> None:
        self._admin, self._load, self._show = admin, load, show_progress
        self.match_ids: list[str] = []
        self.metrics: dict[str, float] = {}
        """The server's, at the end."""

    async def run(self) -> Figures:
        """However it ends, the matches are deleted, unless the load keeps them."""
        try:
            return await self._play(await self._cast())
        finally:
            with suppress(Failure):
                for match_id in [] if self._load.keeps_matches else self.match_ids:
                    await self._admin.request("DELETE", f"/api/matches/{match_id}")

    async def _cast(self) -> list[Role]:
        load, roles = self._load, list[Role]()
        habits, scripts = _habits(load), cycle(load.scripts)
        sampled = {n * load.players // load.sampled_players for n in range(load.sampled_players)}
        for first in range(load.matches):
            numbers = range(first, load.players, load.matches)
            match = await self._admin.create(_settings(load, len(numbers), first))
            self.match_ids.append(match["id"])
            for number in numbers:
                seat = await self._admin.register(match["id"], f"drone_{number}")
                place = match["id"], seat["name"], seat["url"], seat["token"]
                roles.append(Role(*place, habits.pop(), next(scripts), number in sampled))
                self._show("Registering", load.players - len(habits), load.players)
            url = "ws" + match["watch_url"].removeprefix("http")
            roles += [
                Role(match["id"], f"spectator_{number}", url, match["watch_token"], SPECTATOR)
                for number in range(first, load.spectators, load.matches)
            ]
        return roles

    async def _play(self, roles: list[Role]) -> Figures:
        load = self._load
        with Crowd(roles, load.processes, load.ramp_up_seconds, load.mind_maker) as crowd:
            await self._follow(crowd, "Connecting", len(roles), lambda t: t.connected + t.finished)
            for number, match_id in enumerate(self.match_ids):
                self._show("Starting matches", number, load.matches)
                await self._admin.control(match_id, "start")
            before = await read_metrics(self._admin)
            frames = load.players * load.ticks
            await self._follow(crowd, "Player-ticks", frames, lambda t: t.frames)
            await self._follow(crowd, "Ending", len(roles), lambda t: t.finished)
            while not crowd.is_done:
                await crowd.tally()
            self.metrics = await read_metrics(self._admin)
            tally = await crowd.tally()
        growth = {name: value - before[name] for name, value in self.metrics.items()}
        plans_due = load.ticks * sum(role.habit == GOOD for role in roles)
        return figures_of(tally, plans_due, crowd.cpu_share, growth, self.metrics)

    async def _follow(
        self, crowd: Crowd, stage: str, total: int, count: Callable[[Tally], int]
    ) -> None:
        """Until `count` reaches `total`, or the crowd is done. A test that is stuck fails."""
        patience = _STUCK_SECONDS + 2 * self._load.tick_seconds + self._load.ramp_up_seconds
        done, progressed_at = 0, time.monotonic()
        while count(tally := await crowd.tally()) < total and not crowd.is_done:
            if count(tally) > done:
                done, progressed_at = count(tally), time.monotonic()
            elif time.monotonic() - progressed_at > patience:
                raise Failure(f"{stage.lower()}: no progress for {patience:.0f} s")
            self._show(stage, done, total)


def _settings(load: Load, players: int, match_number: int) -> dict[str, object]:
    # One seat stays free, so that the match waits for the spectators too.
    seats = {"min_players": players + 1, "max_players": players + 1}
    pace = {"ticks": load.ticks, "tick_seconds": load.tick_seconds}
    world = {"seed": f"swarm {match_number}", "starting_units": load.units}
    return {**seats, **pace, **world, **({"rules": load.rules} if load.rules else {})}


def _habits(load: Load) -> list[str]:
    bad = [
        habit for habit, share in load.shares.items() for _ in range(round(share * load.players))
    ]
    habits = (bad + [GOOD] * load.players)[: load.players]
    random.Random(0).shuffle(habits)
    return habits
