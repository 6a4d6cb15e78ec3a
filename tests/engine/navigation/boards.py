"""Small worlds, and a player's knowledge of them."""

from dataclasses import replace
from itertools import count, product
from uuid import UUID

import msgspec

from fogline.engine import Knowledge
from fogline.engine.fog import Fog
from fogline.engine.grid import Grid
from fogline.engine.navigation.knowledge import OBSTACLE
from fogline.engine.origin import Setup
from fogline.engine.rehearsal import play_tick
from fogline.engine.scenario import scenario_from

HEX = Grid(
    "hex",
    dict(zip("ABCDEF", [(0, -1), (1, -1), (1, 0), (0, 1), (-1, 1), (-1, 0)], strict=True)),
    lambda q, r: max(abs(q), abs(r), abs(q + r)),
    lambda obstacle, target: False,
)


def stage(red, blue=(), obstacles=(), resources=(), seed=None):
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
    return Setup.of_scenario(scenario_from({"players": players, **terrain})).new_world()


def view_of(world, name="red"):
    return Fog(world).view(world.players[name])


def knowledge_of(world):
    knowledge = Knowledge()
    knowledge.update(view_of(world))
    return knowledge


def charted(codes, size, grid=None):
    """Knowledge of a walled square with these cell codes, and a Worker at (0, 0)."""
    view = view_of(stage([("WORKER", (0, 0))]))
    knowledge = Knowledge()
    knowledge.update(view)
    if grid:
        rules = replace(view.rules, grid=grid)
        knowledge.update(msgspec.structs.replace(view, rules=rules))
    for cell in product(range(-1, size + 1), repeat=2):
        knowledge.record(cell, codes.get(cell, OBSTACLE))
    return knowledge, view.units[0]


def play(world, **plans):
    """Resolve a tick, and return everyone's events."""
    outcome = play_tick(world, {name: plan.as_data() for name, plan in plans.items()})
    assert not outcome.rejected
    return [event for view in outcome.views.values() for event in view.events]


def walls_around(cells):
    return {(x + dx, y + dy) for x, y in cells for dx, dy in product((-1, 0, 1), repeat=2)} - {
        *cells
    }
