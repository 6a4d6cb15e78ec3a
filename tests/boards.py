"""Builders for scenarios, and random boards and plans for seeded property tests."""

from uuid import UUID

import pytest

from fogline.engine.game import game_on
from fogline.engine.geometry.grid import disc
from fogline.engine.model.rules import CELL_CAPACITY
from fogline.engine.phases.combat import line_of_fire
from fogline.engine.rulesets import CLASSIC, FRONTIER, MODERN, RULESETS
from fogline.engine.scenario_runner import views_of
from fogline.engine.scenarios.schema import scenario_from
from fogline.engine.terrain.ground import BASE_COSTS, FEATURES
from fogline.engine.terrain.walled_map import WalledMap
from fogline.engine.world_setup import WorldSetup

NAMES = ("red", "blue", "green", "gold")
FAR_CORES = 0xC00
"""The first of the ids that `scenario` gives to the Cores it adds."""

under_every_ruleset = pytest.mark.parametrize("rules", RULESETS.values(), ids=RULESETS)
under_every_base = pytest.mark.parametrize(
    "rules", [CLASSIC, FRONTIER, MODERN], ids=lambda r: r.name
)
"""For slow tests of what the options of `contest` do not touch."""


def uid(number):
    return str(UUID(int=number))


def piece(number, kind, position, **fields):
    """An object of a scenario, with the id `uid(number)`."""
    return {"id": uid(number), "type": kind, "position": list(position), **fields}


def scenario(players, **fields):
    """Scenario data from `{name: [piece, ...]}`. A player without a Core gets a distant one."""
    specs = {}
    for number, (name, objects) in enumerate(players.items()):
        if not any(item["type"] == "CORE" for item in objects):
            objects = [*objects, piece(FAR_CORES + number, "CORE", (1000 * (number + 1), 1000))]
        specs[name] = {"objects": objects}
    return {"players": specs, **fields}


def world_of(data):
    return WorldSetup.of_scenario(scenario_from(data)).new_world()


def board(players, **fields):
    """The world of `scenario(players, **fields)`."""
    return world_of(scenario(players, **fields))


def modern_board(players, stock=None, **fields):
    """As `board`, under `modern`. `stock` gives players' resources by name."""
    data = scenario(players, rules=MODERN.name, **fields)
    for name, resources in (stock or {}).items():
        data["players"][name]["resources"] = resources
    return world_of(data)


def pile(cell, amount):
    """An entry of a scenario's `piles`."""
    return {"position": list(cell), "amount": amount}


def outcomes(view):
    """A view's events, each as its type, reason and values."""
    return [(event.event_type, event.reason_code, event.values) for event in view.events]


def hex_scenario(players, explored="all", map_radius=20, **fields):
    """As `scenario`, under `frontier`. The Cores that it adds stand in the map's corners."""
    data = scenario(players, rules=FRONTIER.name, map_radius=map_radius, **fields)
    corners = FRONTIER.grid.directions.values()
    for (name, spec), (dq, dr) in zip(data["players"].items(), corners, strict=False):
        spec["explored"] = explored
        for added in spec["objects"][len(players[name]) :]:
            added["position"] = [dq * map_radius, dr * map_radius]
    return data


def hex_board(players, **fields):
    return world_of(hex_scenario(players, **fields))


def ground(cell, base, *features):
    """An entry of a scenario's `terrain`."""
    return {"position": list(cell), "base": base, "features": list(features)}


def move_to(cell):
    return act("MOVE_TO", target=list(cell))


def act(action_type, **fields):
    return {"type": action_type, **fields}


def shoot(number, cell):
    return act("SHOOT", target_id=uid(number), expected_cell=list(cell))


def plan(units=None, core=None):
    """A plan in JSON form, from `{number: action}` and the Core's action."""
    body = {"unit_actions": {uid(number): action for number, action in (units or {}).items()}}
    return body | ({"core_action": core} if core else {})


def play(world, plans=None):
    """Resolve one tick from valid plans in JSON form, and return each player's view."""
    game = game_on(world)
    assert game.step(plans or {}) == {}
    return views_of(game)


def crowded_world(rng, rules=CLASSIC):
    return world_of(crowded_scenario(rng, rules))


def crowded_scenario(rng, rules=CLASSIC):
    """Two to four players packed together, usually across the corner of four chunks.

    A walled map keeps a seat free, for a test to add a player.
    """
    x, y = (32 * rng.randint(-2, 2) + rng.randint(-3, 3) for _ in range(2))
    if isinstance(rules.map, WalledMap):
        x, y = rng.randint(-3, 3), rng.randint(-3, 3)
    cells = [[x + dx, y + dy] for dx, dy in disc(rules.grid, rng.randint(3, 6))]
    rng.shuffle(cells)
    obstacles = [cells.pop() for _ in range(len(cells) // 7)]
    players = {
        name: {"resources": rng.choice([0, 1, 11, 40]), "objects": [_core(rng, rules, cells.pop())]}
        for name in NAMES[: rng.randint(2, len(NAMES) - bool(rules.most_players))]
    }
    for player in players.values():
        if rng.random() < 0.5:
            player["objects"].append(_unit(rng, rules, player["objects"][0]["position"]))
    for cell in cells[: int(len(cells) * rng.uniform(0.3, 0.9))]:
        fleet = rng.choice(list(players.values()))["objects"]
        fleet += [_unit(rng, rules, cell) for _ in range(rng.randint(1, CELL_CAPACITY))]
    someone = rng.choice([item for player in players.values() for item in player["objects"]])
    data = {
        "rules": rules.name,
        "obstacles": obstacles,
        "resources": rng.sample(cells, len(cells) // 4),
        "beacon": rng.choice([{"carrier_id": someone["id"]}, {"position": someone["position"]}]),
        "players": players,
    }
    if rules.has_standing_orders:
        data["terrain"] = _rough_ground(rng, rules, (x, y), data)
    if rules.has_consumable_resources:
        data["piles"] = [pile(cell, rng.randint(1, 3)) for cell in rng.sample(cells, 4)]
    return data


def _rough_ground(rng, rules, middle, data):
    """Ground of every kind, in and around a crowd."""
    fleets = (player["objects"] for player in data["players"].values())
    used = [item["position"] for fleet in fleets for item in fleet] + data["resources"]
    terrain = []
    for dx, dy in disc(rules.grid, 8):
        cell, base = [middle[0] + dx, middle[1] + dy], rng.choice(list(BASE_COSTS))
        if cell in data["obstacles"] or rng.random() < 0.5:
            continue
        if BASE_COSTS[base]:
            terrain.append(ground(cell, base, *rng.sample(FEATURES, rng.choice([0, 0, 1, 2]))))
        elif cell not in used:
            terrain.append(ground(cell, base))
    return terrain


def random_plans(rng, world):
    """A valid plan in JSON form for each player who has a Core."""
    return {
        name: {
            "unit_actions": {
                unit.id: _action(rng, world, unit)
                for unit in player.units.values()
                if rng.random() < (0.3 if unit.order else 0.9)
            },
            "core_action": _action(rng, world, player.core),
        }
        for name, player in world.players.items()
        if player.core
    }


def _random_id(rng):
    return uid(rng.randrange(1, 2**128))


def _unit_types(rules):
    return [name for name in rules.kinds if name != "CORE"]


def _object(rng, kind, cell):
    hp = rng.randint(1, kind.hp)
    return {"id": _random_id(rng), "type": kind.name, "position": cell, "hp": hp}


def _core(rng, rules, cell):
    core = _object(rng, rules.kinds["CORE"], cell) | {"shield": rng.randint(0, rules.shield)}
    if rng.random() < 0.4:
        core["migration"] = {
            "direction": rng.choice(list(rules.grid.directions)),
            "progress": rng.randrange(1, rules.migration_ticks),
        }
    return core


def _unit(rng, rules, cell):
    kind = rules.kinds[rng.choice(_unit_types(rules))]
    cargo = {"cargo": rng.randint(0, 1)} if "HARVEST" in kind.actions else {}
    return _object(rng, kind, cell) | cargo


_WEIGHTS = {"MOVE": 8, "SHOOT": 5, "SWEEP": 4, "HARVEST": 3, "DEPOSIT": 3, "SPAWN": 3, "MOVE_TO": 6}
_WEIGHTS["SELF_DESTRUCT"] = 0.2


def _action(rng, world, entity):
    rules, choices = world.rules, sorted(entity.kind.actions)
    [action_type] = rng.choices(choices, [_WEIGHTS.get(choice, 1) for choice in choices])
    fields = (rules.core_actions if entity.is_core else rules.unit_actions)[action_type]
    values = {
        "direction": rng.choice(list(rules.grid.directions)),
        "unit_type": rng.choice(_unit_types(rules)),
    }
    if "expected_cell" in fields:
        values |= _aim(rng, world, entity)
        fields = [f for f in fields if f not in rules.optional_fields or rng.random() < 0.5]
    if "target" in fields:
        values["target"] = [axis + rng.randint(-8, 8) for axis in entity.position]
    return act(action_type, **{name: values[name] for name in fields})


def _aim(rng, world, ranger):
    """Mostly at an enemy in the line of fire; otherwise at nobody."""
    rules, (x, y) = world.rules, ranger.position
    cells = [(x + dx, y + dy) for dx, dy in disc(rules.grid, 2 * rules.shot_range)]
    targets = sorted(
        (other.id, cell)
        for cell in cells
        for other in world.occupants.get(cell, ())
        if other.owner is not ranger.owner and line_of_fire(rules, (x, y), cell) is not None
    )
    if targets and rng.random() < 0.8:
        target_id, cell = rng.choice(targets)
    else:
        target_id, cell = _random_id(rng), rng.choice(cells)
    return {"target_id": target_id, "expected_cell": list(cell)}
