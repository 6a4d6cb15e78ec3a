"""A Gymnasium environment, in which one agent plays against bots."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from fogline.engine.env.episodes import Episodes, Info, player_names
from fogline.engine.env.observations import Observation
from fogline.engine.game import Game
from fogline.engine.model.plans import Plan
from fogline.engine.views.player_view import View
from fogline.engine.whole_numbers import as_whole

AGENT = "player_0"


class Bot(Protocol):
    def act(self, view: View) -> Plan: ...


def gym_env(opponents: Sequence[Callable[[], Bot]] = (), **settings: Any) -> "SingleAgentEnv":
    """Each opponent is a function that makes a bot. Settings are as for `parallel_env`."""
    if not isinstance(opponents, Sequence) or not all(map(callable, opponents)):
        raise TypeError(
            "each episode needs fresh bots, so opponents must be a list of functions that make "
            f'one, such as [lambda: load_bot("raider")], not {opponents!r}'
        )
    return SingleAgentEnv(Episodes(player_names(1 + len(opponents)), **settings), opponents)


class SingleAgentEnv(gymnasium.Env[Observation, ArrayLike]):
    def __init__(self, episodes: Episodes, opponents: Sequence[Callable[[], Bot]]) -> None:
        self.observation_space = episodes.observation_space()
        self.action_space = episodes.action_space()
        self._episodes = episodes
        self._opponents = dict(zip(episodes.game.players[1:], opponents, strict=True))
        self._bots: dict[str, Bot] = {}

    @property
    def game(self) -> Game:
        """The episode under way, or the one that has just ended."""
        return self._episodes.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=as_whole(seed))
        self._episodes.start(seed, rotates_seats=True)
        self._bots = {name: make_bot() for name, make_bot in self._opponents.items()}
        return self._episodes.observe(AGENT)

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, Info]:
        episodes = self._episodes
        plans = {AGENT: episodes.plan(AGENT, action)}
        plans |= {name: bot.act(episodes.view(name)) for name, bot in self._bots.items()}
        reward = episodes.step(plans, [AGENT])[AGENT]
        observation, info = episodes.observe(AGENT)
        return observation, reward, self.game.is_over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask as one row, under the name that sb3-contrib's `MaskablePPO` looks for."""
        return self._episodes.mask(AGENT).flatten()
