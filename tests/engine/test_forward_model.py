import pickle
from copy import deepcopy
from random import Random

import pytest

from fogline.engine import Game, Knowledge, Plan
from fogline.engine.game import world_of
from fogline.engine.geometry.grid import disc
from fogline.engine.terrain.walled_map import WalledMap
from tests.boards import crowded_scenario, piece, random_plans, scenario, under_every_ruleset


def with_other_secrets(rng, data, view):
    """The scenario, changed in what red cannot see."""
    data, (x, y) = deepcopy(data), view.core.position
    used = {tuple(o["position"]) for p in data["players"].values() for o in p["objects"]}
    # Beyond the longest sight, so that new obstacles cast no shadow on what red sees.
    far = [
        [x + dx, y + dy]
        for dx, dy in disc(view.rules.grid, 20)
        if view.rules.grid.length(dx, dy) == 20 and (x + dx, y + dy) not in used
    ]
    if isinstance(view.rules.map, WalledMap):
        far = list(filter(view.rules.map.contains, far))
    rng.shuffle(far)
    data["obstacles"] += far[:5]
    data["resources"] = [c for c in data["resources"] if tuple(c) in view.visible] + far[5:10]
    data["players"]["stranger"] = {"objects": [piece(1, "CORE", far[10])]}
    for name, player in data["players"].items():
        if name != "red":
            player["resources"] = rng.randrange(10)
            for item in player["objects"]:
                if item["type"] == "WORKER":
                    item["cargo"] = 1 - item["cargo"]
                if tuple(item["position"]) not in view.visible:
                    item["hp"] = 1
    return data


@under_every_ruleset
def test_what_a_player_cannot_see_does_not_change_its_model(rules):
    for seed in range(4):
        rng = Random(seed)
        data = crowded_scenario(rng, rules) | (
            {"map_radius": 200} if rules.has_standing_orders else {}
        )
        game = Game.from_scenario(data)
        other = Game.from_scenario(with_other_secrets(rng, data, game.view("red")))
        assert game.checksum != other.checksum
        one, two = (Game.from_view(g.view("red")) for g in (game, other))
        for _ in range(4):
            assert one == two
            plans = random_plans(rng, world_of(one))
            assert one.step(plans) == two.step(plans) == {}


@under_every_ruleset
def test_a_model_shows_its_player_the_view_that_it_was_made_from(rules):
    for seed in range(8):
        rng, knowledge = Random(seed), Knowledge()
        game = Game.from_scenario(crowded_scenario(rng, rules), ticks=6)
        while not game.is_over:
            game.step(random_plans(rng, world_of(game)))
            knowledge.update(view := game.view("red"))
            for model in (Game.from_view(view), Game.from_view(view, knowledge)):
                assert model.view("red") == view
                assert model.is_over == game.is_over
        assert pickle.loads(pickle.dumps(model)) == model


def test_remembered_ground_is_kept_and_the_rest_is_open():
    fleet = [piece(1, "WORKER", (0, 0))]
    game = Game.from_scenario(scenario({"red": fleet}, obstacles=[[-3, 0]], resources=[[-2, 0]]))

    def walk(game, direction):
        plan = Plan()
        plan.move(game.view("red").workers[0], direction)
        game.step({"red": plan})
        return game.view("red")

    knowledge = Knowledge()
    knowledge.update(first := game.view("red"))
    view = [walk(game, "RIGHT") for _ in range(2)][-1]
    remembering, forgetful = Game.from_view(view, knowledge), Game.from_view(view)
    assert knowledge.view is first
    for _ in range(2):
        real, remembered, open_ground = (walk(g, "LEFT") for g in (game, remembering, forgetful))
    assert remembered == real
    assert (real.obstacles, real.resource_cells) == ({(-3, 0)}, {(-2, 0)})
    assert open_ground.obstacles == open_ground.resource_cells == set()


@pytest.mark.parametrize(("rules", "names"), [("classic", "enemy_2"), ("modern", "blue")])
def test_enemy_units_belong_to_the_nearest_core_in_sight(rules, names):
    blue = [piece(2, "CORE", (3, 0)), piece(3, "RANGER", (2, 0))]
    game = Game.from_scenario(
        scenario({"enemy": [piece(1, "CORE", (0, 0))], "blue": blue}, rules=rules)
    )
    model = Game.from_view(game.view("enemy"))
    assert model.players == ("enemy", names)
    assert model.view(names).units == game.view("blue").units


def test_a_fight_with_units_whose_core_is_unseen_goes_as_it_really_would():
    fleets = {"red": [piece(1, "RANGER", (0, 0))], "blue": [piece(2, "RANGER", (2, 0))]}
    game = Game.from_scenario(scenario(fleets))
    model = Game.from_view(game.view("red"))
    for each in (game, model):
        plans = {name: Plan() for name in each.players}
        for name, plan in plans.items():
            plan.shoot(each.view(name).rangers[0], each.view(name).enemies[0])
        assert each.step(plans) == {}
    assert model.players == ("red", "enemy")
    assert model.view("red") == game.view("red")
    assert model.view("red").rangers[0].hp == 1


def test_other_arguments_are_refused_by_name():
    game = Game(["red"])
    with pytest.raises(TypeError, match="`view` must be a View, not a Game"):
        Game.from_view(game)
    with pytest.raises(TypeError, match="`knowledge` must be a Knowledge"):
        Game.from_view(game.view("red"), {})
