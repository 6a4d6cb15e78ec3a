import copy
import gc
import pickle
from dataclasses import replace
from random import Random

import pytest

from fogline.engine import Game, Plan
from fogline.engine.game import world_of
from fogline.engine.model.world import Entity, Player, World
from fogline.engine.terrain.consumable_resources import ConsumableResources
from fogline.engine.terrain.terrain import Terrain
from tests.boards import crowded_scenario, random_plans, under_every_ruleset


def pickled(value):
    return pickle.loads(pickle.dumps(value))


def play_randomly(rng, game, ticks):
    for _ in range(ticks):
        assert game.step(random_plans(rng, world_of(game))) == {}
    return game


def views(game):
    return [game.view(name) for name in game.players]


def games(rules):
    """A generated map, crowds in which Cores fall, and a forward model."""
    yield Game(["red", "синий"], rules.name, seed=7, starting_units=6)
    for seed in range(3):
        crowd = Game.from_scenario(crowded_scenario(Random(seed), rules))
        yield Game.from_view(crowd.view("red")) if seed == 0 else crowd


@under_every_ruleset
@pytest.mark.parametrize("duplicate", [Game.clone, pickled])
def test_a_copy_plays_on_alike_and_never_touches_its_original(rules, duplicate):
    for game in games(rules):
        play_randomly(Random(1), game, 6)
        before = game.checksum, views(game)
        twin, stray = duplicate(game), duplicate(game)
        assert twin == game
        assert views(play_randomly(Random(2), stray, 5)) != views(game)
        assert stray != game
        assert (game.checksum, views(game)) == (twin.checksum, views(twin)) == before
        for seed in range(5):
            play_randomly(Random(seed), game, 1)
            play_randomly(Random(seed), twin, 1)
            assert (game.checksum, views(game)) == (twin.checksum, views(twin))


def changeable_parts(world):
    """The ids of the objects and containers that a tick may change."""
    kinds = World, Player, Entity, Terrain, ConsumableResources, dict, list, set, bytearray
    found, pending = {}, [world]
    while pending:
        part = pending.pop()
        if isinstance(part, (*kinds, tuple)) and id(part) not in found:
            found[id(part)] = part
            pending += gc.get_referents(part)
    return {key for key, part in found.items() if isinstance(part, kinds)}


@under_every_ruleset
def test_a_clone_shares_nothing_that_play_changes(rules):
    for game in games(rules):
        views(play_randomly(Random(1), game, 6))
        world, clone = world_of(game), game.clone()
        replaced_whole = [p.explored for p in world.players.values()]
        replaced_whole += world.consumables._points.values()
        shared = changeable_parts(world) & changeable_parts(world_of(clone))
        assert shared == set(map(id, replaced_whole))


def test_games_that_would_play_on_differently_are_not_equal():
    data = crowded_scenario(Random(1))
    game, walled = Game.from_scenario(data), Game.from_scenario(data | {"obstacles": [[999, 9]]})
    assert game.checksum == walled.checksum
    assert game != walled
    assert game != Game.from_scenario(data, ticks=5)
    assert game == Game.from_scenario(data)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickled])
def test_a_long_game_is_copied_whole(duplicate):
    game = Game(["red"], ticks=1200)
    for _ in range(1199):
        game.step({})
    twin = duplicate(game)
    assert twin == game
    twin.step({})
    assert twin.is_over
    assert not game.is_over


@under_every_ruleset
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickled])
def test_views_and_plans_copy_and_compare(rules, duplicate):
    game = play_randomly(Random(1), Game(["red"], rules.name, starting_units=4), 2)
    view, plan = game.view("red"), Plan()
    assert view.visible == duplicate(view).visible
    assert view == duplicate(view)
    plan.move(view.units[0], "UP")
    twin = duplicate(plan)
    assert twin == plan
    twin.move(view.units[1], "UP")
    assert twin != plan


@under_every_ruleset
def test_rules_pickle_and_compare_by_their_numbers(rules):
    variant = replace(rules, shot_range=2)
    assert {pickled(rules), pickled(variant)} == {rules, variant}
    assert pickled(variant) != rules
