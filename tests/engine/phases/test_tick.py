import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from fogline.engine.model.serialization import checksum
from fogline.engine.terrain.ground import IMPASSABLE
from tests.boards import (
    act,
    board,
    crowded_world,
    piece,
    plan,
    play,
    random_plans,
    shoot,
    uid,
    under_every_ruleset,
)


def told(view):
    return [(event.event_type, event.actor_id or event.target_id) for event in view.events]


def test_events_go_by_phase_then_by_kind_then_by_id():
    red = [
        piece(1, "RANGER", (0, 5)),
        piece(2, "VANGUARD", (1, 6)),
        piece(3, "CORE", (10, 0)),
        piece(4, "WORKER", (20, 0)),
        piece(5, "WORKER", (21, 0)),
        piece(6, "WORKER", (22, 0)),
        piece(7, "WORKER", (23, 0)),
        piece(9, "WORKER", (24, 0)),
        piece(8, "WORKER", (26, 0)),
    ]
    world = board({"red": red, "blue": [piece(20, "WORKER", (1, 5))]})
    actions = {
        9: act("MOVE", direction="UP"),
        8: act("MOVE", direction="UP"),
        7: act("DROP_BEACON"),
        6: act("PICKUP_BEACON"),
        5: act("HARVEST"),
        4: act("DEPOSIT"),
        2: act("SWEEP", direction="UP"),
        1: shoot(20, (1, 5)),
    }
    assert told(play(world, {"red": plan(actions, act("REPAIR_SHIELD"))})["red"]) == [
        ("UNIT_MOVE_SUCCEEDED", uid(8)),
        ("UNIT_MOVE_SUCCEEDED", uid(9)),
        ("BEACON_DROP_FAILED", uid(7)),
        ("BEACON_PICKUP_FAILED", uid(6)),
        ("HARVEST_FAILED", uid(5)),
        ("DEPOSIT_FAILED", uid(4)),
        ("CORE_REPAIR_FAILED", uid(3)),
        ("SWEEP_RESOLVED", uid(2)),
        ("SHOT_HIT", uid(1)),
        ("DESTRUCTION_PARTICIPATION", uid(20)),
    ]


def test_a_loser_hears_of_damage_in_id_order_then_of_the_beacon_then_of_its_core():
    red = [piece(3, "WORKER", (0, 0)), piece(2, "CORE", (0, 0), hp=1, shield=0)]
    blue = [piece(9, "VANGUARD", (1, 0))]
    world = board({"red": red, "blue": blue}, beacon={"carrier_id": uid(3)})
    assert told(play(world, {"blue": plan({9: act("SWEEP", direction="LEFT")})})["red"]) == [
        ("CORE_DAMAGED", uid(2)),
        ("UNIT_DAMAGED", uid(3)),
        ("BEACON_DROPPED_ON_DEATH", uid(3)),
        ("CORE_DESTROYED", uid(2)),
    ]


@under_every_ruleset
@pytest.mark.parametrize("seed", range(25))
def test_a_cell_never_holds_three_objects_or_two_players(seed, rules):
    rng = random.Random(seed)
    world = crowded_world(rng, rules)
    for _ in range(8):
        play(world, random_plans(rng, world))
        cells = {}
        for player in world.players.values():
            for entity in player.entities():
                cells.setdefault(entity.position, set()).add(entity)
        assert cells == {cell: set(present) for cell, present in world.occupants.items()}
        for cell, present in cells.items():
            assert len(present) <= 2
            assert len({entity.owner for entity in present}) == 1
            assert world.terrain.ground(cell) not in IMPASSABLE


def shuffled(rng, mapping):
    return dict(rng.sample(list(mapping.items()), len(mapping)))


@under_every_ruleset
@pytest.mark.parametrize("seed", range(15))
def test_the_order_of_plans_and_of_their_actions_changes_nothing(seed, rules):
    rng = random.Random(seed)
    world, twin = (crowded_world(random.Random(seed), rules) for _ in range(2))
    for _ in range(5):
        plans = random_plans(rng, world)
        reordered = {
            name: body | {"unit_actions": shuffled(rng, body["unit_actions"])}
            for name, body in shuffled(rng, plans).items()
        }
        assert play(world, plans) == play(twin, reordered)
        assert checksum(world) == checksum(twin)


GAMES = """
import json, random, sys
from fogline.engine.rulesets import rules_named
from fogline.engine.model.serialization import checksum
from tests.boards import crowded_world, play, random_plans
for seed in range(3):
    rng = random.Random(seed)
    world = crowded_world(rng, rules_named(sys.argv[1]))
    for _ in range(25):
        views = play(world, random_plans(rng, world))
        print(checksum(world), json.dumps([view.as_state() for view in views.values()]))
"""


@under_every_ruleset
def test_the_hash_seed_changes_nothing(rules):
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", GAMES, rules.name],
            cwd=Path(__file__).parents[3],
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
        ).splitlines()
        for hash_seed in ("1", "2")
    )
    assert len(first) == 75
    assert first == second
