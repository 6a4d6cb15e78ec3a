"""Playing a scenario's own plans, tick by tick."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fogline.engine.model.plan_validation import PlanRejected, check_plan
from fogline.engine.model.world import World
from fogline.engine.phases.tick import resolve
from fogline.engine.scenarios.schema import Scenario
from fogline.engine.views.fog import ViewBuilder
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
    world = WorldSetup.of_scenario(scenario).new_world()
    return (play_tick(world, sent) for sent in scenario.plans)


def play_tick(world: World, sent: dict[str, Any]) -> TickResult:
    """Resolve one tick from plans in their JSON form, keyed by player name."""
    tick, plans, rejected = world.tick, {}, {}
    for name, body in sent.items():
        try:
            plans[name] = check_plan(world.rules, world.players[name], body, tick=tick)
        except PlanRejected as rejection:
            rejected[name] = rejection
    resolve(world, plans)
    view_builder = ViewBuilder(world)
    return TickResult(
        tick, rejected, {name: view_builder.view(p) for name, p in world.players.items()}
    )
