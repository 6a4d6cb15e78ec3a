"""What standing orders cost the server, when they are ordinary and when they are hard."""

from random import Random
from time import process_time

from bench.engine import UNITS
from fogline.engine.game import game_on
from fogline.engine.geometry.chunks import SIDE
from fogline.engine.geometry.grid import Cell, disc, ring
from fogline.engine.model.plans import Plan
from fogline.engine.model.world import World
from fogline.engine.rulesets import FRONTIER
from fogline.engine.terrain.ground import COSTS, EMPTY, code_of
from fogline.engine.terrain.terrain import Terrain, painted
from fogline.engine.views.player_view import View
from fogline.engine.world_setup import WorldSetup
from fogline.protocol.codec import pack
from fogline.protocol.diffs.player import ViewEncoder

TARGETS = ("nearby", "distant", "walled off")

_NEARBY = disc(FRONTIER.grid, 4)
_LAKE_RING = ring(FRONTIER.grid, 2)
_ISLAND_DISTANCE = 12
_WARM_UP_TICKS = 2


def measure_orders(players: int, targets: str, *, is_explored: bool, ticks: int) -> float:
    """CPU microseconds per Unit to check plans, resolve, and make frames.

    Every Unit is given a `MOVE_TO` in every tick. Choosing its target is not timed.
    """
    names = [f"player-{number}" for number in range(players)]
    world = WorldSetup(FRONTIER, "bench", UNITS).new_world(names)
    islands = _add_islands(world)
    if is_explored:
        _explore_all(world)
    game = game_on(world)
    encoders, random = {name: ViewEncoder() for name in names}, Random(0)
    bodies, seconds = {name: Plan().as_data() for name in names}, []
    for _ in range(_WARM_UP_TICKS + ticks):
        started = process_time()
        rejected = game.step(bodies)
        assert not rejected
        views = [game.view(name) for name in names]
        for view in views:
            pack(encoders[view.player].frame(view, 1000))
        seconds.append(process_time() - started)
        bodies = {v.player: _plan(v, targets, islands[v.player], random).as_data() for v in views}
    return 1e6 * sum(seconds[_WARM_UP_TICKS:]) / (players * UNITS * ticks)


def _plan(view: View, targets: str, island: Cell, random: Random) -> Plan:
    plan = Plan()
    for unit in view.units:
        x, y = unit.position
        if targets == "walled off":
            plan.move_to(unit, island)
            continue
        centre = (x, y) if targets == "nearby" else _across_the_map(view, unit.position)
        around = [(centre[0] + dx, centre[1] + dy) for dx, dy in _NEARBY]
        land = [cell for cell in around if (ground := view.ground(cell)) and ground.cost]
        plan.move_to(unit, random.choice(land or around))
    return plan


def _across_the_map(view: View, cell: Cell) -> Cell:
    far_ring = ring(view.rules.grid, (view.map_radius or 0) // 2)
    return max(far_ring[:: len(far_ring) // 6], key=lambda far: view.rules.grid.distance(far, cell))


def _add_islands(world: World) -> dict[str, Cell]:
    """An island in a lake near each Core."""
    islands: dict[str, Cell] = {}
    ground: dict[Cell, int] = {}
    for name, player in world.players.items():
        assert player.core
        x, y = player.core.position
        spots = ((x + dx, y + dy) for dx, dy in ring(FRONTIER.grid, _ISLAND_DISTANCE))
        x, y = islands[name] = next(cell for cell in spots if COSTS[world.terrain.ground(cell)])
        ground |= {(x + dx, y + dy): code_of("LAKE") for dx, dy in _LAKE_RING} | {(x, y): EMPTY}
    changed = {cell: code for cell, code in ground.items() if cell not in world.occupants}
    world.terrain = Terrain(painted(world.terrain.chunk, changed, []))
    return islands


def _explore_all(world: World) -> None:
    assert world.map_radius
    span = range(-world.map_radius // SIDE, world.map_radius // SIDE + 1)
    chunks = {(x, y): world.terrain.chunk((x, y)).ground for x in span for y in span}
    for player in world.players.values():
        player.explored = dict(chunks)
