import pytest

from tests.boards import act, modern_board, outcomes, piece, plan, play

SPAWN = act("SPAWN", unit_type="WORKER")


def spawned(cost):
    return "CORE_SPAWN_SUCCEEDED", None, {"unit_type": "WORKER", "cost": cost}


@pytest.mark.parametrize(
    ("stock", "actions", "outcome"),
    [
        (7, {}, spawned(7)),
        (6, {}, ("CORE_SPAWN_FAILED", "INSUFFICIENT_RESOURCES", {"required": 7})),
        (6, {1: act("SELF_DESTRUCT")}, spawned(5)),
    ],
)
def test_the_price_follows_the_units_that_are_left_in_that_tick(stock, actions, outcome):
    world = modern_board(
        {"red": [piece(n, "WORKER", (n, 0)) for n in range(1, 21)]}, {"red": stock}
    )
    assert outcomes(play(world, {"red": plan(actions, SPAWN)})["red"])[-1] == outcome


@pytest.mark.parametrize(
    ("action", "shield", "units"), [(SPAWN, 0, [2]), (act("REPAIR_SHIELD"), 1, [])]
)
def test_what_a_core_buys_comes_after_combat(action, shield, units):
    red = [piece(1, "CORE", (5, 5), shield=0)]
    world = modern_board({"red": red, "blue": [piece(2, "VANGUARD", (5, 6))]})
    plans = {"red": plan(core=action), "blue": plan({2: act("SWEEP", direction="UP")})}
    view = play(world, plans)["red"]
    assert (view.core.hp, view.core.shield, [unit.hp for unit in view.units]) == (4, shield, units)
