"""Everything that decides how a world begins."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from fogline.engine.custom_rules import rules_of_scenario
from fogline.engine.dice import Dice
from fogline.engine.mapgen.walled import flat_walled_chunk, walled_chunk
from fogline.engine.model.rules import Rules
from fogline.engine.model.world import World
from fogline.engine.phases.core_placement import place_initial_players
from fogline.engine.scenarios.placement import place_scenario
from fogline.engine.scenarios.schema import Scenario
from fogline.engine.scenarios.terrain import check_map, named_ground, radius_to_hold
from fogline.engine.terrain.terrain import (
    BoundedMap,
    Generator,
    Terrain,
    flat_chunk,
    flat_hexes,
    painted,
)
from fogline.engine.terrain.walled_map import WalledMap


class NoRoom(ValueError):
    """The map has no room for all that the first players should start with."""


@dataclass(frozen=True)
class WorldSetup:
    rules: Rules
    seed: str
    starting_units: int = 1
    scenario: Scenario | None = None
    map_radius: int | None = None
    """For a bounded map. None sizes it to the number of initial players."""
    most_chunks: int | None = None
    """For a world from someone else's file: new terrain past this, at once, raises `TooLarge`."""
    last_tick: int | None = None
    """The last tick to be played. None if the match has no set end."""

    @classmethod
    def of_scenario(cls, scenario: Scenario) -> "WorldSetup":
        """For playing a scenario on its own, outside a match."""
        seed = "" if scenario.seed is None else str(scenario.seed)
        return cls(rules_of_scenario(scenario), seed, scenario=scenario)

    def empty_world(self) -> World:
        """For `populate` or `serialization.restore` to fill. Both set a bounded map's terrain."""
        kind, density = self.rules.map, self.rules.density
        world = self._world_on(Terrain(flat_chunk))
        if isinstance(kind, BoundedMap):
            world.terrain_within = partial(self._bounded_terrain, kind)
        elif isinstance(kind, WalledMap):
            world.terrain = self._terrain(
                lambda dice: partial(walled_chunk, kind, density, dice),
                partial(flat_walled_chunk, kind),
            )
        else:
            world.terrain = self._terrain(
                lambda dice: partial(kind.generate_chunk, density, dice), flat_chunk
            )
        return world

    def populate(self, world: World, names: Sequence[str]) -> Iterator[None]:
        """Add the initial players. Yields now and then, so that a caller can pause in between.

        Raises `ScenarioError` for an impossible position.
        """
        self.rules.check_player_count(len(names))
        if isinstance(self.rules.map, BoundedMap):
            world.set_map_radius(self._radius(self.rules.map, len(names)))
        if self.scenario is None:
            yield from place_initial_players(world, names)
        else:
            yield
            check_map(world, self.scenario)
            yield
            yield from place_scenario(world, self.scenario)
            world.admit_missing(names)

    def new_world(self, names: Sequence[str] = ()) -> World:
        world = self.empty_world()
        for _ in self.populate(world, names):
            pass
        return world

    def check_room(self, world: World) -> None:
        """Refuse a new world in which someone is short of Units. Raises `NoRoom`.

        This is apart from `populate`, since stored matches that began short must play as they did.
        """
        fleets = [len(player.units) for player in world.players.values() if player.core]
        if self.map_radius and len(fleets) < len(world.players):
            room = f"has room for {len(fleets)} of {len(world.players)} players"
            raise NoRoom(f"a map of `map_radius` {self.map_radius} {room}; make it larger")
        if (fewest := min(fleets, default=self.starting_units)) < self.starting_units:
            room = f"a player on this seed's map has room for only {fewest}"
            advice = "lower it, or use a map that is larger or more open"
            raise NoRoom(f"`starting_units` is {self.starting_units}, but {room}; {advice}")

    def _world_on(self, terrain: Terrain) -> World:
        dice = Dice(self.seed)
        return World(self.rules, dice, terrain, self.starting_units, last_tick=self.last_tick)

    def _radius(self, bounded: BoundedMap, player_count: int) -> int:
        scenario = self.scenario
        if scenario is None:
            return self.map_radius or bounded.radius_for(player_count)
        fitting = max(bounded.radius_for(len(scenario.players)), radius_to_hold(scenario))
        return scenario.map_radius or self.map_radius or fitting

    def _terrain(self, generate: Callable[[Dice], Generator], flat: Generator) -> Terrain:
        scenario = self.scenario
        if scenario is None:
            return Terrain(generate(Dice(self.seed)), self.most_chunks)
        base = flat if scenario.seed is None else generate(Dice(str(scenario.seed)))
        return Terrain(painted(base, named_ground(scenario), scenario.resources), self.most_chunks)

    def _bounded_terrain(self, bounded: BoundedMap, radius: int) -> Terrain:
        flat = partial(flat_hexes, radius)
        return self._terrain(lambda dice: bounded.generator(self.rules.density, dice, radius), flat)
