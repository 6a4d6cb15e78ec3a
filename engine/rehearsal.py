"""Playing a scenario's own plans, tick by tick."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fogline.engine.fog import Fog
from fogline.engine.origin import Setup
from fogline.engine.scenario import Scenario
from fogline.engine.tick import resolve
from fogline.engine.validation import PlanRejected, check_plan
from fogline.engine.view import View
from fogline.engine.world import World


@dataclass(frozen=True)
class Outcome:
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


def rehearse(scenario: Scenario) -> Iterator[Outcome]:
    """Raises `ScenarioError` at once if the position is impossible."""
    world = Setup.of_scenario(scenario).new_world()
    return (play_tick(world, sent) for sent in scenario.plans)


def play_tick(world: World, sent: dict[str, Any]) -> Outcome:
    """Resolve one tick from plans in their JSON form, keyed by player name."""
    tick, plans, rejected = world.tick, {}, {}
    for name, body in sent.items():
        try:
            plans[name] = check_plan(world.rules, world.players[name], body, tick=tick)
        except PlanRejected as rejection:
            rejected[name] = rejection
    resolve(world, plans)
    fog = Fog(world)
    return Outcome(tick, rejected, {name: fog.view(p) for name, p in world.players.items()})
