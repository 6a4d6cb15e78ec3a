"""Playing a scenario's own plans, tick by tick."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fogline.engine.game import Game, game_on
from fogline.engine.model.plan_validation import PlanRejected
from fogline.engine.scenarios.schema import Scenario
from fogline.engine.views.player_view import View
from fogline.engine.world_setup import WorldSetup


@dataclass(frozen=True)
class TickResult:
    """One resolved tick."""

    tick: int
    rejected: dict[str, PlanRejected]
    views: dict[str, View]

    def as_data(self) -> dict[str, Any]:
        return {
            "tick": self.tick,
            "rejected": {
                name: {"error": rejection.error, "details": rejection.details}
                for name, rejection in self.rejected.items()
            },
            "states": {name: view.as_state() for name, view in self.views.items()},
        }


def run_scenario(scenario: Scenario) -> Iterator[TickResult]:
    """Raises `ScenarioError` at once if the position is impossible."""
    game = scenario_game(scenario)
    # The arguments are evaluated in order: the tick, then the step, then its views.
    return (TickResult(game.tick, game.step(sent), views_of(game)) for sent in scenario.plans)


def scenario_game(scenario: Scenario) -> Game:
    return game_on(WorldSetup.of_scenario(scenario).new_world())


def views_of(game: Game) -> dict[str, View]:
    return {name: game.view(name) for name in game.players}
