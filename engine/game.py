"""A match as a library: synchronous, with no socket, file or clock.

`Game`'s methods are public. The functions below it are for the rest of Fogline, which builds
worlds in slices, admits players late and validates plans as they arrive.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from fogline.engine.cloning import Snapshot, clone_world
from fogline.engine.forward_model import forward_model
from fogline.engine.game_arguments import checked_names, checked_seed, checked_setup, last_tick_of
from fogline.engine.model.history import History
from fogline.engine.model.plan_validation import PlanRejected, as_sent, check_plan
from fogline.engine.model.plans import Plan
from fogline.engine.model.rules import Rules
from fogline.engine.model.serialization import checksum
from fogline.engine.model.standings import Standing, standings
from fogline.engine.model.world import Player, World
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.phases.tick import resolve
from fogline.engine.scenarios.schema import scenario_from, with_ids
from fogline.engine.text import quote
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.player_view import View
from fogline.engine.world_setup import WorldSetup


class Game:
    """One match, played a tick at a time. Equal arguments and plans give equal games."""

    def __init__(
        self,
        players: Iterable[str],
        rules: str | Mapping[str, Any] = "classic",
        seed: int | str = 0,
        ticks: int = 1000,
        *,
        starting_units: int = 1,
        map_radius: int | None = None,
    ) -> None:
        """The arguments are a match's settings. With `ticks=0` the game has no end.

        `rules` is a shipped ruleset's name, or a mapping with the keys of a rules file.
        """
        setup = checked_setup(rules, seed, ticks, starting_units, map_radius)
        world = setup.new_world(checked_names(players))
        setup.check_room(world)
        self._begin(world, setup, History.starting_at(world))

    def _begin(self, world: World, setup: WorldSetup | None, history: History | None) -> None:
        self._world = world
        self._setup = setup
        """What makes the world's terrain. None in a server's games, which are never pickled."""
        self._history = history
        """What `step` has played. None where nothing could be saved, or a server keeps its own."""
        self._view_builder: ViewBuilder | None = None

    @staticmethod
    def from_scenario(
        scenario: Mapping[str, Any], *, seed: int | str | None = None, ticks: int = 1000
    ) -> "Game":
        """Start from a scenario's position. Ids may be left out, and its `plans` are not played.

        `seed` is the match's, for new ids and respawns. By default it is the scenario's own.
        """
        parsed = scenario_from(with_ids(scenario))
        parsed.plans = []
        setup = replace(WorldSetup.of_scenario(parsed), last_tick=last_tick_of(parsed.tick, ticks))
        if seed is not None:
            setup = replace(setup, seed=checked_seed(seed))
        world = setup.new_world()
        return game_on(world, setup, History.starting_at(world))

    @staticmethod
    def from_view(view: View, knowledge: Knowledge | None = None) -> "Game":
        """A forward model: what the player sees and remembers, with open ground elsewhere."""
        return game_on(*forward_model(view, knowledge))

    @property
    def players(self) -> tuple[str, ...]:
        """The names, in the order of joining."""
        return tuple(self._world.players)

    @property
    def rules(self) -> Rules:
        return self._world.rules

    @property
    def tick(self) -> int:
        """The tick that the next `step` plays."""
        return self._world.tick

    @property
    def is_over(self) -> bool:
        last_tick = self._world.last_tick
        return last_tick is not None and self.tick > last_tick

    @property
    def standings(self) -> list[Standing]:
        """The table as it stands, from the top."""
        return standings(self._world)

    @property
    def checksum(self) -> str:
        """The checksum of the whole state, as in a server's result and in replays."""
        return checksum(self._world)

    def view(self, player: str) -> View:
        """What the player knows now. There is a view after the last tick too."""
        return view_builder_of(self).view(self._player(player))

    def step(self, plans: Mapping[str, Plan | Mapping[str, Any]]) -> dict[str, PlanRejected]:
        """Play one tick, and return the refusals by name.

        A player whose plan is refused or left out does nothing in this tick.
        """
        if not isinstance(plans, Mapping):
            raise TypeError(f"step takes plans by player name, not a {type(plans).__name__}")
        if self.is_over:
            raise ValueError(f"the game is over: its last tick was {self._world.last_tick}")
        accepted, rejected = {}, {}
        for name, plan in plans.items():
            player = self._player(name)
            try:
                sent = as_sent(plan)
                accepted[player.name] = check_plan(self.rules, player, sent, tick=self.tick)
            except PlanRejected as rejection:
                rejected[name] = rejection.with_traceback(None)
        step_validated(self, accepted)
        if self._history:
            errors = {self._player(name).name: str(error) for name, error in rejected.items()}
            self._history = self._history.with_tick(accepted | errors)
        return rejected

    def clone(self) -> "Game":
        """A game that plays on as this one would. Neither ever changes the other."""
        game = object.__new__(type(self))
        vars(game).update(vars(self), _world=clone_world(self._world), _view_builder=None)
        return game

    def __copy__(self) -> "Game":
        return self.clone()

    def __deepcopy__(self, _memo: object) -> "Game":
        return self.clone()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_world": self._snapshot(), "_view_builder": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _world=state["_world"].world())

    def __eq__(self, other: object) -> bool:
        """Equal games have the same settings, state and events, however they came by them."""
        return self._snapshot() == other._snapshot() if isinstance(other, Game) else NotImplemented

    def _snapshot(self) -> Snapshot:
        assert self._setup
        return Snapshot.of(self._world, self._setup)

    def __repr__(self) -> str:
        return f"<Game of {len(self.players)} under {self.rules.name}, at tick {self.tick}>"

    def _player(self, name: str) -> Player:
        if name not in self._world.players:
            known = ", ".join(self.players[:10])
            raise ValueError(f"the game has no player {quote(name)}; choose from {known}")
        return self._world.players[name]


def game_on(world: World, setup: WorldSetup | None = None, history: History | None = None) -> Game:
    """A game that takes over `world`, which was built from `setup`."""
    game = Game.__new__(Game)
    game._begin(world, setup, history)
    return game


def branch_of(game: Game, joins: Iterable[str]) -> Game:
    """A copy whose history starts here, with the players who join in this tick."""
    world = clone_world(game._world)
    history = History.starting_at(world)
    world.admit_missing(joins)
    return game_on(world, game._setup, history)


def origin_of(game: Game) -> tuple[WorldSetup, History]:
    """All that it takes to play the game again."""
    if game._setup is None or game._history is None:
        raise ValueError("a game that was made from a view has no replay: no seed gives its map")
    return game._setup, game._history


def world_of(game: Game) -> World:
    """For reading only: a game's world changes in `step_validated` alone."""
    return game._world


def view_builder_of(game: Game) -> ViewBuilder:
    """Makes the views of the game's current tick."""
    if game._view_builder is None:
        game._view_builder = ViewBuilder(game._world)
    return game._view_builder


def step_validated(game: Game, plans: Mapping[str, Plan], joins: Iterable[str] = ()) -> None:
    """Admit the players in `joins`, and play one tick. Every tick anywhere is played here."""
    world, game._view_builder = game._world, None
    for name in joins:
        if name in world.players:
            raise ValueError(f"{name} joins a second time in tick {world.tick}")
        world.admit(name)
    resolve(world, plans)
