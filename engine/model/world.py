"""The full state of a match. Players never get it: `views.fog` builds their views from it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, cycle, islice

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import ChunkKey, cells_in, chunk_of, window_shift
from fogline.engine.geometry.grid import ORIGIN, Cell
from fogline.engine.model.events import Event
from fogline.engine.model.explored import Explored, unexplored_among, with_codes
from fogline.engine.model.pieces import Migration, Order
from fogline.engine.model.rules import Kind, Rules
from fogline.engine.terrain.connectivity import ReachableLand
from fogline.engine.terrain.consumable_resources import ConsumableResources
from fogline.engine.terrain.line_of_sight import sight_table
from fogline.engine.terrain.terrain import ChunkMasks, Terrain

_FLEET_PATTERN = ("WORKER", "VANGUARD", "WORKER", "RANGER", "WORKER")


@dataclass(slots=True, eq=False)
class Entity:
    """A Core or a Unit."""

    id: str
    serial: int
    """Numbers the objects of one player; logs use it as a compact id."""
    owner: Player = field(repr=False)
    kind: Kind
    position: Cell
    hp: int
    shield: int = 0
    cargo: int = 0
    migration: Migration | None = None
    order: Order | None = None
    contests: int = 0
    """How many ticks in a row the order has failed with `MOVE_CONTESTED`."""
    waits_through_tick: int = 0
    removed: bool = False
    sight: bytes = field(default=b"", repr=False)
    """A cache for `ViewBuilder`, valid while the masks below are current. A move clears them."""
    sight_masks: ChunkMasks | None = field(default=None, repr=False)

    @property
    def is_core(self) -> bool:
        return self.kind.name == "CORE"


@dataclass(slots=True, eq=False)
class Player:
    name: str
    respawn_at_tick: int | None
    resources: int = 0
    core: Entity | None = None
    units: dict[str, Entity] = field(default_factory=dict)
    """Kept in id order, so that phases emit their events in that order without sorting."""
    next_serial: int = 0
    events: list[Event] = field(default_factory=list)
    beacon_ticks: int = 0
    cores_destroyed: int = 0
    damage: int = 0
    deposited: int = 0
    explored: Explored = field(default_factory=dict, repr=False)
    """Kept where the rules have standing orders."""
    seen_from: dict[ChunkKey, int] = field(default_factory=dict, repr=False)
    """A cache: per chunk, a mask of cells seen from inside it. All of them are in `explored`."""
    newly_explored: list[Cell] = field(default_factory=list, repr=False)

    def entities(self) -> list[Entity]:
        return [self.core, *self.units.values()] if self.core else []


@dataclass(eq=False)
class World:
    rules: Rules
    dice: Dice
    terrain: Terrain
    starting_units: int = 1
    map_radius: int | None = None
    """Cells further from the origin are `OUTSIDE`. None where the world is endless."""
    tick: int = 1
    """The next tick to resolve."""
    last_tick: int | None = None
    """The match's last tick, which views report. No phase reads it, and no checkpoint holds it."""
    players: dict[str, Player] = field(default_factory=dict)
    entities: dict[str, Entity] = field(default_factory=dict)
    occupants: dict[Cell, tuple[Entity, ...]] = field(default_factory=dict)
    """Has no entry for a free cell. The order within a cell must never affect an outcome."""
    consumables: ConsumableResources = field(default_factory=ConsumableResources)
    beacon_carrier: Entity | None = None
    beacon_rests_at: Cell = ORIGIN
    seats: tuple[int, ...] = (0, 1, 2, 3)
    """On a walled map, each player's seat, by order of joining. Only a forward model sets it."""
    terrain_within: Callable[[int], Terrain] | None = None
    """Makes a bounded map's terrain, which depends on its radius."""
    reachable_land: ReachableLand | None = None
    """A cache for `CorePlacer`: the land from which the Beacon can be walked to."""

    @property
    def beacon_position(self) -> Cell:
        return self.beacon_carrier.position if self.beacon_carrier else self.beacon_rests_at

    @property
    def beacon_holder(self) -> Player | None:
        return self.beacon_carrier.owner if self.beacon_carrier else None

    def set_map_radius(self, radius: int) -> None:
        """Give the map its size, before anything stands on it."""
        assert self.terrain_within
        self.map_radius, self.terrain = radius, self.terrain_within(radius)

    def shield_cap(self, player: Player) -> int:
        return self.rules.beacon_shield if player is self.beacon_holder else self.rules.shield

    def store(self, player: Player, amount: int) -> int:
        """Add as many of these resources as fit, and return how many did."""
        if (capacity := self.rules.capacity(len(player.units))) is not None:
            amount = max(0, min(amount, capacity - player.resources))
        player.resources += amount
        return amount

    def player_or_stand_in(self, name: str) -> Player:
        """The named player or, if it has not joined yet, an empty one that is not in the world."""
        return self.players.get(name) or self._new_player(name)

    def admit(self, name: str) -> Player:
        """Add a player, who gets a Core at the end of the next tick to resolve."""
        self.rules.check_player_count(len(self.players) + 1)
        player = self.players[name] = self._new_player(name)
        return player

    def admit_missing(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.players:
                self.admit(name)

    def _new_player(self, name: str) -> Player:
        return Player(name, respawn_at_tick=self.tick)

    def create(self, owner: Player, kind_name: str, position: Cell) -> Entity:
        kind = self.rules.kinds[kind_name]
        # A scenario may already have used an id that this seed gives.
        while (new_id := self.dice.roll_id("id", owner.name, owner.next_serial)) in self.entities:
            owner.next_serial += 1
        entity = Entity(new_id, owner.next_serial, owner, kind, position, kind.hp)
        entity.shield = self.rules.shield if entity.is_core else 0
        owner.next_serial += 1
        self._put(entity)
        _sort_units(owner)
        return entity

    def create_fleet(self, owner: Player, site: Cell, free_cells: Iterable[Cell]) -> Entity:
        """Give a player a new Core and stock. Its first Unit shares the Core's cell."""
        core = self.create(owner, "CORE", site)
        fleet = zip(cycle(_FLEET_PATTERN), chain([site], free_cells))
        for kind_name, cell in islice(fleet, self.starting_units):
            self.create(owner, kind_name, cell)
        owner.resources = self.rules.starting_resources
        owner.respawn_at_tick = None
        return core

    def add_fleet(self, owner: Player, fleet: Iterable[Entity]) -> Iterator[None]:
        """Put a player's objects on the board. Yields often, so that a caller can pause.

        Their terrain is generated here, since the first view or tick would make it all at once.
        """
        for entity in fleet:
            yield from self.terrain.generate_around(entity.position)
            self._put(entity)
            yield
        _sort_units(owner)

    def remove(self, entity: Entity) -> None:
        entity.removed = True
        del self.entities[entity.id]
        if others := _without(self.occupants.pop(entity.position), entity):
            self.occupants[entity.position] = others
        if entity.is_core:
            entity.owner.core = None
        else:
            del entity.owner.units[entity.id]

    def relocate(self, entity: Entity, cell: Cell) -> None:
        occupants = self.occupants
        # Most movers are alone in their cell, so its tuple is reused for the new cell.
        alone = occupants.pop(entity.position)
        if len(alone) > 1:
            occupants[entity.position], alone = _without(alone, entity), (entity,)
        entity.position, entity.sight_masks = cell, None
        present = occupants.setdefault(cell, alone)
        if present is not alone:
            occupants[cell] = present + alone

    def look_around(self, viewer: Entity) -> None:
        """Add what an object sees from where it stands to what its owner has explored."""
        table = sight_table(self.rules.grid, viewer.kind.sight)
        key, shift = chunk_of(viewer.position), window_shift(viewer.position)
        seen = viewer.owner.seen_from.get(key, 0)
        unseen = (seen >> shift & table.area) ^ table.area
        if unseen and (new := table.in_sight(unseen, table.look(self.terrain.masks(key), shift))):
            viewer.owner.seen_from[key] = seen | new << shift
            self.reveal(viewer.owner, cells_in(key, new << shift))

    def reveal(self, player: Player, cells: Iterable[Cell]) -> None:
        """Add cells to what a player has explored. Those off the map are left out."""
        if fresh := unexplored_among(player.explored, self.terrain, cells):
            player.newly_explored += fresh
            player.explored = with_codes(player.explored, fresh)

    def _put(self, entity: Entity) -> None:
        self.entities[entity.id] = entity
        self.occupants[entity.position] = (*self.occupants.get(entity.position, ()), entity)
        if entity.is_core:
            entity.owner.core = entity
        else:
            entity.owner.units[entity.id] = entity
        if self.rules.has_standing_orders:
            self.look_around(entity)


def _sort_units(player: Player) -> None:
    player.units = dict(sorted(player.units.items()))


def _without(present: tuple[Entity, ...], entity: Entity) -> tuple[Entity, ...]:
    place = present.index(entity)
    return present[:place] + present[place + 1 :]
