from contextlib import closing

import numpy as np
import pytest
import supersuit
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv

from fogline.engine.env import gym_env, parallel_env
from fogline.scripts import load_bot

SETTINGS = {"ticks": 2, "max_units": 2, "radius": 3}


def assert_row_is(row, observations, mask, observation, info):
    in_row = {key: array[row] for key, array in observations.items()}
    assert data_equivalence((in_row, mask), (observation, info["action_mask"]), exact=True)


@pytest.mark.parametrize("vector_class", [SyncVectorEnv, AsyncVectorEnv])
def test_a_row_of_gymnasiums_vectors_plays_as_one_environment_does(vector_class):
    def make():
        return gym_env([lambda: load_bot("raider")], **SETTINGS)

    alone = make()
    alone.action_space.seed(1)
    with closing(vector_class([make] * 2)) as envs:
        observations, infos = envs.reset(seed=7)
        observation, info = alone.reset(seed=8)
        for _ in range(5):
            assert_row_is(1, observations, infos["action_mask"][1], observation, info)
            actions = [alone.action_space.sample(mask) for mask in infos["action_mask"]]
            observations, *_, infos = envs.step(actions)
            observation, *_, info = alone.reset() if alone.game.is_over else alone.step(actions[1])


def test_two_rows_of_supersuits_vector_play_as_one_environment_does():
    alone, players = parallel_env(**SETTINGS), supersuit.pettingzoo_env_to_vec_env_v1
    envs = supersuit.concat_vec_envs_v1(players(parallel_env(**SETTINGS)), 2)
    envs.action_space.seed(1)
    observations, infos = envs.reset(seed=7)
    seen, told = alone.reset(seed=8)
    for _ in range(5):
        for row, name in enumerate(alone.agents, 2):
            assert_row_is(row, observations, infos[row]["action_mask"], seen[name], told[name])
        actions = np.array([envs.action_space.sample(info["action_mask"]) for info in infos])
        observations, _, terminated, _, infos = envs.step(actions)
        seen, *_, told = alone.step(dict(zip(alone.agents, actions[2:], strict=True)))
        assert terminated.tolist() == [alone.game.is_over] * 4
        if alone.game.is_over:
            seen, told = alone.reset()
