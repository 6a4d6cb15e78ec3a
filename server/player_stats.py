"""Statistics on each player of one match, for the reports of `fogline run`."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from fogline.engine.model.events import failure_of
from fogline.engine.model.plan_validation import PlanRejected
from fogline.engine.model.world import World


@dataclass
class PlayerStats:
    has_connected: bool = False
    think_seconds: list[float] = field(default_factory=list)
    """From a tick's opening to the first plan that was accepted for it."""
    missed_ticks: int = 0
    timeouts_in_a_row: int = 0
    """Ticks that it missed although they ran to their deadline."""
    rejections: Counter[str] = field(default_factory=Counter)
    first_rejection: str | None = None
    failed_actions: Counter[str] = field(default_factory=Counter)


class StatsRecorder:
    def __init__(self) -> None:
        self.players: dict[str, PlayerStats] = defaultdict(PlayerStats)
        self._opened_at = 0.0
        self._planned: set[str] = set()

    def connected(self, name: str) -> None:
        self.players[name].has_connected = True

    def opened(self, now: float) -> None:
        self._opened_at, self._planned = now, set()

    def planned(self, name: str, now: float) -> None:
        if name not in self._planned:
            self._planned.add(name)
            self.players[name].think_seconds.append(now - self._opened_at)

    def rejected(self, name: str, rejection: PlanRejected) -> None:
        reasons = {problem["reason"] for problem in rejection.details}
        stats = self.players[name]
        stats.rejections.update(sorted(reasons) or [rejection.error])
        stats.first_rejection = stats.first_rejection or str(rejection)

    def resolved(self, world: World, registered: Collection[str], timed_out: bool) -> None:
        for name in registered:
            stats, has_missed = self.players[name], name not in self._planned
            stats.missed_ticks += has_missed
            stats.timeouts_in_a_row = stats.timeouts_in_a_row + timed_out if has_missed else 0
            events = world.players[name].events if name in world.players else ()
            stats.failed_actions.update(filter(None, map(failure_of, events)))
