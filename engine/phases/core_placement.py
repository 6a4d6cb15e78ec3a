"""Where a new Core stands, and what it starts with."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count

from fogline.engine.geometry.chunks import AROUND, ChunkKey, chunk_of, window_shift
from fogline.engine.geometry.grid import ORIGIN, SQUARE, Cell, disc, ring
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.terrain.connectivity import ReachableLand
from fogline.engine.terrain.ground import IMPASSABLE
from fogline.engine.terrain.line_of_sight import sight_table
from fogline.engine.terrain.walled_map import SEAT_TURNS, WalledMap, first_quarter, turned

NEAREST, FURTHEST = 20, 30
"""The allowed distances from a new Core to the nearest living one."""
FIRST_CORE_DISTANCES = range(10, 16)
MOST_PLAYERS_ON_A_RING = 16
_SMALLEST_RING = 12
_ATTEMPTS = 48
_FAILURES_WHEN_FULL = 8
"""After this many failures in a row, a bounded map counts as full for the rest of the tick."""
_NEARBY = 5
_OWN_CHUNK_FIRST = sorted(AROUND, key=lambda offset: abs(offset[0]) + abs(offset[1]))


def place_initial_players(world: World, names: Sequence[str]) -> Iterator[None]:
    """Add and place the initial players. Yields after each, so that a caller can pause."""
    placer = CorePlacer(world)
    on_a_ring = len(names) <= MOST_PLAYERS_ON_A_RING and not isinstance(world.rules.map, WalledMap)
    sites = placer.ring_sites(len(names)) if on_a_ring else []
    for number, name in enumerate(names):
        player = world.admit(name)
        placer.place(player, sites[number] if sites else None)
        yield


def _land_around_beacon(world: World) -> ReachableLand | None:
    """The land for new Cores. None if any will do: an endless map, or an unreachable Beacon."""
    terrain, beacon = world.terrain, world.beacon_position
    # The Beacon moves only with its carrier, so its land mass stays the same.
    if world.map_radius and not world.reachable_land and terrain.ground(beacon) not in IMPASSABLE:
        world.reachable_land = ReachableLand(lambda key: terrain.chunk(key).ground, beacon)
    return world.reachable_land


class CorePlacer:
    """Places Cores, one after another, in a world where nothing else moves meanwhile."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._grid = world.rules.grid
        self._reachable_land = _land_around_beacon(world)
        self._failures_in_a_row = 0
        self._cores: list[Cell] = []
        self._cores_by_chunk: dict[ChunkKey, list[Cell]] = defaultdict(list)
        for player in world.players.values():
            if player.core:
                self._note_core(player.core.position)

    def place(self, player: Player, site: Cell | None = None) -> Entity | None:
        """Give the player a Core and a fleet, unless no place is found."""
        world = self._world
        if isinstance(world.rules.map, WalledMap):
            return _place_at_seat(world, world.rules.map, player)
        if world.map_radius and self._failures_in_a_row >= _FAILURES_WHEN_FULL:
            return None
        site = site or self._best(self._candidates(player))
        if site is None:
            self._failures_in_a_row += 1
            return None
        self._failures_in_a_row = 0
        core = world.create_fleet(player, site, self._fleet_cells(site))
        self._note_core(site)
        return core

    def ring_sites(self, player_count: int) -> list[Cell]:
        """Sites spread evenly around the Beacon, on the smallest ring that has room, if any."""
        edge = self._world.map_radius
        for radius in range(_SMALLEST_RING, edge + 1) if edge else count(_SMALLEST_RING):
            circle = ring(self._grid, radius)
            turn = self._world.dice.roll(len(circle), "ring", radius)
            sites: list[Cell] = []
            for number in range(player_count):
                ideal = circle[(turn + number * len(circle) // player_count) % len(circle)]
                site = self._best(
                    cell
                    for cell in self._around(ideal, 3)
                    if radius <= self._grid.distance(cell, ORIGIN) <= radius + 2
                    and all(self._grid.distance(cell, other) >= NEAREST for other in sites)
                )
                if site is None:
                    break
                sites.append(site)
            else:
                return sites
        return []

    def _candidates(self, player: Player) -> Iterator[Cell]:
        dice = self._world.dice
        for attempt in range(_ATTEMPTS):
            labels = "spawn", player.name, self._world.tick, attempt
            if not self._cores:
                distance = FIRST_CORE_DISTANCES[attempt % len(FIRST_CORE_DISTANCES)]
                circle = ring(self._grid, distance)
                yield circle[dice.roll(len(circle), *labels)]
                continue
            circle = ring(self._grid, FURTHEST)
            anchor, ray = divmod(dice.roll(len(self._cores) * len(circle), *labels), len(circle))
            if cell := self._gap_along(self._cores[anchor], circle[ray]):
                yield cell

    def _gap_along(self, start: Cell, ray: Cell) -> Cell | None:
        """A cell on a ray from a Core whose distance to the nearest Core is allowed.

        That distance grows from 0 to any size along the ray and never jumps, so doubling and
        then halving finds such a cell in a few probes, however many Cores there are.
        """
        too_near, too_far, reach = 0, None, (NEAREST + FURTHEST) // 2
        while reach != too_near:
            x = start[0] + ray[0] * reach // FURTHEST
            y = start[1] + ray[1] * reach // FURTHEST
            gap = self._distance_to_a_core((x, y))
            if gap < NEAREST:
                too_near = reach
            elif gap > FURTHEST:
                too_far = reach
            else:
                return x, y
            reach = 2 * reach if too_far is None else (too_near + too_far) // 2
        return None

    def _distance_to_a_core(self, cell: Cell) -> int:
        """Exact from `NEAREST` to `FURTHEST`, which is less than a chunk's side."""
        (x, y), (chunk_x, chunk_y), length = cell, chunk_of(cell), self._grid.length
        nearest = FURTHEST + 1
        for dx, dy in _OWN_CHUNK_FIRST:
            for core_x, core_y in self._cores_by_chunk.get((chunk_x + dx, chunk_y + dy), ()):
                distance = length(core_x - x, core_y - y)
                if distance < NEAREST:
                    return distance
                if distance < nearest:
                    nearest = distance
        return nearest

    def _best(self, candidates: Iterable[Cell]) -> Cell | None:
        """The first legal site with no drawback, or else the one with the least."""
        drawbacks: dict[Cell, int] = {}
        for cell in filter(self._is_legal, candidates):
            drawbacks[cell] = self._drawbacks(cell)
            if not drawbacks[cell]:
                return cell
        return min(drawbacks, key=drawbacks.__getitem__, default=None)

    def _is_legal(self, cell: Cell) -> bool:
        terrain = self._world.terrain
        return (
            cell not in self._world.occupants
            and terrain.can_hold_core(cell)
            and sum(terrain.ground(near) not in IMPASSABLE for near in self._grid.neighbours(cell))
            >= 2
            and (self._reachable_land is None or cell in self._reachable_land)
        )

    def _drawbacks(self, cell: Cell) -> int:
        crowd = len(self._world.occupants.keys() & self._around(cell, _NEARBY))
        resources = self._world.terrain.masks(chunk_of(cell)).resources
        has_resource = resources >> window_shift(cell) & sight_table(self._grid, _NEARBY).area
        return crowd + (0 if has_resource else 2)

    def _around(self, cell: Cell, radius: int) -> list[Cell]:
        return [(cell[0] + dx, cell[1] + dy) for dx, dy in disc(self._grid, radius)]

    def _fleet_cells(self, site: Cell) -> Iterator[Cell]:
        """The free cells that can be walked to, nearest first."""
        reached, seen = [site], {site}
        for cell in reached:
            for near in self._grid.neighbours(cell):
                if near not in seen and self._world.terrain.ground(near) not in IMPASSABLE:
                    seen.add(near)
                    if near not in self._world.occupants:
                        reached.append(near)
                        yield near

    def _note_core(self, cell: Cell) -> None:
        self._cores.append(cell)
        self._cores_by_chunk[chunk_of(cell)].append(cell)


def _place_at_seat(world: World, walled: WalledMap, player: Player) -> Entity | None:
    """On a walled map: give the player a Core and a fleet in its seat's quarter, if there is room.

    Every seat is treated alike. Quarters do not overlap, so who is placed first does not matter.
    """
    turns = SEAT_TURNS[world.seats[list(world.players).index(player.name)]]
    centre = walled.starts[0]
    if player.next_serial and not world.rules.respawn_at_start:
        quarter = first_quarter(walled)
        centre = quarter[world.dice.roll(len(quarter), "respawn", world.tick)]

    def free_cells(around: Cell) -> Iterator[Cell]:
        for cell in (turned(cell, turns) for cell in _nearest_first(walled, around)):
            if cell not in world.occupants and world.terrain.ground(cell) not in IMPASSABLE:
                yield cell

    site = next(filter(world.terrain.can_hold_core, free_cells(centre)), None)
    return site and world.create_fleet(player, site, free_cells(turned(site, -turns)))


@lru_cache(maxsize=8)
def _nearest_first(walled: WalledMap, centre: Cell) -> list[Cell]:
    """The first seat's quarter. Of cells equally near, those closer to the wall come first."""
    return sorted(first_quarter(walled), key=lambda cell: (SQUARE.distance(cell, centre), cell))
