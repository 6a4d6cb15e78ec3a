"""The one place where a `World` becomes a player's `View`.

A view is built from only the fields that the player may know, so a new field cannot leak.
"""

from operator import attrgetter

from msgspec.structs import replace

from fogline.engine.geometry.chunks import (
    BITS,
    CORNER,
    STRIDE,
    ChunkKey,
    masks_with,
    with_margin,
)
from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Beacon, Piece
from fogline.engine.model.standings import scores_of
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.terrain.line_of_sight import SightTable, sight_table
from fogline.engine.terrain.terrain import ChunkMasks
from fogline.engine.views.player_view import View

_BY_ID = attrgetter("id")


class ViewBuilder:
    """Builds the views of one tick, each at a cost that depends on that player's size alone.

    Make a new one after the world has changed.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        grid, kinds = world.rules.grid, world.rules.kinds
        self._sight_tables = {name: sight_table(grid, kind.sight) for name, kind in kinds.items()}
        self._occupied_by = {player: _occupied_masks(player) for player in world.players.values()}
        self.occupied: dict[ChunkKey, int] = {}
        """The mask of the cells that hold objects, per chunk."""
        for own_masks in self._occupied_by.values():
            for key, mask in own_masks.items():
                self.occupied[key] = self.occupied[key] | mask if key in self.occupied else mask
        self._occupied_with_margin: dict[ChunkKey, int] = {}
        self._unseen_beacon = Beacon(world.beacon_position)
        self._beacon_masks = masks_with(world.beacon_position)

    def view(self, player: Player) -> View:
        world = self.world
        surroundings = self._surroundings(player)
        own: list[Piece] = []
        spotted: set[Cell] = set()
        for entity in player.entities():
            x, y = position = entity.position
            kind_name = entity.kind.name
            table = self._sight_tables[kind_name]
            masks, sought = surroundings[x >> 5, y >> 5]
            shift = (y & 31) * STRIDE + (x & 31)
            if entity.sight_masks is not masks:
                entity.sight = table.look(masks, shift).to_bytes(table.size, "little")
                entity.sight_masks = masks
            if sought and (in_range := sought >> shift & table.area):
                _spot(table, entity, in_range, spotted)
            own.append(
                Piece(
                    entity.id,
                    kind_name,
                    position,
                    entity.hp,
                    True,
                    entity.cargo,
                    entity.shield,
                    entity.migration,
                    entity.sight,
                    None,
                    entity.order,
                )
            )
        if own and world.rules.cores_show_owner:
            own[0] = replace(own[0], owner=player.name)
        sees_beacon = self._unseen_beacon.position in spotted
        return View(
            rules=world.rules,
            player=player.name,
            tick=world.tick,
            resources=player.resources,
            respawn_at_tick=player.respawn_at_tick,
            beacon=beacon_in_sight(world) if sees_beacon else self._unseen_beacon,
            objects=(*own, *(self._enemies(player, spotted) if spotted else ())),
            events=tuple(player.events),
            map_radius=world.map_radius,
            explored=player.explored,
            newly_explored=tuple(sorted(player.newly_explored)) if player.newly_explored else (),
            last_tick=world.last_tick,
            scores=scores_of(player),
        )

    def _surroundings(self, player: Player) -> dict[ChunkKey, tuple[ChunkMasks, int]]:
        """Per chunk that the player is in: its terrain, and the cells of enemies and the Beacon."""
        surroundings = {}
        own_masks = self._occupied_by.get(player, {})
        for key, own in own_masks.items():
            occupied = self._occupied_with_margin.get(key)
            if occupied is None:
                occupied = self._occupied_with_margin[key] = with_margin(key, self.occupied.get)
            if len(own_masks) > 1:
                own = with_margin(key, own_masks.get)
            sought = occupied ^ own | self._beacon_masks.get(key, 0)
            surroundings[key] = self.world.terrain.masks(key), sought
        return surroundings

    def _enemies(self, player: Player, spotted: set[Cell]) -> list[Piece]:
        occupants = self.world.occupants
        # The Beacon's cell may be empty, or hold the player's own objects.
        enemies = [e for cell in spotted for e in occupants.get(cell, ()) if e.owner is not player]
        enemies.sort(key=_BY_ID)
        cores: list[Piece] = []
        units: list[Piece] = []
        for e in enemies:
            piece = Piece(e.id, e.kind.name, e.position, e.hp, False, 0, e.shield, e.migration)
            (cores if piece.type == "CORE" else units).append(piece)
        if self.world.rules.cores_show_owner:
            cores = [replace(c, owner=self.world.entities[c.id].owner.name) for c in cores]
        return cores + units


def beacon_in_sight(world: World) -> Beacon:
    if carrier := world.beacon_carrier:
        return Beacon(carrier.position, "CARRIED", carrier.id)
    return Beacon(world.beacon_position, "GROUND")


def _occupied_masks(player: Player) -> dict[ChunkKey, int]:
    masks: dict[ChunkKey, int] = {}
    for entity in player.entities():
        x, y = entity.position
        key = x >> 5, y >> 5
        masks[key] = masks.get(key, 0) | BITS[(y & 31) * STRIDE + (x & 31) + CORNER]
    return masks


def _spot(table: SightTable, viewer: Entity, window: int, spotted: set[Cell]) -> None:
    """Add the cells of `window` that are not in shadow."""
    (x, y), codes = viewer.position, int.from_bytes(viewer.sight, "little")
    while window:
        index = window.bit_length() - 1
        window ^= BITS[index]
        hidden = table.hidden[index]
        if codes & hidden != hidden:
            dx, dy = table.offset_at[index]
            spotted.add((x + dx, y + dy))
