import pickle

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

from fogline.engine import Game
from fogline.engine.env import decode_action, encode_view, parallel_env
from fogline.server import Replay, save_replay
from tests.boards import under_every_ruleset


@under_every_ruleset
@pytest.mark.filterwarnings("error")
def test_pettingzoos_own_tests_pass(rules):
    def make():
        return parallel_env(players=2, rules=rules.name, ticks=8, max_units=3)

    parallel_api_test(make())
    parallel_seed_test(make)


def test_an_episode_is_the_game_of_its_seed_and_settings():
    env = parallel_env(["red", "синий"], rules="modern", ticks=5, starting_units=3)
    game = Game(["red", "синий"], rules="modern", seed=7, ticks=5, starting_units=3)
    _, infos = env.reset(seed=7)
    env.action_space("red").seed(1)
    while env.agents:
        action = env.action_space("red").sample(infos["red"]["action_mask"])
        _, _, terminated, _, infos = env.step({"red": action})
        game.step({"red": decode_action(game.view("red"), action)})
    assert env.game.checksum == game.checksum
    assert terminated == {"red": True, "синий": True}
    assert {name: info["rank"] for name, info in infos.items()} == {"red": 1, "синий": 1}


def test_one_seed_gives_a_series_of_different_games():
    def checksums():
        env = parallel_env()
        return [env.reset(seed) and env.game.checksum for seed in (3, None, None)]

    assert checksums() == checksums()
    assert len(set(checksums())) == 3


def test_the_reward_can_be_replaced():
    env = parallel_env(reward=lambda before, after, game: 100 * before.tick + after.tick)
    env.reset(seed=1)
    assert env.step({})[1] == {"player_0": 102, "player_1": 102}


def test_misuse_is_named_and_plays_no_tick():
    env = parallel_env(ticks=1, max_units=1)
    with pytest.raises(ResetNeeded):
        env.step({})
    env.reset(seed=1)
    with pytest.raises(ValueError, match="no agent 'red'"):
        env.step({"red": [0, 0]})
    with pytest.raises(ValueError, match="must be 2 integers"):
        env.step({"player_0": [0, 0, 0]})
    env.step({})
    with pytest.raises(ResetNeeded):
        env.step({})


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rules": "chess"}, "chess"),
        ({"players": 0}, "player"),
        ({"max_units": -1}, "max_units"),
        ({"radius": 1.5}, "radius"),
        ({"seed": 1}, "reset"),
        ({"reward": 1}, "reward"),
        ({"render_mode": "human"}, "save_replay"),
        ({"tiks": 1}, "tiks"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        parallel_env(**settings)


def test_an_episode_saves_as_a_replay_that_gives_the_same_observations(tmp_path):
    env = parallel_env(rules="frontier", ticks=4, max_units=2)
    observations, infos = env.reset(seed=1)
    space, seen = env.action_space("player_0"), []
    space.seed(1)
    while env.agents:
        seen.append(observations["player_0"])
        action = space.sample(infos["player_0"]["action_mask"])
        observations, _, _, _, infos = env.step({"player_0": action})
    save_replay(env.game, tmp_path / "episode.fogline")
    replay = Replay(tmp_path / "episode.fogline")
    replayed = [encode_view(moment.view("player_0"), max_units=2) for moment in replay]
    assert data_equivalence(tuple(replayed[:4]), tuple(seen), exact=True)


def test_copies_of_an_unseeded_environment_play_different_maps():
    env = parallel_env(np.int64(2), render_mode=None)
    copies = [pickle.loads(pickle.dumps(env)) for _ in range(3)]
    assert len({copy.reset() and copy.game.checksum for copy in copies}) == 3


def test_a_series_passes_over_maps_without_room_for_the_units():
    rules = {"base": "contest", "map": {"radius": 8, "start_distance": 5}}
    env = parallel_env(rules=rules, starting_units=62)
    for seed in [0, *[None] * 8]:
        env.reset(seed)
        assert len(env.game.view("player_0").units) == 62
