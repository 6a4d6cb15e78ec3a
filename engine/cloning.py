"""Copies of a world: a fast one in memory, and a small one for pickles."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from operator import attrgetter

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.serialization import event_rows, restore, state_rows
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.terrain.consumable_resources import ConsumableResources
from fogline.engine.terrain.terrain import Terrain
from fogline.engine.world_setup import WorldSetup

# Several times as fast as `copy.copy` or `dataclasses.replace`.
_entity_fields = attrgetter(*(field.name for field in fields(Entity)))
_player_fields = attrgetter(*(field.name for field in fields(Player)))


def clone_world(world: World) -> World:
    """An independent world. It shares only values that are never changed, such as chunks."""
    entities = {key: Entity(*_entity_fields(entity)) for key, entity in world.entities.items()}
    return replace(
        world,
        terrain=_clone_terrain(world.terrain),
        players={name: _clone_player(p, entities) for name, p in world.players.items()},
        entities=entities,
        occupants=_occupants(entities.values()),
        consumables=_clone_consumables(world.consumables),
        beacon_carrier=world.beacon_carrier and entities[world.beacon_carrier.id],
        reachable_land=None,
    )


def _clone_player(original: Player, entities: dict[str, Entity]) -> Player:
    player = Player(*_player_fields(original))
    player.core = original.core and entities[original.core.id]
    player.units = {key: entities[key] for key in original.units}
    player.events = original.events.copy()
    player.seen_from = original.seen_from.copy()
    player.newly_explored = original.newly_explored.copy()
    for entity in player.entities():
        entity.owner = player
    return player


def _occupants(entities: Iterable[Entity]) -> dict[Cell, tuple[Entity, ...]]:
    occupants: dict[Cell, tuple[Entity, ...]] = {}
    for entity in entities:
        present = occupants.get(entity.position)
        occupants[entity.position] = (*present, entity) if present else (entity,)
    return occupants


def _clone_terrain(original: Terrain) -> Terrain:
    """A terrain's dicts hold values that are replaced and never changed."""
    terrain = Terrain.__new__(Terrain)
    for name, value in vars(original).items():
        setattr(terrain, name, value.copy() if type(value) is dict else value)
    return terrain


def _clone_consumables(original: ConsumableResources) -> ConsumableResources:
    """A chunk's list of points is replaced and never changed, but its piles do change."""
    consumables = ConsumableResources()
    consumables.missing, consumables._points = original.missing.copy(), original._points.copy()
    consumables._piles = {key: piles.copy() for key, piles in original._piles.items()}
    return consumables


@dataclass(frozen=True)
class Snapshot:
    """All that decides how a world plays on, without its caches. It pickles and compares."""

    setup: WorldSetup
    state: list[bytes]
    events: list[bytes]

    @classmethod
    def of(cls, world: World, setup: WorldSetup) -> "Snapshot":
        # The limit guards the reading of a replay, and is no part of the game.
        setup = replace(setup, most_chunks=None)
        return cls(setup, list(state_rows(world)), list(event_rows(world)))

    def world(self) -> World:
        world = self.setup.empty_world()
        for _ in restore(world, self.state, self.events):
            pass
        return world
