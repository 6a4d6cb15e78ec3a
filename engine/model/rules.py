"""A ruleset as plain data: its numbers, and the names of its phases."""

import copyreg
from collections.abc import Mapping
from dataclasses import dataclass

from fogline.engine.geometry.grid import HEX, INT64_MAX, ORIGIN, SQUARE, Cell, Grid
from fogline.engine.terrain.terrain import USUAL_DENSITY, BoundedMap, Density, EndlessMap
from fogline.engine.terrain.walled_map import WalledMap

CELL_CAPACITY = 2


def _grid_named(name: str) -> Grid:
    return {grid.name: grid for grid in (SQUARE, HEX)}[name]


# Grids compare by identity, so a pickle or a copy must give back the very same grid.
copyreg.pickle(Grid, lambda grid: (_grid_named, (grid.name,)))


@dataclass(frozen=True, slots=True)
class Kind:
    """One type of object."""

    name: str
    hp: int
    sight: int
    cost: int
    actions: frozenset[str]


@dataclass(frozen=True, slots=True)
class Pricing:
    """Prices rise once a player has `from_units`, and again with each further `step_units`."""

    from_units: int
    step_units: int
    rise_percent: int


@dataclass(frozen=True, slots=True)
class Storage:
    """How many resources a Core can hold."""

    least: int
    per_unit: int


@dataclass(frozen=True, repr=False)
class Rules:
    """Rules compare and pickle by all their fields, since a name alone need not identify them."""

    name: str
    revision: int
    """Any change of outcomes, the terrain generator's included, makes a new revision."""
    grid: Grid
    map: EndlessMap | BoundedMap | WalledMap
    kinds: Mapping[str, Kind]
    unit_actions: Mapping[str, tuple[str, ...]]
    """Each action type that some Unit may take, with its own fields."""
    core_actions: Mapping[str, tuple[str, ...]]
    phases: tuple[str, ...]
    """The names of a tick's phases, in the order in which they run."""
    starting_resources: int
    shield: int
    beacon_shield: int
    migration_ticks: int
    respawn_ticks: int
    shot_range: int
    shot_directions: tuple[Cell, ...]
    upkeep_tier_units: int | None
    """None where there is no upkeep."""
    beacon_bonus: int = 1
    """What each harvest gives the Beacon's holder in addition."""
    movement_points: int = 1
    objects_block_shots: bool = True
    optional_fields: frozenset[str] = frozenset()
    """The fields that an action may leave out."""
    pricing: Pricing | None = None
    storage: Storage | None = None
    refill_ticks: int | None = None
    """How often used-up resource points are replaced. None where they last for ever."""
    cores_show_owner: bool = False
    density: Density = USUAL_DENSITY
    respawn_at_start: bool = False
    """On a `WalledMap`: a new Core stands at its seat's start, not anywhere in its quarter."""
    zone_radius: int | None = None
    """The Beacon scores only within this distance of the origin. None if it scores anywhere."""
    beacon_return_distance: int | None = None
    """A Beacon that ends a tick this many cells outside the zone goes back to the origin."""
    harvest_bonus_distance: int | None = None
    """A harvest gives one more for each this many cells between the Worker and its Core."""
    basic_income_ticks: int | None = None
    """How often a player who has no Worker, and cannot pay for one, gets a resource."""
    base: str = "classic"
    """The ruleset whose grid, actions and phases these are: `classic`, `modern` or `frontier`."""

    @property
    def most_players(self) -> int | None:
        """None if the map has room for any number."""
        return len(self.map.starts) if isinstance(self.map, WalledMap) else None

    @property
    def has_standing_orders(self) -> bool:
        """If so, the world also keeps what each player has explored."""
        return "MOVE_TO" in self.unit_actions

    @property
    def has_consumable_resources(self) -> bool:
        """If so, a dead Worker's cargo stays behind as a pile, too."""
        return self.refill_ticks is not None

    def __repr__(self) -> str:
        return f"<Rules {self.name}, revision {self.revision}>"

    def __hash__(self) -> int:
        return hash(self.name)

    def __deepcopy__(self, _memo: object) -> "Rules":
        return self

    def in_zone(self, cell: Cell) -> bool:
        """Whether a Beacon that is held on this cell scores."""
        return self.zone_radius is None or self.grid.distance(cell, ORIGIN) <= self.zone_radius

    def returns_beacon(self, cell: Cell) -> bool:
        """Whether a Beacon that ends a tick on this cell goes back to the origin."""
        if self.zone_radius is None or self.beacon_return_distance is None:
            return False
        return self.grid.distance(cell, ORIGIN) >= self.zone_radius + self.beacon_return_distance

    def harvest_amount(self, distance: int) -> int:
        """What a harvest gives this far from the Core, without the Beacon's bonus."""
        return 1 + (distance // self.harvest_bonus_distance if self.harvest_bonus_distance else 0)

    def check_player_count(self, count: int) -> None:
        """Raises `ValueError` if the map has too few starts."""
        if (most := self.most_players) and count > most:
            raise ValueError(f"the {self.name} rules seat at most {most} players, not {count}")

    def upkeep_tier(self, population: int) -> int:
        return population // self.upkeep_tier_units if self.upkeep_tier_units else 0

    def upkeep(self, population: int) -> int:
        """The resources due each tick for this many Units."""
        tier = self.upkeep_tier(population)
        return tier * (tier + 1) // 2

    def price(self, unit_type: str, population: int) -> int:
        """What a Unit costs a player who has this many: exact, then rounded half up."""
        cost, pricing = self.kinds[unit_type].cost, self.pricing
        if pricing is None or population < pricing.from_units:
            return cost
        rises = (population - pricing.from_units) // pricing.step_units + 1
        numerator: int = cost * (100 + pricing.rise_percent) ** rises
        denominator: int = 100**rises
        # Events carry the price, and their integers have 64 bits.
        return min(INT64_MAX, (2 * numerator + denominator) // (2 * denominator))

    def capacity(self, population: int) -> int | None:
        """How many resources a Core with this many Units holds. None if there is no limit."""
        storage = self.storage
        return max(storage.least, storage.per_unit * population) if storage else None
