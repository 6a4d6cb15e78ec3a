"""A world's state in canonical form: the basis of checkpoints and checksums.

Format 1 is a header row, then a row per player in the order of joining. It is independent of
the layout in memory. Generated terrain is left out, because the seed and the scenario give it.
With standing orders, a player's row ends with what it has explored, and the row of a Unit with
its order, if any. With consumable resources, the header ends with `World.consumables`.
"""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

import msgspec

from fogline.engine.geometry.chunks import SIDE
from fogline.engine.model.events import Event
from fogline.engine.model.pieces import Migration, Order
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.terrain.terrain import LARGEST_RADIUS
from fogline.engine.text import quote

FORMAT = 1
_PLAYER_FIELDS = 6
_PlayerRow = tuple[str, int | None, int, int, tuple[int, int, int, int], list[Any]]
_encode = msgspec.msgpack.encode


class NewerStateFormat(ValueError):
    """A checkpoint is in a format that this version of Fogline does not know."""


def state_rows(world: World) -> Iterator[bytes]:
    """The state, a small piece at a time."""
    carrier = world.beacon_carrier
    rules = world.rules.name, world.rules.revision
    beacon = world.beacon_position, carrier and carrier.id
    header: list[object] = [FORMAT, *rules, world.tick, *beacon]
    if world.map_radius is not None:
        header.append(world.map_radius)
    if world.rules.has_consumable_resources:
        header.append(world.consumables.as_row())
    yield _encode(header)
    for player in world.players.values():
        stock = player.respawn_at_tick, player.resources, player.next_serial
        scores = player.beacon_ticks, player.cores_destroyed, player.damage, player.deposited
        row = [player.name, *stock, scores, [_entity_row(e) for e in player.entities()]]
        if world.rules.has_standing_orders:
            row += sorted(player.explored.items()), sorted(player.newly_explored)
        yield _encode(row)


def event_rows(world: World) -> Iterator[bytes]:
    """Each player's events of the last tick. Views need them; checksums leave them out."""
    return (_encode(player.events) for player in world.players.values())


def checksum_of(rows: Iterable[bytes]) -> str:
    digest = sha256()
    for row in rows:
        digest.update(row)
    return f"{FORMAT}:{digest.hexdigest()[:32]}"


def checksum(world: World) -> str:
    return checksum_of(state_rows(world))


def restore(world: World, state: list[bytes], events: list[bytes]) -> Iterator[None]:
    """Fill a world that has no players yet. Yields often, so that a caller can pause.

    Raises `NewerStateFormat`, before it changes the world, for an unknown format.
    """
    version, *header = msgspec.msgpack.decode(state[0])
    if version != FORMAT:
        raise NewerStateFormat(f"checkpoint format {quote(version)} needs a newer Fogline")
    _name, _revision, world.tick, beacon, carrier_id, *rest = header
    if world.terrain_within:
        if not 1 <= (radius := rest.pop(0)) <= LARGEST_RADIUS:
            raise ValueError(f"no map has the radius {quote(radius)}")
        world.set_map_radius(radius)
    if world.rules.has_consumable_resources:
        yield from world.consumables.restore(world.terrain, rest.pop(0))
    for row, event_row in zip(state[1:], events, strict=True):
        fields = msgspec.msgpack.decode(row)
        name, *stock, scores, entities = msgspec.convert(fields[:_PLAYER_FIELDS], _PlayerRow)
        if name in world.players:
            raise ValueError(f"{quote(name)} is in the checkpoint twice")
        player = world.admit(name)
        if world.rules.has_standing_orders:
            _restore_explored(player, *fields[_PLAYER_FIELDS:])
        player.respawn_at_tick, player.resources, player.next_serial = stock
        player.beacon_ticks, player.cores_destroyed, player.damage, player.deposited = scores
        player.events = msgspec.msgpack.decode(event_row, type=list[Event])
        yield from world.add_fleet(player, (_entity_from(world, player, e) for e in entities))
        yield
    world.beacon_rests_at = beacon[0], beacon[1]
    world.beacon_carrier = world.entities[carrier_id] if carrier_id else None


def _restore_explored(player: Player, chunks: list[Any], newly_explored: list[Any]) -> None:
    if any(type(codes) is not bytes or len(codes) != SIDE * SIDE for _, codes in chunks):
        raise ValueError("an explored chunk has the wrong size")
    player.explored = {(x, y): codes for (x, y), codes in chunks}
    player.newly_explored = [(x, y) for x, y in newly_explored]


def _entity_row(e: Entity) -> tuple[object, ...]:
    migration = e.migration and (e.migration.direction, e.migration.progress)
    row = e.id, e.serial, e.kind.name, e.position, e.hp, e.shield, e.cargo, migration
    if e.order:
        return *row, e.order.type, e.order.target, e.contests, e.waits_through_tick
    return row


def _entity_from(world: World, owner: Player, row: list[Any]) -> Entity:
    entity_id, serial, kind_name, (x, y), hp, shield, cargo, migration, *order = row
    if entity_id in world.entities or len(world.occupants.get((x, y), ())) >= CELL_CAPACITY:
        raise ValueError(f"the object {quote(entity_id)} is there twice, or in a full cell")
    kind, migration = world.rules.kinds[kind_name], migration and Migration(*migration)
    entity = Entity(entity_id, serial, owner, kind, (x, y), hp, shield, cargo, migration)
    if order:
        order_type, target, entity.contests, entity.waits_through_tick = order
        entity.order = Order(order_type, target and (target[0], target[1]))
    return entity
