"""Putting a scenario's objects on the board, and refusing a position that play cannot reach."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fogline.engine.geometry.chunks import ChunkKey, chunk_of
from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Migration
from fogline.engine.model.plan_validation import NIL_ID, is_id
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.scenarios.schema import (
    BeaconSpec,
    ObjectSpec,
    PileSpec,
    Scenario,
    ScenarioError,
)
from fogline.engine.scenarios.terrain import barrier_name, explored_cells
from fogline.engine.terrain.ground import IMPASSABLE, OUTSIDE
from fogline.engine.text import quote

_LONGEST_HAUL = 1000
"""Bounds the cargo that a scenario may give, where distance adds to a harvest."""


def place_scenario(world: World, scenario: Scenario) -> Iterator[None]:
    """Yields often, so that a caller can pause."""
    world.tick = scenario.tick
    for name, spec in scenario.players.items():
        player = world.admit(name)
        player.respawn_at_tick = None
        default = world.rules.starting_resources
        player.resources = default if spec.resources is None else spec.resources
        yield from world.add_fleet(player, _entities(world, player, spec.objects))
        if player.core is None:
            raise ScenarioError(f"the player has no Core - at `$.players[{quote(name)}]`")
        if world.map_radius and spec.explored:
            for cells in _by_chunk(explored_cells(spec, world.map_radius)):
                world.reveal(player, cells)
                yield
    yield from _place_piles(world, scenario.piles)
    _place_beacon(world, scenario.beacon or BeaconSpec())
    for name, player in world.players.items():
        if player.core and player.core.shield > (cap := world.shield_cap(player)):
            raise ScenarioError(f"the shield exceeds {cap} - at `$.players[{quote(name)}]`")


def _by_chunk(cells: list[Cell]) -> Iterable[list[Cell]]:
    groups: dict[ChunkKey, list[Cell]] = defaultdict(list)
    for cell in cells:
        groups[chunk_of(cell)].append(cell)
    return groups.values()


def _entities(world: World, player: Player, specs: list[ObjectSpec]) -> Iterator[Entity]:
    """Lazy, so that each object is checked against those placed before it."""
    for spec in specs:
        try:
            entity = _entity(world, player, spec)
            _check_place(world, entity)
        except ScenarioError as error:
            place = f"$.players[{quote(player.name)}].objects[{player.next_serial}]"
            raise ScenarioError(f"{error} - at `{place}`") from None
        player.next_serial += 1
        yield entity


def _entity(world: World, player: Player, spec: ObjectSpec) -> Entity:
    rules, entity_id = world.rules, spec.id.lower()
    kind = rules.kinds.get(spec.type.upper())
    if not is_id(entity_id) or entity_id == NIL_ID:
        raise ScenarioError(f"the id {quote(spec.id)} must be a UUID, and not the nil one")
    if entity_id in world.entities:
        raise ScenarioError(f"the id {entity_id} is used twice")
    if kind is None:
        raise ScenarioError(f"the type {quote(spec.type)} is not one of {', '.join(rules.kinds)}")
    hp = kind.hp if spec.hp is None else spec.hp
    if not 1 <= hp <= kind.hp:
        raise ScenarioError(f"a {kind.name} has 1 to {kind.hp} hp, not {hp}")
    largest_harvest = rules.harvest_amount(_LONGEST_HAUL) + rules.beacon_bonus
    most_cargo = largest_harvest if "HARVEST" in kind.actions else 0
    if spec.cargo > most_cargo:
        raise ScenarioError(f"a {kind.name} carries at most {most_cargo}, not {spec.cargo}")
    entity = Entity(entity_id, player.next_serial, player, kind, spec.position, hp, 0, spec.cargo)
    if entity.is_core:
        entity.shield = rules.shield if spec.shield is None else spec.shield
        entity.migration = _migration(world, spec)
    elif spec.shield or spec.migration:
        raise ScenarioError("only a Core has a shield or a migration")
    return entity


def _migration(world: World, spec: ObjectSpec) -> Migration | None:
    if spec.migration is None:
        return None
    rules, direction = world.rules, spec.migration.direction.upper()
    if direction not in rules.grid.directions:
        known = ", ".join(rules.grid.directions)
        raise ScenarioError(f"the direction {quote(direction)} is not one of {known}")
    if not 1 <= spec.migration.progress < rules.migration_ticks:
        raise ScenarioError(f"a migration's progress is 1 to {rules.migration_ticks - 1}")
    return Migration(direction, spec.migration.progress)


def _check_place(world: World, entity: Entity) -> None:
    cell, present = list(entity.position), world.occupants.get(entity.position, ())
    ground = world.terrain.ground(entity.position)
    if ground == OUTSIDE:
        outside = f"outside the map of radius {world.map_radius}"
        raise ScenarioError(f"a {entity.kind.name} stands {outside} at {cell}")
    if ground in IMPASSABLE:
        raise ScenarioError(f"a {entity.kind.name} stands in {barrier_name(ground)} at {cell}")
    if entity.is_core and world.terrain.has_resource(entity.position):
        raise ScenarioError(f"a Core stands on a resource at {cell}")
    if entity.is_core and entity.owner.core:
        raise ScenarioError("the player has a second Core")
    if present and present[0].owner is not entity.owner:
        raise ScenarioError(f"two players share the cell {cell}")
    if len(present) >= CELL_CAPACITY:
        raise ScenarioError(f"three objects share the cell {cell}")


def _place_piles(world: World, piles: list[PileSpec]) -> Iterator[None]:
    """Call after placing the objects: a pile may lie under a Core, but a point may not."""
    if piles and not world.rules.has_consumable_resources:
        raise ScenarioError(f"the {world.rules.name} rules have no cargo piles - at `$.piles`")
    for number, pile in enumerate(piles):
        cell, place = pile.position, f"at `$.piles[{number}]`"
        if (ground := world.terrain.ground(cell)) in IMPASSABLE:
            raise ScenarioError(f"a pile lies in {barrier_name(ground)} at {list(cell)} - {place}")
        if world.consumables.pile(cell):
            raise ScenarioError(f"{list(cell)} is named twice - {place}")
        world.consumables.add_to_pile(world.terrain, cell, pile.amount)
        yield


def _place_beacon(world: World, spec: BeaconSpec) -> None:
    world.beacon_rests_at = spec.position or world.beacon_rests_at
    if spec.carrier_id is None:
        return
    carrier = world.beacon_carrier = world.entities.get(spec.carrier_id.lower())
    if carrier is None:
        raise ScenarioError(f"no object has the id {quote(spec.carrier_id)} - at `$.beacon`")
    if spec.position not in (None, carrier.position):
        raise ScenarioError("the Beacon is not where its carrier is - at `$.beacon`")
