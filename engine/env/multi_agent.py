"""A PettingZoo environment, in which every player is an agent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from fogline.engine.env.episodes import Episodes, Info, player_names
from fogline.engine.env.observations import Observation
from fogline.engine.game import Game


def parallel_env(players: int | Sequence[str] = 2, **settings: Any) -> "MultiAgentEnv":
    """`players` is a number or names. Settings: `reward`, `max_units`, `radius` and `Game`'s."""
    names = player_names(int(players)) if isinstance(players, int | np.integer) else players
    return MultiAgentEnv(Episodes(names, **settings))


class MultiAgentEnv(ParallelEnv[str, Observation, ArrayLike]):
    def __init__(self, episodes: Episodes) -> None:
        self.metadata = {"name": "fogline_v0", "render_modes": []}
        self.render_mode = None
        self.possible_agents = list(episodes.game.players)
        self.agents = []
        # A space holds the state of its sampling, so agents do not share one.
        self.observation_spaces = {n: episodes.observation_space() for n in self.possible_agents}
        self.action_spaces = {name: episodes.action_space() for name in self.possible_agents}
        self._episodes = episodes

    @property
    def game(self) -> Game:
        """The episode under way, or the one that has just ended."""
        return self._episodes.game

    def observation_space(self, agent: str) -> Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[ArrayLike]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, Info]]:
        self._episodes.start(seed)
        self.agents = list(self.possible_agents)
        return self._observe()

    def step(
        self, actions: dict[str, ArrayLike]
    ) -> tuple[
        dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]
    ]:
        plans = {name: self._episodes.plan(name, action) for name, action in actions.items()}
        rewards = self._episodes.step(plans, self.agents)
        terminated = dict.fromkeys(self.agents, self.game.is_over)
        truncated = dict.fromkeys(self.agents, False)
        if self.game.is_over:
            self.agents = []
        observations, infos = self._observe()
        return observations, rewards, terminated, truncated, infos

    def _observe(self) -> tuple[dict[str, Observation], dict[str, Info]]:
        observations, infos = {}, {}
        for name in self.possible_agents:
            observations[name], infos[name] = self._episodes.observe(name)
        return observations, infos
