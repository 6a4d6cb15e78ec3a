"""A world's state in canonical form: the basis of checkpoints and checksums.

Format 1 is a header row, then a row per player in the order of joining. It owes nothing to the
layout in memory. Terrain is left out, because the seed and the scenario give it.
"""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

import msgspec

from fogline.engine.events import Event
from fogline.engine.pieces import Migration
from fogline.engine.world import Entity, Player, World

FORMAT = 1
_encode = msgspec.msgpack.encode


def state_rows(world: World) -> Iterator[bytes]:
    """The state, a small piece at a time."""
    carrier = world.beacon_carrier
    rules = world.rules.name, world.rules.revision
    yield _encode([FORMAT, *rules, world.tick, world.beacon_position, carrier and carrier.id])
    for player in world.players.values():
        stock = player.respawn_at_tick, player.resources, player.next_serial
        scores = player.beacon_ticks, player.cores_destroyed, player.damage, player.deposited
        yield _encode([player.name, *stock, scores, [_entity_row(e) for e in player.entities()]])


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


def restore(world: World, state: list[bytes], events: list[bytes]) -> Iterator[Player]:
    """Fill a world that has no players yet. Yields after each, like `spawning.found`."""
    _format, _name, _revision, world.tick, beacon, carrier_id = msgspec.msgpack.decode(state[0])
    for row, told in zip(state[1:], events, strict=True):
        name, *stock, scores, entities = msgspec.msgpack.decode(row)
        player = world.admit(name)
        player.respawn_at_tick, player.resources, player.next_serial = stock
        player.beacon_ticks, player.cores_destroyed, player.damage, player.deposited = scores
        player.events = msgspec.msgpack.decode(told, type=list[Event])
        world.add(_entity_from(world, player, entity) for entity in entities)
        yield player
    world.beacon_rests_at = beacon[0], beacon[1]
    world.beacon_carrier = world.entities[carrier_id] if carrier_id else None


def _entity_row(e: Entity) -> tuple[object, ...]:
    migration = e.migration and (e.migration.direction, e.migration.progress)
    return e.id, e.serial, e.kind.name, e.position, e.hp, e.shield, e.cargo, migration


def _entity_from(world: World, owner: Player, row: list[Any]) -> Entity:
    entity_id, serial, kind_name, (x, y), hp, shield, cargo, migration = row
    kind, migration = world.rules.kinds[kind_name], migration and Migration(*migration)
    return Entity(entity_id, serial, owner, kind, (x, y), hp, shield, cargo, migration)
