import pytest

from fogline.engine import Game
from fogline.scripts import load_bot


def play(game, **bots):
    bots = {name: load_bot(bot) for name, bot in bots.items()}
    while not game.is_over:
        assert game.step({name: bot.act(game.view(name)) for name, bot in bots.items()}) == {}
    return game


def position(red, blue, ticks):
    players = {
        name: {"objects": [{"type": kind, "position": cell} for kind, cell in objects]}
        for name, objects in (("red", red), ("blue", blue))
    }
    return Game.from_scenario({"players": players}, ticks=ticks)


def test_rangers_focus_their_fire_without_overkill():
    red = [("CORE", [-9, 9]), ("RANGER", [7, 10]), ("RANGER", [10, 7])]
    red += [("RANGER", [13, 10]), ("RANGER", [10, 13])]
    blue = [("CORE", [40, 0]), ("RANGER", [10, 10]), ("RANGER", [10, 10])]
    game = play(position(red, blue, ticks=1), red="veteran")
    assert game.view("blue").units == ()


def test_a_lone_soldier_withdraws_from_a_stronger_group():
    red = [("CORE", [-20, 5]), ("VANGUARD", [-3, 5])]
    blue = [("CORE", [40, 0]), ("VANGUARD", [0, 5]), ("VANGUARD", [0, 4]), ("VANGUARD", [0, 6])]
    game = position(red, blue, ticks=3)
    (before,) = game.view("red").units
    after = play(game, red="veteran").view("red").units
    assert [unit.position for unit in after if unit.id == before.id] == [(-6, 5)]


@pytest.mark.parametrize("bot", ["veteran", "champion", "raider"])
def test_under_contest_the_beacon_is_held_in_the_zone(bot):
    game = play(Game(["red", "blue"], "contest", 1, 150), red=bot)
    assert game.view("red").scores.beacon_ticks > 50
    assert game.rules.in_zone(game.view("red").beacon.position)


@pytest.mark.parametrize(
    "rules",
    [
        {"base": "modern", "map": {"radius": 12, "start_distance": 8}, "zone_radius": 0},
        {"base": "contest", "zone_radius": 64, "shot_range": 8, "shield": 0},
        {"base": "contest", "starting_resources": 0, "kinds": {"WORKER": {"sight": 1, "cost": 1}}},
        {"base": "frontier", "zone_radius": 3},
    ],
)
@pytest.mark.parametrize("bot", ["veteran", "master"])
def test_it_scores_under_custom_rules(rules, bot):
    game = play(Game(["red", "blue"], {"name": "custom", **rules}, 1, 80), red=bot)
    assert game.view("red").scores.beacon_ticks > 20
