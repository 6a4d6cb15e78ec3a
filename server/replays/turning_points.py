"""Finding the ticks on which a match turned."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from msgspec import Struct

from fogline.engine.model.standings import Scores, Standing, standings
from fogline.engine.model.world import World
from fogline.server.match.missed_ticks import MissedTick

_EVENTS = ("BEACON_PICKED_UP", "BEACON_DROPPED", "BEACON_DROPPED_ON_DEATH", "CORE_DESTROYED")
_SHORTEST_LEAD_TICKS = 10
"""Early on, the lead changes with every deposit."""
_LONGEST_LULL_TICKS = 5
_FEWEST_LOSSES = 2


class TurningPoint(Struct, omit_defaults=True):
    tick: int
    kind: str
    """`LEAD`, `UNITS_LOST`, `CRASHED`, or the type of an event."""
    player: str
    score: str | None = None
    """Of a `LEAD`: the score that put the player ahead."""
    units: int = 0
    """Of `UNITS_LOST` and `CORE_DESTROYED`: how many were lost."""
    last_tick: int | None = None
    """Of `UNITS_LOST`."""
    by: list[str] = []
    """Of `CORE_DESTROYED`: the attackers."""


class TurningPointFinder:
    """Call `add_tick` for each tick, and then `finish`."""

    def __init__(self) -> None:
        self._points: list[TurningPoint] = []
        self._leads: list[TurningPoint] = []
        self._latest_losses: dict[str, TurningPoint] = {}
        self._crashed: set[str] = set()

    def add_tick(
        self, world: World, losses: Counter[str], missed: Mapping[str, MissedTick]
    ) -> None:
        """`world` is what the tick left, and `losses` counts the Units that it cost."""
        tick = world.tick - 1
        for name, why in missed.items():
            if why.reason == "CRASHED" and name not in self._crashed:
                self._crashed.add(name)
                self._points.append(TurningPoint(tick, "CRASHED", name))
        for name, player in world.players.items():
            lost = losses[name]
            for event in player.events:
                if event.event_type in _EVENTS:
                    self._points.append(point := TurningPoint(tick, event.event_type, name))
                    if event.event_type == "CORE_DESTROYED":
                        point.by = list((event.values or {}).get("destroyed_by", ()))
                        point.units, lost = lost, 0
            if lost:
                self._add_losses(tick, name, lost)
        self._add_lead(tick, standings(world, 2))

    def finish(self) -> list[TurningPoint]:
        """Oldest first, without single losses and brief leads."""
        points = [p for p in self._points if p.kind != "UNITS_LOST" or p.units >= _FEWEST_LOSSES]
        lasting = [a for a, b in pairwise(self._leads) if b.tick - a.tick >= _SHORTEST_LEAD_TICKS]
        leader = None
        for lead in lasting + self._leads[-1:]:
            if lead.player != leader:
                points.append(lead)
            leader = lead.player
        return sorted(points, key=lambda point: point.tick)

    def _add_losses(self, tick: int, name: str, lost: int) -> None:
        """Losses that follow each other closely count as one fight."""
        point = self._latest_losses.get(name)
        if point is None or tick - (point.last_tick or point.tick) > _LONGEST_LULL_TICKS:
            point = self._latest_losses[name] = TurningPoint(tick, "UNITS_LOST", name)
            self._points.append(point)
        point.units += lost
        point.last_tick = tick

    def _add_lead(self, tick: int, top: list[Standing]) -> None:
        score = deciding_score(top)
        if score and not (self._leads and self._leads[-1].player == top[0].name):
            self._leads.append(TurningPoint(tick, "LEAD", top[0].name, score))


def deciding_score(table: list[Standing]) -> str | None:
    """The score that puts the first player above the second. None for a tie, or a lone player."""
    if len(table) < 2:
        return None
    scores = Scores.__struct_fields__
    return next((s for s in scores if getattr(table[0], s) != getattr(table[1], s)), None)
