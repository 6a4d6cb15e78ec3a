from copy import deepcopy

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from fogline.engine import Game
from fogline.engine.env import action_table, decode_action, gym_env
from fogline.scripts import load_bot
from tests.boards import under_every_ruleset


@under_every_ruleset
@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_checks_pass(rules):
    env = gym_env([lambda: load_bot("raider")], rules=rules.name, ticks=8, max_units=3)
    check_env(env, skip_render_check=True)


def test_each_episode_has_fresh_opponents():
    env = gym_env([lambda: load_bot("champion")], ticks=20, max_units=0)
    game, bot = Game(["player_1", "player_0"], seed=7, ticks=20), load_bot("champion")
    while not game.is_over:
        plan = decode_action(game.view("player_0"), [0])
        game.step({"player_0": plan, "player_1": bot.act(game.view("player_1"))})
    for _ in range(2):
        env.reset(seed=7)
        *_, (_, _, terminated, _, info) = (env.step([0]) for _ in range(20))
        assert (terminated, info["rank"], env.game.checksum) == (True, 2, game.checksum)


def test_the_default_rewards_add_up_to_the_scores():
    env, bot = gym_env(ticks=40, starting_units=5, max_units=5), load_bot("champion")
    _, info = env.reset(seed=7)
    table, total = action_table(env.game.rules), 0
    while not env.game.is_over:
        assert np.array_equal(env.action_masks(), np.concatenate(info["action_mask"]))
        view = env.game.view("player_0")
        actions = map(bot.act(view).action_of, view.units)
        _, reward, _, _, info = env.step([0, *(table.index(a or table[0]) for a in actions)])
        total += reward
    [standing] = env.game.standings
    assert total == standing.beacon_ticks + standing.deposited > 0


def test_an_opponents_rejected_plan_gives_a_warning():
    class Broken:
        def act(self, view):
            return {"core_action": {"type": "FLY"}}

    env = gym_env([Broken], max_units=0)
    env.reset(seed=1)
    with pytest.warns(UserWarning, match="player_1 was rejected: INVALID_COMMAND"):
        env.step([0])


@pytest.mark.parametrize("opponents", ["raider", ["raider"], [load_bot("raider")], load_bot])
def test_opponents_must_be_functions_that_make_bots(opponents):
    with pytest.raises(TypeError, match="lambda: load_bot"):
        gym_env(opponents)


def test_the_seed_gives_the_agent_every_seat():
    env, starts = gym_env([lambda: load_bot("idle")] * 3, rules="contest"), []
    for seed in range(8):
        env.reset(seed=seed)
        starts.append(env.game.view("player_0").core.position)
    assert starts == [(-14, 0), (14, 0), (0, -14), (0, 14)] * 2


def test_copies_play_the_same_maps_only_after_a_seed():
    def maps_of_copies(seed):
        env = gym_env()
        env.reset(seed=seed)
        return {copy.reset() and copy.game.checksum for copy in map(deepcopy, [env] * 3)}

    assert (len(maps_of_copies(None)), len(maps_of_copies(1))) == (3, 1)


@pytest.mark.parametrize("whole", [np.int64, np.uint8])
def test_numpy_integers_are_accepted(whole):
    def first_observation(kind):
        env = gym_env(max_units=kind(2), radius=kind(9), ticks=kind(5), render_mode=None)
        return env.reset(seed=kind(3))

    assert data_equivalence(first_observation(whole), first_observation(int), exact=True)
