import pickle
import random

import pytest

from fogline.engine import Game
from fogline.engine.custom_rules import rules_as_mapping, rules_from
from fogline.engine.game import world_of
from fogline.engine.geometry.grid import disc
from fogline.engine.model.rule_keys import KEYS
from fogline.engine.rulesets import CLASSIC, CONTEST, RULESETS
from fogline.server import Replay, save_replay
from tests.boards import piece, plan, random_plans, scenario, shoot

LONG_SHOTS = {"name": "long_shots", "shot_range": 4, "kinds": {"WORKER": {"cost": 3}}}


def test_a_mapping_changes_only_what_it_names():
    rules = Game(["red"], rules=LONG_SHOTS).view("red").rules
    assert (rules.name, rules.base, rules.shot_range) == ("long_shots", "classic", 4)
    assert [rules.price(kind, 1) for kind in ("WORKER", "VANGUARD")] == [3, 10]
    assert CLASSIC.kinds["WORKER"].cost == 5


@pytest.mark.parametrize(("rules", "hp"), [("classic", 5), (LONG_SHOTS | {"shield": 0}, 4)])
def test_a_scenario_plays_under_its_own_mapping(rules, hp):
    red = [piece(1, "CORE", (0, 5)), piece(2, "RANGER", (0, 0))]
    blue = [piece(3, "CORE", (4, 0), shield=0)]
    game = Game.from_scenario(scenario({"red": red, "blue": blue}, rules=rules))
    assert game.step({"red": plan({2: shoot(3, (4, 0))})}) == {}
    assert game.view("blue").core.hp == hp


@pytest.mark.parametrize("corner", [(0, 0), (31, 31), (-1, 24)])
def test_the_longest_sight_reaches_across_chunks(corner):
    (x, y), rules = corner, {"kinds": {"CORE": {"sight": 8}}}
    blue = [piece(2, "CORE", (x, y + 8)), piece(3, "WORKER", (x - 9, y))]
    players = {"red": [piece(1, "CORE", corner)], "blue": blue}
    view = Game.from_scenario(scenario(players, rules=rules, resources=[[x - 8, y]])).view("red")
    assert view.visible == {(x + dx, y + dy) for dx, dy in disc(CLASSIC.grid, 8)}
    assert [enemy.position for enemy in view.enemies] == [(x, y + 8)]
    assert set(view.resource_cells) == {(x - 8, y)}


def test_rules_over_contest_are_stored_over_its_base():
    stored = rules_as_mapping(rules_from({"base": "contest", "shield": 1}))
    assert stored == rules_as_mapping(CONTEST) | {"name": "custom", "shield": 1}
    assert stored["base"] == "classic"


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"shot_range": 0}, "`shot_range` must be a whole number from 1 to 16, not 0"),
        ({"shot_range": True}, "`shot_range` must be a whole number .* not True"),
        ({"shot_range": 4.5}, "`shot_range` must be a whole number .* not 4.5"),
        ({"objects_block_shots": 1}, "`objects_block_shots` must be true or false, not 1"),
        ({"shot_rnage": 4}, "no key 'shot_rnage'; did you mean `shot_range`"),
        ({"kinds": {"worker": {}}}, "no key 'kinds.worker'; did you mean `WORKER`"),
        ({"kinds": {"TANK": {}}}, "no key 'kinds.TANK'; choose from .*RANGER"),
        ({"kinds": {"CORE": {"cost": 1}}}, "no key 'kinds.CORE.cost'; choose from hp, sight"),
        ({"kinds": {"WORKER": {"shield": 4}}}, "put `shield` at the top"),
        ({"radius": 30}, "did you mean `map.radius`"),
        ({"kinds": [1]}, "`kinds` must be a table"),
        ({"map": {}}, "`map` is empty"),
        ({"refill_ticks": 2}, "`refill_ticks` applies only over modern, not classic"),
        ({"base": "frontier", "map": {"radius": 30}}, "not frontier.*`map_radius`"),
        ({"map": {"radius": 10}}, "`map.start_distance` must be at most 8"),
        ({"respawn_at_start": True}, "needs a walled map"),
        ({"base": "chess"}, "`base` must be one of classic"),
        ({"name": "a\x1b[2J"}, "`name` must be printable"),
        ({"name": "classic", "shield": 1}, "'classic' belongs to a shipped ruleset"),
        ({"name": "Modern"}, "'Modern' belongs to a shipped ruleset"),
        ("mine.toml", "give its contents as a mapping"),
        (7, "a ruleset's name or a mapping"),
    ],
)
def test_a_mistake_names_the_key_and_the_cause(rules, cause):
    with pytest.raises(ValueError, match=cause):
        Game(["red"], rules=rules)


def extreme_rules(rng, base):
    values = {"base": base}
    is_walled = base != "frontier" and rng.random() < 0.5
    for (*tables, name), key in KEYS.items():
        needs_wall = tables == ["map"] or name == "respawn_at_start"
        if base in key.bases and (is_walled or not needs_wall):
            table = values
            for part in tables:
                table = table.setdefault(part, {})
            choices = key.choices or (False, True)
            table[name] = rng.choice([choices[0], choices[-1]])
    if walled := values.get("map"):
        walled["start_distance"] = min(walled["start_distance"], walled["radius"] - 2)
    return values


@pytest.mark.parametrize("base", sorted({rules.base for rules in RULESETS.values()}))
@pytest.mark.parametrize("seed", range(5))
def test_extreme_rules_play_and_verify(base, seed, tmp_path):
    rng = random.Random(f"{base} {seed}")
    game = Game(list("abcd"), extreme_rules(rng, base), seed, 15, starting_units=rng.choice([1, 9]))
    while not game.is_over:
        assert game.step(random_plans(rng, world_of(game))) == {}
        assert all(game.view(name).rules == game.rules for name in game.players)
    assert pickle.loads(pickle.dumps(game)) == game
    save_replay(game, tmp_path / "game.fogline")
    *_, last = replay = Replay(tmp_path / "game.fogline")
    assert (last.tick, replay.result.checksum) == (game.tick, game.checksum)
