import random
from collections import Counter

import numpy as np
import pytest

from fogline.engine import Action, Game
from fogline.engine.env import action_mask, action_table, decode_action
from fogline.engine.rulesets import CLASSIC, FRONTIER, MODERN
from tests.boards import crowded_scenario, hex_scenario, piece, scenario, uid, under_every_ruleset


def allowed(view, slot, **options):
    mask = action_mask(view, **options)[slot]
    return {action for action, ok in zip(action_table(view.rules), mask, strict=True) if ok}


def decoded(view, action):
    """What the first Unit does for an entry of the table."""
    plan = decode_action(view, [0, action_table(view.rules).index(action)])
    return plan.action_of(view.units[0])


def red_view(data):
    return Game.from_scenario(data).view("red")


@under_every_ruleset
def test_every_action_that_a_mask_allows_is_played_and_none_is_rejected(rules):
    rng, played, table = random.Random(1), Counter(), action_table(rules)

    def rarely_played(row):
        return min(np.flatnonzero(row), key=lambda n: played[table[n].type] * rng.random())

    for _ in range(8):
        game = Game.from_scenario(crowded_scenario(rng, rules))
        for _ in range(2):
            plans = {}
            for name in game.players:
                view = game.view(name)
                mask = action_mask(view, max_units=len(view.units) + 1)
                numbers = [rarely_played(row) for row in mask]
                plan = plans[name] = decode_action(view, numbers)
                actions = [plan.action_of(own) for own in view.objects if own.controlled]
                assert None not in actions
                played.update(action.type for action in actions)
            assert game.step(plans) == {}
    assert set(played) == {*rules.unit_actions, *rules.core_actions}


@under_every_ruleset
def test_actions_that_ignore_the_mask_are_not_rejected_either(rules):
    game = Game.from_scenario(crowded_scenario(random.Random(2), rules))
    for number in range(len(action_table(rules))):
        plans = {name: decode_action(game.view(name), [number] * 30) for name in game.players}
        assert game.step(plans) == {}


def test_the_numbers_that_trained_policies_rely_on_stay():
    assert [len(action_table(rules)) for rules in (CLASSIC, MODERN, FRONTIER)] == [34, 48, 83]
    types = [action.type for action in action_table(CLASSIC)]
    assert list(dict.fromkeys(types)) == ["WAIT", *sorted(set(types) - {"WAIT"})]
    assert action_table(CLASSIC)[5] == Action("MOVE", "UP")


def test_a_worker_may_do_only_what_could_work():
    data = scenario(
        {"red": [piece(1, "WORKER", (0, 0))]}, obstacles=[[1, 0], [0, 1]], resources=[[0, 0]]
    )
    assert allowed(red_view(data), 1) == {
        *map(Action, ["WAIT", "HARVEST", "PICKUP_BEACON"]),
        Action("MOVE", "UP"),
        Action("MOVE", "LEFT"),
    }
    assert allowed(red_view(data), 2) == {Action("WAIT")}


def test_a_core_spawns_only_what_it_can_pay_for_and_has_a_slot_for():
    data = scenario({"red": [piece(1, "WORKER", (0, 0))]})
    data["players"]["red"]["resources"] = 10
    view = red_view(data)
    assert {a.unit_type for a in allowed(view, 0)} == {None, "WORKER", "VANGUARD"}
    assert {a.unit_type for a in allowed(view, 0, max_units=1)} == {None}


@pytest.mark.parametrize(("rules", "target"), [("classic", uid(2)), ("modern", None)])
def test_a_shot_can_lead_its_target(rules, target):
    fleets = {"red": [piece(1, "RANGER", (5, 5))], "blue": [piece(2, "WORKER", (7, 6))]}
    view = red_view(scenario(fleets, rules=rules))
    shot = Action("SHOOT", expected_cell=(2, 0))
    assert shot in allowed(view, 1)
    assert Action("SHOOT", expected_cell=(-2, 0)) not in allowed(view, 1)
    assert decoded(view, shot) == Action("SHOOT", target_id=target, expected_cell=(7, 5))


def test_a_standing_order_is_relative_and_stays_on_the_map():
    view = red_view(hex_scenario({"red": [piece(1, "WORKER", (20, 0))]}))
    assert decoded(view, Action("MOVE_TO", target=(-3, 0))).target == (17, 0)
    assert Action("MOVE_TO", target=(1, 0)) not in allowed(view, 1)


@pytest.mark.parametrize("action", [3, [], [[0, 0]], [0.5, 0], [0, -1], [0, 34], None, "UP"])
def test_what_is_no_action_is_refused(action):
    with pytest.raises(ValueError, match=r"row of integers|numbers 0 to 33"):
        decode_action(Game(["red"]).view("red"), action)
