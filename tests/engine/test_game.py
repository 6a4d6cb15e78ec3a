import re
from copy import deepcopy
from types import MappingProxyType

import pytest

from fogline.engine import Action, Game, Plan, PlanRejected
from tests.boards import uid

DUEL = {
    "players": {
        "red": {
            "objects": [
                {"type": "CORE", "position": (0, 0)},
                {"type": "RANGER", "position": (2, 0)},
            ]
        },
        "blue": {"objects": [{"type": "CORE", "position": (4, 0), "id": uid(2)}]},
    }
}
RANGER, BLUE_CORE = uid(3), uid(2)
SHOT = {"type": "SHOOT", "target_id": BLUE_CORE, "expected_cell": (4, 0)}


def test_a_game_plays_its_ticks_and_has_views_after_the_last():
    game = Game(["red", "синий"], seed=7, ticks=2, starting_units=3)
    assert (game.players, game.tick, game.rules.name) == (("red", "синий"), 1, "classic")
    while not game.is_over:
        assert game.step({}) == {}
    view = game.view("синий")
    assert (game.tick, view.tick, view.last_tick, len(view.units)) == (3, 3, 2, 3)
    with pytest.raises(ValueError, match="the game is over: its last tick was 2"):
        game.step({})


def test_a_game_of_0_ticks_has_no_end():
    game = Game(["red"], ticks=0)
    game.step({})
    assert (game.is_over, game.view("red").last_tick) == (False, None)


@pytest.mark.parametrize(
    "plan",
    [
        Plan({RANGER: Action(**SHOT)}),
        {"unit_actions": {RANGER: SHOT}},
        {"unit_actions": {RANGER: SHOT | {"expected_cell": [4, 0]}}},
        MappingProxyType({"unit_actions": {RANGER: Action(**SHOT)}}),
    ],
)
def test_a_plan_may_be_a_plan_or_a_mapping(plan):
    game = Game.from_scenario(DUEL)
    before = game.view("red")
    assert game.step({"red": plan}) == {}
    assert [(row.name, row.damage) for row in game.standings] == [("red", 1), ("blue", 0)]
    assert (before.scores.damage, game.view("red").scores.damage) == (0, 1)


@pytest.mark.parametrize(
    ("plan", "error"),
    [
        (None, "MALFORMED"),
        ({"units": {}}, "MALFORMED"),
        (Plan({BLUE_CORE: Action("MOVE", object())}), "MALFORMED"),
        (Plan({RANGER: Action("MOVE", "UP")}), "INVALID_COMMAND"),
    ],
)
def test_a_refused_plan_costs_only_its_player_the_tick(plan, error):
    game, without = Game.from_scenario(DUEL), Game.from_scenario(DUEL)
    shot = {"red": {"unit_actions": {RANGER: SHOT}}}
    [(name, rejection)] = game.step({"blue": plan} | shot).items()
    without.step(shot)
    assert (name, type(rejection), rejection.error) == ("blue", PlanRejected, error)
    assert game.checksum == without.checksum


def test_misuse_is_named_and_plays_no_tick():
    game = Game.from_scenario(DUEL)
    unknown = "no player 'green'; choose from red, blue"
    with pytest.raises(ValueError, match=unknown):
        game.view("green")
    with pytest.raises(ValueError, match=unknown):
        game.step({"red": Plan(), "green": Plan()})
    with pytest.raises(TypeError, match="plans by player name, not a Plan"):
        game.step(Plan())
    assert game.tick == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"players": "red"}, "a list of names"),
        ({"players": 2}, "a list of names"),
        ({"players": {"red", "blue"}}, "a list of names"),
        ({"players": []}, "at least one player"),
        ({"players": ["red", "red"]}, "two players are named 'red'"),
        ({"players": ["a\nb"]}, "printable text"),
        ({"players": [1]}, "printable text"),
        ({"rules": "chess"}, "unknown rules 'chess'"),
        ({"seed": None}, "`seed` must be"),
        ({"seed": "\ud800"}, "`seed` must be"),
        ({"seed": True}, "`seed` must be"),
        ({"ticks": 2.5}, "`ticks` must be"),
        ({"ticks": -1}, "`ticks` must be"),
        ({"starting_units": 201}, "`starting_units` must be a whole number from 1 to 200"),
        ({"map_radius": 30}, "needs a bounded map"),
        ({"rules": "frontier", "map_radius": 3}, "`map_radius` must be"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Game(**{"players": ["red"]} | arguments)


def test_a_scenario_gets_the_lowest_free_ids_and_is_left_unchanged():
    scenario = deepcopy(DUEL) | {"tick": 5}
    view = Game.from_scenario(scenario, ticks=3).view("red")
    assert [piece.id for piece in view.objects] == [uid(1), uid(3), uid(2)]
    assert (view.tick, view.last_tick) == (5, 7)
    assert scenario == DUEL | {"tick": 5}


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        ("duel.json", "Expected `object`, got `str`"),
        ({"players": {"red": {"objects": [7]}}}, r"player 'red': .*objects\[0\]"),
        ({"players": {"red": {"objects": []}}}, "no Core"),
    ],
)
def test_a_bad_scenario_is_refused_with_its_cause(scenario, cause):
    with pytest.raises(ValueError, match=cause):
        Game.from_scenario(scenario)


@pytest.mark.parametrize("rules", ["Modern", {"base": "MODERN", "name": "Modern", "shield": 5.0}])
def test_a_rulesets_name_takes_any_case_and_a_whole_number_a_decimal_point(rules):
    typed = Game(["red"], rules, seed=7.0, ticks=3.0, starting_units=2.0)
    assert typed == Game(["red"], "modern", seed=7, ticks=3, starting_units=2)


def test_starting_units_that_do_not_fit_are_refused():
    rules = {"base": "contest", "map": {"radius": 8, "start_distance": 5}}
    with pytest.raises(ValueError, match=r"`starting_units` is 200, but .* only \d+") as caught:
        Game(["red", "blue"], rules, starting_units=200)
    room = int(re.search(r"only (\d+)", str(caught.value))[1])
    assert len(Game(["red", "blue"], rules, starting_units=room).view("blue").units) == room


def test_players_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match=r"`map_radius` 20 has room for \d of 8 players"):
        Game(list("abcdefgh"), "frontier", map_radius=20)
