"""Small worlds, and a player's knowledge of them."""

from dataclasses import replace
from heapq import heappop, heappush
from itertools import count, product
from uuid import UUID

import msgspec

from fogline.engine import Knowledge
from fogline.engine.game import game_on
from fogline.engine.geometry.chunks import chunk_of, index_of
from fogline.engine.geometry.grid import SQUARE
from fogline.engine.navigation.knowledge import UNEXPLORED_CHUNK
from fogline.engine.scenarios.schema import scenario_from
from fogline.engine.terrain.ground import COSTS
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.world_setup import WorldSetup

_GROUND_OF_COST = {cost: code for code, cost in reversed(list(enumerate(COSTS)))}


def square_world(red, blue=(), obstacles=(), resources=(), seed=None):
    """Objects are (type, cell), with ids in that order. A missing Core is put far away."""
    ids, players = count(1), {}
    for name, objects, far in (("red", red, (500, 500)), ("blue", blue, (-500, 500))):
        if all(kind != "CORE" for kind, _ in objects):
            objects = [*objects, ("CORE", far)]
        players[name] = {
            "objects": [
                {"id": str(UUID(int=next(ids))), "type": kind, "position": cell}
                for kind, cell in objects
            ]
        }
    terrain = {"obstacles": list(obstacles), "resources": list(resources), "seed": seed}
    return WorldSetup.of_scenario(scenario_from({"players": players, **terrain})).new_world()


def frontier(red, ground, radius=30, explored="all", resources=()):
    """One player on hexes. `ground` maps cells to (base, *features). A Core goes on the rim."""
    if all(kind != "CORE" for kind, _ in red):
        red = [*red, ("CORE", (0, radius))]
    objects = [
        {"id": str(UUID(int=number)), "type": kind, "position": cell}
        for number, (kind, cell) in enumerate(red, 1)
    ]
    scenario = {
        "rules": "frontier",
        "map_radius": radius,
        "players": {"red": {"objects": objects, "explored": explored}},
        "terrain": [{"position": c, "base": g[0], "features": g[1:]} for c, g in ground.items()],
        "resources": list(resources),
    }
    return WorldSetup.of_scenario(scenario_from(scenario)).new_world()


def dijkstra(grid, costs):
    best, queue = {}, [(0, (0, 0))]
    while queue:
        spent, cell = heappop(queue)
        if cell not in best:
            best[cell] = spent
            for near in costs.keys() & grid.neighbours(cell):
                heappush(queue, (spent + costs[near], near))
    return best


def view_of(world, name="red"):
    return ViewBuilder(world).view(world.players[name])


def knowledge_of(world):
    knowledge = Knowledge()
    knowledge.update(view_of(world))
    return knowledge


def with_known_map(costs, size, grid=SQUARE, movement_points=1):
    """Knowledge of a walled square with these costs, and a Worker at (0, 0)."""
    view, chunks = view_of(square_world([("WORKER", (0, 0))])), {}
    for cell in product(range(-1, size + 1), repeat=2):
        codes = chunks.setdefault(chunk_of(cell), bytearray(UNEXPLORED_CHUNK))
        codes[index_of(cell)] = _GROUND_OF_COST[costs.get(cell, 0)]
    rules = replace(view.rules, grid=grid, movement_points=movement_points)
    view = msgspec.structs.replace(view, rules=rules, explored=chunks)
    return Knowledge.of_ground(view), view.units[0]


def play(world, **plans):
    """Resolve a tick, and return everyone's events."""
    game = game_on(world)
    assert not game.step(plans)
    return [event for name in game.players for event in game.view(name).events]


def walls_around(cells):
    return {(x + dx, y + dy) for x, y in cells for dx, dy in product((-1, 0, 1), repeat=2)} - {
        *cells
    }
