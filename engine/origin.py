"""Everything that decides how a world begins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from fogline.engine.chance import Dice
from fogline.engine.ground import OBSTACLE
from fogline.engine.rules import Rules
from fogline.engine.rulesets import CLASSIC, UnknownRules, rules_named
from fogline.engine.scenario import Scenario, ScenarioError
from fogline.engine.spawning import found
from fogline.engine.staging import stage
from fogline.engine.terrain import Generator, Terrain, flat_chunk, painted
from fogline.engine.world import Player, World


@dataclass(frozen=True)
class Setup:
    rules: Rules
    seed: str
    starting_units: int = 1
    scenario: Scenario | None = None

    @classmethod
    def of_scenario(cls, scenario: Scenario) -> "Setup":
        """For playing a scenario on its own, outside a match."""
        try:
            rules = rules_named((scenario.rules or CLASSIC.name).lower())
        except UnknownRules as error:
            raise ScenarioError(f"{error} - at `$.rules`") from None
        seed = "" if scenario.seed is None else str(scenario.seed)
        return cls(rules, seed, scenario=scenario)

    def empty_world(self) -> World:
        """The terrain alone, for `populate` or `state.restore` to fill."""
        return World(self.rules, Dice(self.seed), Terrain(self._generator()), self.starting_units)

    def populate(self, world: World, founders: Sequence[str]) -> Iterator[Player]:
        """Yields now and then, so that a caller can pace thousands of founders.

        Raises `ScenarioError` for an impossible position.
        """
        if self.scenario is None:
            yield from found(world, founders)
        else:
            stage(world, self.scenario)
            yield from (world.admit(name) for name in founders if name not in world.players)

    def new_world(self, founders: Sequence[str] = ()) -> World:
        world = self.empty_world()
        for _ in self.populate(world, founders):
            pass
        return world

    def _generator(self) -> Generator:
        scenario = self.scenario
        if scenario is None:
            return partial(self.rules.generate_chunk, Dice(self.seed))
        base: Generator = flat_chunk
        if scenario.seed is not None:
            base = partial(self.rules.generate_chunk, Dice(str(scenario.seed)))
        return painted(base, dict.fromkeys(scenario.obstacles, OBSTACLE), scenario.resources)
