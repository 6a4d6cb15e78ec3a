import pytest

from tests.boards import act, piece, plan, play, scenario, world_of


def army(units, resources, **core):
    workers = [piece(n, "WORKER", (n, 5)) for n in range(1, units + 1)]
    data = scenario({"red": [piece(999, "CORE", (0, 9), **core), *workers]})
    data["players"]["red"]["resources"] = resources
    return world_of(data)


@pytest.mark.parametrize(
    ("units", "tier", "due"), [(19, 0, 0), (20, 1, 1), (39, 1, 1), (40, 2, 3), (100, 5, 15)]
)
def test_upkeep_grows_by_tiers_of_twenty_units(units, tier, due):
    state = play(army(units, resources=50))["red"].as_state()
    assert (state["population_tier"], state["upkeep_next_tick"]) == (tier, due)
    assert state["resources"] == 50 - due
    paid = [{"due": due, "paid": due, "deficit": 0}] if due else []
    assert [event["values"] for event in state["events"]] == paid


def test_a_deficit_takes_the_shield_before_hp():
    view = play(army(60, resources=2, shield=3))["red"]
    assert (view.resources, view.core.shield, view.core.hp) == (0, 0, 4)


def test_a_fleet_lost_to_upkeep_takes_no_further_part():
    world = army(20, resources=0, shield=0, hp=1)
    view = play(world, {"red": plan({1: act("MOVE", direction="UP")}, act("REPAIR_SHIELD"))})["red"]
    types = [event.event_type for event in view.events]
    assert types == ["UPKEEP_PAID", "CORE_DAMAGED", "CORE_DESTROYED"]
    assert view.objects == ()
