"""If the pinned game changes, stored replays no longer verify: add a revision instead."""

import pickle
from zlib import crc32

import pytest

from fogline.engine import Action, Plan
from fogline.engine.model.serialization import checksum
from fogline.engine.phases.tick import PHASES, resolve
from fogline.engine.rulesets import RULESETS, UnknownRules, rules_named
from fogline.engine.world_setup import WorldSetup

DIRECTIONS = ("UP", "RIGHT", "DOWN", "LEFT")


def gap(a, b):
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def heading(start, goal, roll):
    dx, dy = goal[0] - start[0], goal[1] - start[1]
    if roll % 4 == 0:
        return DIRECTIONS[roll // 4 % 4]
    return DIRECTIONS[1 if dx > 0 else 3] if abs(dx) > abs(dy) else DIRECTIONS[2 if dy > 0 else 0]


def unit_action(world, unit, roll):
    here, kind = unit.position, unit.kind.name
    if here == world.beacon_position and roll % 3 == 0:
        return Action("DROP_BEACON" if roll % 5 == 0 else "PICKUP_BEACON")
    if kind == "WORKER":
        home = unit.owner.core.position
        if unit.cargo and here == home:
            return Action("DEPOSIT")
        if not unit.cargo and world.terrain.has_resource(here):
            return Action("HARVEST")
        return Action("MOVE", heading(here, home if unit.cargo else world.beacon_position, roll))
    enemies = [e for e in world.entities.values() if e.owner is not unit.owner] or [unit]
    foe = min(enemies, key=lambda e: (gap(here, e.position), e.id))
    if kind == "RANGER" and gap(here, foe.position) <= 3 and roll % 3:
        return Action("SHOOT", target_id=foe.id, expected_cell=foe.position)
    is_close = kind == "VANGUARD" and gap(here, foe.position) == 1
    return Action("SWEEP" if is_close else "MOVE", heading(here, foe.position, roll))


def scripted_plan(world, player):
    def roll(label):
        return crc32(f"{world.tick} {label}".encode())

    core_actions = [
        *(Action("SPAWN", unit_type=kind) for kind in ("WORKER", "VANGUARD", "RANGER")),
        *(Action(name) for name in ("REPAIR_SHIELD", "CANCEL_MOVE", "WAIT", "WAIT")),
        Action("START_MOVE", DIRECTIONS[world.tick % 4]),
    ]
    units = {key: unit_action(world, unit, roll(key)) for key, unit in player.units.items()}
    return Plan(units, core_actions[roll(player.name) % len(core_actions)])


def test_classic_revision_1_still_plays_the_pinned_game():
    world = WorldSetup(rules_named("classic", 1), "pinned", 22).new_world(["red", "blue", "green"])
    happened = set()
    for _ in range(150):
        if world.tick == 10:
            world.admit("late")
        resolve(world, {name: scripted_plan(world, p) for name, p in world.players.items()})
        happened |= {event.event_type for p in world.players.values() for event in p.events}
    assert happened >= {
        *("UPKEEP_PAID", "CORE_MOVE_SUCCEEDED", "BEACON_PICKED_UP", "DEPOSIT_SUCCEEDED"),
        *("CORE_SPAWN_SUCCEEDED", "SHOT_HIT", "CORE_DESTROYED", "CORE_RESPAWNED"),
    }
    assert checksum(world) == "1:5d40e8b23af7cdf2161a19695c55f7f4"


def test_modern_revision_1_still_plays_the_pinned_game():
    world = WorldSetup(rules_named("modern", 1), "pinned", 22).new_world(["red", "blue", "green"])
    happened = set()
    for _ in range(150):
        plans = {name: scripted_plan(world, p) for name, p in world.players.items()}
        for name, plan in plans.items():
            if world.tick % 5 == 0:
                plan.core_action = Action("SELF_DESTRUCT" if world.tick == 145 else "HEAL")
            if world.tick % 30 == 0 and world.players[name].units:
                plan.unit_actions[min(plan.unit_actions)] = Action("SELF_DESTRUCT")
        resolve(world, plans)
        happened |= {event.event_type for p in world.players.values() for event in p.events}
    assert happened >= {
        *("HARVEST_SUCCEEDED", "DEPOSIT_SUCCEEDED", "WORKER_CARGO_DROPPED", "SHOT_HIT"),
        *("UNIT_SELF_DESTRUCTED", "CORE_DESTROYED", "CORE_RESPAWNED"),
    }
    assert checksum(world) == "1:aa1ef9414c1bb32ca13016e6012274fe"


def test_the_rulesets_name_exactly_the_phases_that_exist():
    assert {name for rules in RULESETS.values() for name in rules.phases} == set(PHASES)


@pytest.mark.parametrize("name", RULESETS)
def test_rules_play_the_same_after_pickling(name):
    checksums = set()
    for rules in (RULESETS[name], pickle.loads(pickle.dumps(RULESETS[name]))):
        world = WorldSetup(rules, "pickled", 5).new_world(["red", "blue"])
        moves = dict.fromkeys(world.players["red"].units, Action("MOVE", "UP"))
        resolve(world, {"red": Plan(moves)})
        checksums.add(checksum(world))
    assert len(checksums) == 1


def test_an_unknown_name_or_revision_is_refused():
    with pytest.raises(UnknownRules, match="choose from classic"):
        rules_named("chess")
    with pytest.raises(UnknownRules, match="needs a newer Fogline"):
        rules_named("classic", 999)
