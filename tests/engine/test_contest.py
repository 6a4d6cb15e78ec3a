"""The options of `contest`, over `classic` and over `modern`."""

import pickle
import tomllib
from dataclasses import replace
from random import Random

import pytest

from fogline.engine import Game, Knowledge, WalledMap
from fogline.engine.custom_rules import rules_as_mapping, rules_as_spec, rules_from
from fogline.engine.dice import Dice
from fogline.engine.game import game_on, step_validated, world_of
from fogline.engine.geometry.grid import SQUARE
from fogline.engine.rules_toml import rules_as_toml
from fogline.engine.rulesets import CLASSIC, CONTEST, MODERN, rules_named
from fogline.engine.scenarios.schema import ScenarioError, scenario_from
from fogline.engine.terrain.ground import OBSTACLE
from fogline.engine.terrain.walled_map import SEAT_TURNS, turned
from fogline.engine.world_setup import WorldSetup
from fogline.protocol.server_messages import rules_as_data, rules_from_data
from fogline.server.match.settings_request import read_settings
from tests.boards import NAMES, act, piece, plan, play, random_plans, scenario, uid

OPTIONS = {"map": WalledMap(20, 14, 2), "respawn_at_start": True, "zone_radius": 4}
OVER_CLASSIC, OVER_MODERN = (replace(base, **OPTIONS) for base in (CLASSIC, MODERN))


def walled_board(rules, players, **fields):
    """A flat map inside the wall. A player without a Core gets one in a corner."""
    for number, objects in enumerate(players.values()):
        if all(item["type"] != "CORE" for item in objects):
            objects.append(piece(100 + number, "CORE", turned((20, 20), number)))
    data = scenario_from(scenario(players, **fields))
    return WorldSetup(rules, "seed", scenario=data).new_world()


def test_two_players_face_each_other_and_a_fifth_is_refused():
    game = Game(NAMES[:3], "contest")
    far = game.rules.map.start_distance
    cores = [game.view(name).core.position for name in game.players]
    assert cores == [(-far, 0), (far, 0), (0, -far)]
    step_validated(game, {}, joins=["late"])
    assert game.view("late").core.position == (0, far)
    with pytest.raises(ValueError, match="seat at most 4 players, not 5"):
        step_validated(game, {}, joins=["fifth"])
    with pytest.raises(ValueError, match="seat at most 4 players, not 6"):
        Game(list("abcdef"), "contest")


def test_a_scenario_must_fit_inside_the_wall_and_the_seats():
    with pytest.raises(ScenarioError, match=r"\[21, 0\] is outside the wall at 20"):
        walled_board(OVER_CLASSIC, {"red": []}, resources=[[21, 0]])
    with pytest.raises(ScenarioError, match=r"at most 4 players, not 5 - at `\$.players`"):
        walled_board(OVER_CLASSIC, {name: [] for name in "abcde"})


def test_the_beacon_scores_only_in_the_zone():
    carrier = {"red": [piece(1, "WORKER", (2, 1))]}
    world = walled_board(OVER_CLASSIC, carrier, beacon={"carrier_id": uid(1)})
    steps = (plan({1: act("MOVE", direction=way)}) for way in ("DOWN", "DOWN", "LEFT"))
    assert [play(world, {"red": step})["red"].scores.beacon_ticks for step in steps] == [1, 1, 2]


@pytest.mark.parametrize("bonus", [0, 3])
def test_the_beacon_adds_its_bonus_to_a_harvest(bonus):
    rules, red = replace(OVER_CLASSIC, beacon_bonus=bonus), [piece(1, "WORKER", (3, 3))]
    world = walled_board(rules, {"red": red}, resources=[[3, 3]], beacon={"carrier_id": uid(1)})
    assert play(world, {"red": plan({1: act("HARVEST")})})["red"].units[0].cargo == 1 + bonus


def doomed_blue(rules, *others):
    """Red's Vanguard is about to destroy the Core of blue, whose start is [14, 0]."""
    red = [piece(1, "VANGUARD", (5, 4)), *others]
    return walled_board(rules, {"red": red, "blue": [piece(9, "CORE", (5, 5), hp=1, shield=0)]})


SWEEP_DOWN = plan({1: act("SWEEP", direction="DOWN")})


@pytest.mark.parametrize(
    ("camped", "site"), [([], (14, 0)), ([(14, 0)], (15, 0)), ([(14, 0), (15, 0)], (14, 1))]
)
def test_a_core_respawns_at_its_own_start_or_the_nearest_free_cell(camped, site):
    campers = (piece(2 + number, "WORKER", cell) for number, cell in enumerate(camped))
    world = doomed_blue(OVER_MODERN, *campers)
    assert play(world, {"red": SWEEP_DOWN})["blue"].core.position == site


def test_without_that_option_it_respawns_somewhere_in_its_quarter():
    world = doomed_blue(replace(OVER_MODERN, respawn_at_start=False))
    x, y = play(world, {"red": SWEEP_DOWN})["blue"].core.position
    assert (x, y) != (14, 0)
    assert abs(y) <= x <= 20


def test_attackers_who_tie_share_the_loot():
    players = {
        "red": [piece(1, "VANGUARD", (5, 4))],
        "blue": [piece(2, "VANGUARD", (5, 6))],
        "green": [piece(9, "CORE", (5, 5), hp=2, shield=0)],
    }
    up = plan({2: act("SWEEP", direction="UP")})
    views = play(walled_board(OVER_MODERN, players), {"red": SWEEP_DOWN, "blue": up})
    assert (views["red"].resources, views["blue"].resources) == (7, 7)


def test_a_used_up_point_comes_back_where_it_was():
    world = walled_board(OVER_MODERN, {"red": [piece(1, "WORKER", (3, 3))]}, resources=[[3, 3]])
    plans = {"red": plan({1: act("HARVEST")})}, {}, {}, {}
    assert [play(world, p)["red"].resource_cells for p in plans] == [set(), set(), set(), {(3, 3)}]


def test_a_forward_model_knows_the_wall_and_each_seats_start():
    game = game_on(doomed_blue(OVER_MODERN, piece(2, "CORE", (0, 13))))
    model = pickle.loads(pickle.dumps(Game.from_view(game.view("red"))))
    assert world_of(model).terrain.ground((-21, 7)) == OBSTACLE
    model.step({"red": plan({1: act("SWEEP", direction="DOWN")}, act("SELF_DESTRUCT"))})
    assert [model.view(name).core.position for name in ("red", "blue")] == [(0, 14), (14, 0)]


def test_knowledge_has_the_wall_before_it_is_seen():
    view, knowledge = Game(NAMES[:2], "contest").view("blue"), Knowledge()
    knowledge.update(view)
    edge = view.rules.map.radius
    assert knowledge.start == view.core.position
    assert [knowledge.is_explored((x, 0)) for x in (-edge, -edge - 1)] == [False, True]


def turned_action(action, turns):
    """Shots keep to cells, since another seat's targets have other ids."""
    action = dict(action)
    if "direction" in action:
        step = turned(SQUARE.directions[action["direction"]], turns)
        action["direction"] = SQUARE.direction((0, 0), step)
    if action["type"] == "SHOOT":
        return act("SHOOT", expected_cell=list(turned(action["expected_cell"], turns)))
    return action


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("base", [CLASSIC, MODERN], ids=["classic", "modern"])
def test_seats_that_play_alike_fare_alike(base, seats, monkeypatch):
    # Ids settle ties among one player's own Units, so here each player's sort in the same order.
    monkeypatch.setattr(Dice, "roll_id", lambda _, __, name, n: uid(1 + 4 * n + NAMES.index(name)))
    crowded = OPTIONS | {"map": WalledMap(8, 5, 8), "respawn_ticks": 2}
    rules = replace(base, **crowded, optional_fields=frozenset({"target_id"}))
    world, rng = WorldSetup(rules, "7", starting_units=60).new_world(NAMES[:seats]), Random(7)
    seated = list(zip(world.players.values(), SEAT_TURNS, strict=False))
    for _ in range(80):
        first = random_plans(rng, world).get("red")
        actions = [first["unit_actions"].get(key) for key in seated[0][0].units] if first else []
        plans = {
            player.name: {
                "core_action": turned_action(first["core_action"], turns),
                "unit_actions": {
                    key: turned_action(action, turns)
                    for key, action in zip(player.units, actions, strict=True)
                    if action
                },
            }
            for player, turns in seated
            if first
        }
        play(world, plans)
        states = [
            (p.resources, p.damage, [(turned(e.position, -t), e.hp, e.cargo) for e in p.entities()])
            for p, t in seated
        ]
        assert states == [states[0]] * seats
    assert seated[0][0].damage


def test_a_beacon_that_is_carried_too_far_returns_to_the_centre_and_costs_its_carrier():
    red = [piece(1, "WORKER", (5, 0)), piece(2, "CORE", (9, 9), shield=10)]
    world = walled_board(CONTEST, {"red": red}, beacon={"carrier_id": uid(1)})
    step = {"red": plan({1: act("MOVE", direction="RIGHT")})}
    assert play(world, step)["red"].beacon.carrier_id == uid(1)
    view = play(world, step)["red"]
    assert (view.beacon.position, world.beacon_carrier, view.core.shield) == ((0, 0), None, 5)
    last = view.events[-1]
    assert (last.event_type, last.actor_id, last.position) == ("BEACON_RETURNED", uid(1), (7, 0))
    assert (view.scores.beacon_ticks, view.units) == (0, ())


@pytest.mark.parametrize(("start", "end"), [((3, 3), (3, 3)), ((3, 4), (0, 0))])
def test_a_beacon_that_lies_too_far_away_returns_too(start, end):
    world = walled_board(CONTEST, {"red": []}, beacon={"position": list(start)})
    assert play(world)["red"].beacon.position == end


@pytest.mark.parametrize(("distance", "cargo"), [(1, 1), (3, 1), (4, 2), (7, 2), (8, 3)])
def test_a_harvest_grows_with_the_distance_from_the_core(distance, cargo):
    red = [piece(1, "WORKER", (distance, 9)), piece(2, "CORE", (0, 9))]
    world = walled_board(CONTEST, {"red": red}, resources=[[distance, 9]])
    assert play(world, {"red": plan({1: act("HARVEST")})})["red"].units[0].cargo == cargo


@pytest.mark.parametrize(("unit_type", "stock"), [("VANGUARD", 5), ("WORKER", 0)])
def test_a_player_without_a_worker_is_paid_until_it_can_buy_one(unit_type, stock):
    world = walled_board(CONTEST, {"red": [piece(1, unit_type, (3, 3))]})
    world.players["red"].resources = 0
    stocks = [play(world)["red"].resources for _ in range(30)]
    assert (stocks[2], stocks[3], stocks[19], stocks[-1]) == (0, stock // 5, stock, stock)


def test_zero_turns_an_option_off_and_leaves_it_out_of_stored_rules():
    off = {"beacon_return_distance": 0, "harvest_bonus_distance": 0, "basic_income_ticks": 0}
    assert rules_from({"name": "contest", "base": "contest", **off}) == rules_named("contest", 1)
    assert not off.keys() & rules_as_mapping(rules_from({"base": "contest", **off})).keys()


def test_the_beacon_cannot_return_without_a_zone():
    with pytest.raises(ValueError, match="needs a zone"):
        rules_from({"beacon_return_distance": 3})


@pytest.mark.parametrize("revision", [1, 2])
def test_each_revision_survives_a_file_a_request_and_a_welcome(revision):
    rules = rules_named("contest", revision)
    assert rules_from(tomllib.loads(rules_as_toml(rules))) == rules
    assert read_settings({"rules": rules_as_spec(rules)}).ruleset() == rules
    assert rules_from_data(rules_as_data(rules)) == rules
