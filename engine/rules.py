"""What a ruleset is made of: data, and an ordered list of phases."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fogline.engine.grid import Grid

if TYPE_CHECKING:
    from fogline.engine.terrain import BoundedMap, EndlessMap
    from fogline.engine.tick import Tick

CELL_CAPACITY = 2


@dataclass(frozen=True, slots=True)
class Kind:
    """One type of object."""

    name: str
    hp: int
    sight: int
    cost: int
    actions: frozenset[str]


@dataclass(frozen=True, eq=False, repr=False)
class Rules:
    name: str
    revision: int
    """Any change of outcomes, the terrain generator's included, makes a new revision."""
    grid: Grid
    map: EndlessMap | BoundedMap
    kinds: Mapping[str, Kind]
    unit_actions: Mapping[str, tuple[str, ...]]
    """Each action type that some Unit may take, with its own fields."""
    core_actions: Mapping[str, tuple[str, ...]]
    phases: tuple[Callable[[Tick], None], ...]
    starting_resources: int
    shield: int
    beacon_shield: int
    migration_ticks: int
    respawn_ticks: int
    shot_range: int
    upkeep_tier_units: int
    movement_points: int = 1

    @property
    def has_standing_orders(self) -> bool:
        """Then the world also keeps what each player has explored."""
        return "MOVE_TO" in self.unit_actions

    def __repr__(self) -> str:
        return f"<Rules {self.name}, revision {self.revision}>"

    def upkeep_tier(self, population: int) -> int:
        return population // self.upkeep_tier_units

    def upkeep(self, population: int) -> int:
        """The resources due each tick for this many Units."""
        tier = self.upkeep_tier(population)
        return tier * (tier + 1) // 2
