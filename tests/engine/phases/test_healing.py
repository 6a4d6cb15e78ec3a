import pytest

from tests.boards import act, modern_board, outcomes, piece, plan, play

HOME, HEAL = (5, 5), act("HEAL")
MOVING = {"migration": {"direction": "UP", "progress": 1}}


def healed(what, amount, hp):
    return f"{what}_HEAL_SUCCEEDED", None, {"amount": amount, "hp": hp, "cost": amount}


@pytest.mark.parametrize(
    ("stock", "expected", "left"),
    [
        (9, [healed("UNIT", 3, 4), healed("CORE", 4, 5)], 2),
        (4, [healed("UNIT", 3, 4), healed("CORE", 1, 2)], 0),
        (2, [healed("UNIT", 2, 3), ("CORE_HEAL_FAILED", "INSUFFICIENT_RESOURCES", None)], 0),
    ],
)
def test_a_unit_heals_before_its_core_as_far_as_the_stock_goes(stock, expected, left):
    red = [piece(1, "CORE", HOME, hp=1), piece(2, "VANGUARD", HOME, hp=1)]
    view = play(modern_board({"red": red}, {"red": stock}), {"red": plan({2: HEAL}, HEAL)})["red"]
    assert (outcomes(view), view.resources) == (expected, left)


@pytest.mark.parametrize(
    ("core", "cell", "hp", "stock", "reason"),
    [
        ({}, HOME, 2, 5, "HP_FULL"),
        ({}, (5, 6), 1, 5, "NOT_AT_OWN_CORE"),
        (MOVING, HOME, 1, 5, "CORE_MOVING"),
        ({}, HOME, 1, 0, "INSUFFICIENT_RESOURCES"),
    ],
)
def test_a_unit_that_cannot_heal_spends_nothing(core, cell, hp, stock, reason):
    red = [piece(1, "CORE", HOME, **core), piece(2, "WORKER", cell, hp=hp)]
    view = play(modern_board({"red": red}, {"red": stock}), {"red": plan({2: HEAL})})["red"]
    assert (outcomes(view)[-1], view.resources) == (("UNIT_HEAL_FAILED", reason, None), stock)


@pytest.mark.parametrize(
    ("core", "outcome"),
    [
        ({}, ("CORE_HEAL_FAILED", "HP_FULL", None)),
        (MOVING | {"hp": 1}, ("CORE_ACTION_FAILED", "CORE_ALREADY_MOVING", None)),
    ],
)
def test_a_whole_or_moving_core_does_not_heal(core, outcome):
    world = modern_board({"red": [piece(1, "CORE", HOME, **core)]})
    assert outcomes(play(world, {"red": plan(core=HEAL)})["red"])[-1] == outcome


@pytest.mark.parametrize(("hp", "after", "left"), [(2, [2], 4), (1, [], 5)])
def test_healing_undoes_this_ticks_damage_unless_it_was_fatal(hp, after, left):
    red = [piece(1, "CORE", HOME), piece(2, "WORKER", HOME, hp=hp)]
    world = modern_board({"red": red, "blue": [piece(3, "VANGUARD", (5, 6))]})
    plans = {"red": plan({2: HEAL}), "blue": plan({3: act("SWEEP", direction="UP")})}
    view = play(world, plans)["red"]
    assert ([unit.hp for unit in view.units], view.resources) == (after, left)
