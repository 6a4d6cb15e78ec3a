import random
from copy import deepcopy

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from fogline.engine import Game, Plan
from fogline.engine.env import action_mask, encode_view, gym_env
from tests.boards import (
    crowded_scenario,
    ground,
    hex_scenario,
    piece,
    scenario,
    under_every_ruleset,
)


def arrays(data):
    view = Game.from_scenario(data).view("red")
    return encode_view(view) | {"mask": action_mask(view)}


def marked(channel):
    """The offsets from the middle of a window at which a channel is set, with their values."""
    radius = len(channel) // 2
    return {(x - radius, y - radius): channel[y, x] for y, x in np.argwhere(channel)}


@under_every_ruleset
def test_what_a_player_cannot_see_does_not_change_its_arrays(rules):
    rng = random.Random(3)
    # A Worker sees 3 cells and its window spans 5, so hidden cells are in the window too.
    fleets = {"red": [piece(1, "WORKER", (0, 0)), piece(2, "CORE", (-12, 0))]}
    fleets["blue"] = [piece(3, "CORE", (12, 0)), piece(4, "WORKER", (0, 2))]
    base = scenario(fleets, rules=rules.name, obstacles=[[1, 0]], resources=[])
    visible = Game.from_scenario(base).view("red").visible
    hidden = [[x, y] for x in range(-5, 6) for y in range(-5, 6) if (x, y) not in visible]

    def with_a_ranger_at(cell):
        data = deepcopy(base)
        data["players"]["blue"]["objects"].append(piece(5, "RANGER", cell))
        return data

    for _ in range(10):
        cell, obstacle, resource = rng.sample(hidden, 3)
        data = with_a_ranger_at(cell)
        data["obstacles"].append(obstacle)
        data["resources"].append(resource)
        data["players"]["blue"]["resources"] = rng.randrange(10)
        data["players"]["blue"]["objects"][1]["cargo"] = 1
        assert data_equivalence(arrays(data), arrays(base), exact=True)
    assert not data_equivalence(arrays(with_a_ranger_at((0, 1))), arrays(base))


@under_every_ruleset
def test_crowded_boards_stay_within_the_space(rules):
    rng, space = random.Random(4), gym_env(rules=rules.name).observation_space
    for _ in range(10):
        assert encode_view(Game.from_scenario(crowded_scenario(rng, rules)).view("red")) in space


def test_the_layout_is_as_documented():
    fleets = {
        "red": [piece(1, "WORKER", (2, 0), hp=1, cargo=1), piece(2, "CORE", (2, 6))],
        "blue": [piece(3, "VANGUARD", (2, -2))],
    }
    found = arrays(scenario(fleets, obstacles=[[3, 0]], resources=[[2, 2]]))
    assert found["player"] == pytest.approx([1, 0.5, 1 / 11, 0, 0, 0, 0, 0, 0, 0])
    state, beacon, core, resource, enemy = [0.5, 0, 0.5, 0, 0], -0.5, 0.75, 0.5, -0.5
    offsets = [beacon, 0, 0, core, 0, resource, 0, enemy]
    assert found["objects"][1].tolist() == [*state, *offsets, 0, 0, 0, 1]
    visible, *others = map(marked, found["windows"][1])
    assert (-3, 0) in visible
    assert (2, 0) not in visible
    assert {number: cells for number, cells in enumerate(others, 1) if cells} == {
        1: {(1, 0): 1},
        3: {(0, 2): 1},
        4: {(-2, 0): 1},
        5: {(0, -2): 0.25},
        9: {(0, 0): 0.5},
        12: {(0, -2): 0.5},
    }
    assert not found["objects"][2:].any()
    assert not found["windows"][2:].any()


def test_hex_windows_show_costs_and_the_edge_of_the_map():
    terrain = [ground((19, 0), "DESERT"), ground((20, -1), "LAKE")]
    data = hex_scenario({"red": [piece(1, "WORKER", (20, 0))]}, terrain=terrain)
    window = encode_view(Game.from_scenario(data).view("red"), radius=1)["windows"][1]
    assert set(marked(window[1])) == {(0, -1), (1, -1), (1, 0), (1, 1), (0, 1)}
    assert marked(window[2]) == {(-1, 0): 0.5}


def test_a_player_without_a_core_has_empty_slots():
    fleets = {
        "red": [piece(1, "CORE", (5, 5), hp=1, shield=0)],
        "blue": [piece(2, "VANGUARD", (5, 6))],
    }
    game, plan = Game.from_scenario(scenario(fleets)), Plan()
    plan.sweep(game.view("blue").units[0], "UP")
    game.step({"blue": plan})
    observation = encode_view(game.view("red"))
    assert not observation["objects"].any()
    assert observation["player"][3] > 0.5
    assert not action_mask(game.view("red"))[:, 1:].any()


def test_the_zone_and_the_unseen_wall_are_in_the_arrays():
    walled = {"radius": 8, "start_distance": 6, "home_resources": 0}
    rules = {"name": "small", "base": "classic", "map": walled, "zone_radius": 2}
    view = Game(["red"], rules=rules).view("red")
    arrays = encode_view(view, radius=5)
    core_window = arrays["windows"][0]
    assert core_window[1, :, :3].all()
    assert list(zip(*core_window[14].nonzero(), strict=True)) == [(4, 10), (5, 9), (5, 10), (6, 10)]
    assert list(arrays["objects"][0, 17:]) == [0.75, 0, 0]
