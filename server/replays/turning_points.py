"""Finding the ticks on which a match turned."""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

from msgspec import Struct

from fogline.engine.model.standings import Scores, Standing, standings
from fogline.engine.model.world import World
from fogline.server.match.missed_ticks import MissedTick
from fogline.server.match.result import CAUSES

_SHORTEST_SPELL_TICKS = 10
"""Early on the lead changes with every deposit, and in a fight the Beacon with every death."""
_LONGEST_LULL_TICKS = 5
_FEWEST_LOSSES = 2


class TurningPoint(Struct, omit_defaults=True):
    tick: int
    kind: str
    """`LEAD`, `BEACON_HELD`, `UNITS_LOST`, `CORE_DESTROYED`, or a forfeit's cause."""
    player: str
    score: str | None = None
    """Of a `LEAD`: the score that put the player ahead."""
    units: int = 0
    """Of `UNITS_LOST` and `CORE_DESTROYED`: how many were lost."""
    last_tick: int | None = None
    """Of `BEACON_HELD` and `UNITS_LOST`."""
    scoreless_ticks: int = 0
    """Of `BEACON_HELD`: those of its ticks in which the Beacon was outside the zone."""
    by: list[str] = []
    """Of `CORE_DESTROYED`: the attackers."""


class TurningPointFinder:
    """Call `add_tick` for each tick, and then `finish`."""

    def __init__(self) -> None:
        self._points: list[TurningPoint] = []
        self._leads: list[TurningPoint] = []
        self._latest: dict[tuple[str, str], TurningPoint] = {}
        self._holding: TurningPoint | None = None
        self._dropped_out: set[str] = set()

    def add_tick(
        self, world: World, losses: Counter[str], missed: Mapping[str, MissedTick]
    ) -> None:
        """`world` is what the tick left, and `losses` counts the Units that it cost."""
        tick = world.tick - 1
        for name, why in missed.items():
            if why.reason in CAUSES and name not in self._dropped_out:
                self._dropped_out.add(name)
                self._points.append(TurningPoint(tick, why.reason, name))
        for name, player in world.players.items():
            lost = losses[name]
            for event in player.events:
                if event.event_type == "CORE_DESTROYED":
                    by = list((event.values or {}).get("destroyed_by", ()))
                    self._points.append(
                        TurningPoint(tick, "CORE_DESTROYED", name, units=lost, by=by)
                    )
                    lost = 0
            if lost:
                self._spell(tick, "UNITS_LOST", name).units += lost
        carrier = world.beacon_carrier
        self._holding = self._spell(tick, "BEACON_HELD", carrier.owner.name) if carrier else None
        if carrier and self._holding:
            self._holding.scoreless_ticks += not world.rules.in_zone(carrier.position)
        self._add_lead(tick, standings(world, 2))

    def finish(self) -> list[TurningPoint]:
        """Oldest first, without single losses, or brief spells in the lead or with the Beacon."""
        points = [p for p in self._points if self._matters(p)]
        lasting = [a for a, b in pairwise(self._leads) if b.tick - a.tick >= _SHORTEST_SPELL_TICKS]
        leader = None
        for lead in lasting + self._leads[-1:]:
            if lead.player != leader:
                points.append(lead)
            leader = lead.player
        return sorted(points, key=lambda point: point.tick)

    def _matters(self, point: TurningPoint) -> bool:
        if point.kind == "BEACON_HELD" and point is not self._holding:
            return (point.last_tick or point.tick) - point.tick + 1 >= _SHORTEST_SPELL_TICKS
        return point.kind != "UNITS_LOST" or point.units >= _FEWEST_LOSSES

    def _spell(self, tick: int, kind: str, name: str) -> TurningPoint:
        """The player's latest point of this kind, drawn out to `tick`. After a lull, a new one."""
        point = self._latest.get((kind, name))
        if point is None or tick - (point.last_tick or point.tick) > _LONGEST_LULL_TICKS:
            point = self._latest[kind, name] = TurningPoint(tick, kind, name)
            self._points.append(point)
        point.last_tick = tick
        return point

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
