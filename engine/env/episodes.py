"""What both environments share: the settings, and what an agent is told of each tick."""

import warnings
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from msgspec.structs import astuple
from numpy.typing import ArrayLike, NDArray

from fogline.engine.env.actions import action_mask, action_table, decode_action, mask_of
from fogline.engine.env.observations import DEFAULT_MAX_UNITS, DEFAULT_RADIUS, Encoder, Observation
from fogline.engine.game import Game
from fogline.engine.model.plans import Plan
from fogline.engine.views.player_view import View
from fogline.engine.world_setup import NoRoom

Reward = Callable[[View, View, Game], float]
"""Takes a player's views before and after a tick, and the game after it."""
Info = dict[str, Any]


def score_reward(before: View, after: View, game: Game) -> float:
    """What the player's four scores gained in the tick, added up."""
    return float(sum(astuple(after.scores)) - sum(astuple(before.scores)))


def player_names(count: int) -> list[str]:
    return [f"player_{number}" for number in range(count)]


class Episodes:
    """Plays one `Game` after another, and translates between its views and arrays."""

    def __init__(
        self,
        players: Sequence[str],
        *,
        reward: Reward = score_reward,
        max_units: int = DEFAULT_MAX_UNITS,
        radius: int = DEFAULT_RADIUS,
        render_mode: None = None,
        **settings: Any,
    ) -> None:
        if "seed" in settings:
            raise TypeError("each episode has its own seed: call reset(seed=...)")
        if render_mode is not None:
            advice = "to watch an episode, save `env.game` with `save_replay`"
            raise ValueError(f"render_mode can only be None, not {render_mode!r}; {advice}")
        if not callable(reward):
            raise TypeError(f"reward must be a function of (before, after, game), not {reward!r}")
        self._reward, self._settings = reward, settings
        self._seeds: np.random.Generator | None = None
        """None until a seed is given, so that copies of an unseeded environment share no series."""
        # Making a game checks the settings now, and not at the first reset.
        self.game = Game(players, **settings)
        self._players = self.game.players
        self._encoder = Encoder(self.game.rules, max_units, radius)
        self._max_units = self._encoder.max_units
        self._views: dict[str, View] = {}

    def observation_space(self) -> spaces.Space[Any]:
        shapes = self._encoder.shapes.items()
        return spaces.Dict({key: spaces.Box(-1, 1, shape, np.float32) for key, shape in shapes})

    def action_space(self) -> spaces.MultiDiscrete:
        return spaces.MultiDiscrete([len(action_table(self.game.rules))] * (1 + self._max_units))

    def start(self, seed: int | None, rotates_seats: bool = False) -> None:
        """Begin the game of a seed, or else the next one whose map has room for the Units."""
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
            return self._start(int(seed), rotates_seats)
        seeds = self._seeds or np.random.default_rng()
        while True:
            with suppress(NoRoom):
                return self._start(int(seeds.integers(2**63)), rotates_seats)

    def _start(self, seed: int, rotates_seats: bool) -> None:
        players = deque(self._players)
        players.rotate(seed % len(players) if rotates_seats else 0)
        self.game = Game(players, seed=seed, **self._settings)
        self._views = {name: self.game.view(name) for name in players}

    def view(self, player: str) -> View:
        if not self._views:
            raise ResetNeeded("no episode has begun: call reset()")
        if player not in self._views:
            raise ValueError(f"there is no agent {player!r}; choose from {', '.join(self._views)}")
        return self._views[player]

    def plan(self, player: str, action: ArrayLike) -> Plan:
        if np.shape(action) != (slots := 1 + self._max_units,):
            raise ValueError(f"an action must be {slots} integers, one per slot, not {action!r}")
        return decode_action(self.view(player), action)

    def step(self, plans: dict[str, Plan], agents: Sequence[str]) -> dict[str, float]:
        """Play a tick, and return the rewards of `agents`."""
        if self.game.is_over or not self._views:
            raise ResetNeeded("no episode is under way: call reset()")
        game, before = self.game, self._views
        for name, rejection in game.step(plans).items():
            warnings.warn(f"the plan of {name} was rejected: {rejection.error}", stacklevel=3)
        after = self._views = {name: game.view(name) for name in game.players}
        return {name: float(self._reward(before[name], after[name], game)) for name in agents}

    def mask(self, player: str) -> NDArray[np.bool_]:
        return action_mask(self.view(player), max_units=self._max_units)

    def observe(self, player: str) -> tuple[Observation, Info]:
        view = self.view(player)
        observation, slots = self._encoder.encode(view)
        # This is the form that `MultiDiscrete.sample` takes.
        info: Info = {"action_mask": tuple(mask_of(view, self._max_units, slots).view(np.int8))}
        if self.game.is_over:
            info["rank"] = next(row.rank for row in self.game.standings if row.name == player)
        return observation, info
