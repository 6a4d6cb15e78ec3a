"""A world made only of what one player knows. `docs/bots/game.md` lists what it assumes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, count

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import ChunkKey, bit_of, chunk_of, index_of
from fogline.engine.geometry.grid import SQUARE, Cell, ring
from fogline.engine.model.explored import UNEXPLORED_CHUNK, Explored, with_codes
from fogline.engine.model.pieces import Piece
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.navigation.hidden_obstacles import hidden_obstacles
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.phases.core_placement import NEAREST
from fogline.engine.terrain.ground import EMPTY, OBSTACLE, UNEXPLORED
from fogline.engine.terrain.terrain import Chunk, Generator, Terrain, within
from fogline.engine.terrain.walled_map import WalledMap, with_wall
from fogline.engine.views.player_view import View
from fogline.engine.world_setup import WorldSetup

_SEED = "forward model"
_UNEXPLORED_AS_EMPTY = bytes(EMPTY if code == UNEXPLORED else code for code in range(256))


@dataclass(frozen=True)
class KnownMapSetup(WorldSetup):
    """A setup whose map is what a player has seen, and open ground elsewhere."""

    ground: Explored = field(default_factory=dict)
    resources: Mapping[ChunkKey, int] = field(default_factory=dict)
    """The mask of each chunk's resource cells."""
    seats: tuple[int, ...] = World.seats

    def _world_on(self, terrain: Terrain) -> World:
        return replace(super()._world_on(terrain), seats=self.seats)

    def _terrain(self, generate: Callable[[Dice], Generator], flat: Generator) -> Terrain:
        return Terrain(self._chunk)

    def _chunk(self, key: ChunkKey) -> Chunk:
        ground = self.ground.get(key, UNEXPLORED_CHUNK).translate(_UNEXPLORED_AS_EMPTY)
        if self.map_radius is not None:
            ground = within(self.map_radius, key, ground)
        if isinstance(self.rules.map, WalledMap):
            ground = with_wall(self.rules.map, key, ground)
        return Chunk(ground, self.resources.get(key, 0))


def forward_model(view: View, knowledge: Knowledge | None) -> tuple[World, WorldSetup]:
    """The world, and the setup that makes its terrain. Neither argument is changed."""
    if not isinstance(view, View):
        raise TypeError(f"`view` must be a View, not a {type(view).__name__}")
    if not isinstance(knowledge, Knowledge | None):
        raise TypeError(f"`knowledge` must be a Knowledge, not a {type(knowledge).__name__}")
    knowledge = knowledge or Knowledge()
    setup = _known_map(view, knowledge)
    world = setup.empty_world()
    if view.map_radius is not None:
        world.set_map_radius(view.map_radius)
    world.tick = view.tick
    _add_viewer(world, view)
    _add_enemies(world, view)
    world.beacon_rests_at = view.beacon.position
    if view.beacon.carrier_id:
        world.beacon_carrier = world.entities[view.beacon.carrier_id]
    if isinstance(view.rules.map, WalledMap):
        homes = [p.core.position if p.core else None for p in world.players.values()]
        world.seats = _likely_seats(view.rules.map, [knowledge.start or homes[0], *homes[1:]])
        setup = replace(setup, seats=world.seats)
    return world, setup


def _likely_seats(walled: WalledMap, homes: list[Cell | None]) -> tuple[int, ...]:
    """A view does not say who has which seat, so each takes the free start nearest to its Core."""
    free, seats = list(walled.starts), []
    for home in homes:
        distances = [SQUARE.distance(start, home or free[0]) for start in free]
        seats.append(walled.starts.index(free.pop(distances.index(min(distances)))))
    return tuple(seats)


def _known_map(view: View, knowledge: Knowledge) -> KnownMapSetup:
    resources: dict[ChunkKey, int] = defaultdict(int)
    for cell in (knowledge.resources - view.visible) | view.resource_cells:
        resources[chunk_of(cell)] |= bit_of(cell)
    return KnownMapSetup(
        view.rules,
        _SEED,
        map_radius=view.map_radius,
        last_tick=view.last_tick,
        ground=_known_ground(view, knowledge),
        resources=dict(resources),
    )


def _known_ground(view: View, knowledge: Knowledge) -> Explored:
    ground = view.explored
    if not view.rules.has_standing_orders:
        remembered = {key: bytes(codes) for key, codes in knowledge.chunks.items()}
        seen = dict.fromkeys(view.visible, EMPTY) | dict.fromkeys(view.obstacles, OBSTACLE)
        ground = with_codes(remembered, seen)
    hidden = hidden_obstacles(
        view, lambda cell: ground.get(chunk_of(cell), UNEXPLORED_CHUNK)[index_of(cell)]
    )
    return with_codes(ground, dict.fromkeys(hidden, OBSTACLE))


def _add_viewer(world: World, view: View) -> None:
    player = _add_player(world, view.player, [p for p in view.objects if p.controlled])
    player.resources, player.respawn_at_tick = view.resources, view.respawn_at_tick
    player.events = list(view.events)
    scores = view.scores
    player.beacon_ticks, player.cores_destroyed = scores.beacon_ticks, scores.cores_destroyed
    player.damage, player.deposited = scores.damage, scores.deposited
    player.explored, player.seen_from = {**player.explored, **view.explored}, {}
    player.newly_explored = list(view.newly_explored)


def _add_enemies(world: World, view: View) -> None:
    """A view does not say whose a Unit is, so each goes to the nearest enemy Core in sight."""
    cores = [piece for piece in view.enemies if piece.type == "CORE"]
    names = _unused_names({view.player, *(core.owner for core in cores)})
    fleets: dict[Piece, list[Piece]] = defaultdict(list)
    distance = view.rules.grid.distance
    if view.enemies and not cores:
        cores = [_unseen_core(world, view)]
        fleets[cores[0]].append(cores[0])
    for piece in view.enemies:
        fleets[min(cores, key=lambda core: distance(core.position, piece.position))].append(piece)
    for core, fleet in fleets.items():
        _add_player(world, core.owner or next(names), fleet)


def _unused_names(taken: set[str | None]) -> Iterator[str]:
    names = chain(["enemy"], (f"enemy_{number}" for number in count(2)))
    return (name for name in names if name not in taken)


def _unseen_core(world: World, view: View) -> Piece:
    """Units cannot exist without a Core, so it is put out of sight, on their far side."""
    rules, (x, y) = view.rules, view.enemies[0].position
    from_home = partial(rules.grid.distance, view.objects[0].position)
    widest = 2 * view.map_radius if view.map_radius else 1000
    for radius in chain(range(NEAREST, 0, -1), range(NEAREST + 1, widest + 1)):
        around = [(x + dx, y + dy) for dx, dy in ring(rules.grid, radius)]
        for cell in sorted(around, key=from_home, reverse=True):
            if cell not in view.visible and world.terrain.can_hold_core(cell):
                core_id = world.dice.roll_id("unseen Core", view.tick, view.player)
                return Piece(core_id, "CORE", cell, rules.kinds["CORE"].hp, shield=rules.shield)
    raise ValueError("the view shows enemy Units, but the map has no place for their Core")


def _add_player(world: World, name: str, pieces: list[Piece]) -> Player:
    player = world.admit(name)
    player.resources, player.respawn_at_tick = world.rules.starting_resources, None
    player.next_serial = len(pieces)
    fleet = (_entity(world, player, serial, piece) for serial, piece in enumerate(pieces))
    for _ in world.add_fleet(player, fleet):
        pass
    return player


def _entity(world: World, owner: Player, serial: int, p: Piece) -> Entity:
    kind = world.rules.kinds[p.type]
    return Entity(
        p.id, serial, owner, kind, p.position, p.hp, p.shield, p.cargo, p.migration, p.order
    )
