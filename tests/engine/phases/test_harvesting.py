import pytest

from tests.boards import act, modern_board, outcomes, piece, pile, plan, play, uid

HERE = (1, 1)
HOLDING = {"carrier_id": uid(1)}


def harvest(world, *numbers):
    return play(world, {"red": plan(dict.fromkeys(numbers, act("HARVEST")))})["red"]


def got(amount, source):
    return "HARVEST_SUCCEEDED", None, {"amount": amount, "source": source}


def test_the_lowest_id_uses_up_a_point():
    red = [piece(2, "WORKER", HERE), piece(1, "WORKER", HERE)]
    world = modern_board({"red": red}, resources=[HERE])
    view = harvest(world, 2, 1)
    depleted = "HARVEST_FAILED", "RESOURCE_DEPLETED", None
    assert outcomes(view) == [got(1, "RESOURCE_NODE"), depleted]
    assert [worker.cargo for worker in view.workers] == [1, 0]
    assert outcomes(harvest(world, 2)) == [("HARVEST_FAILED", "NOT_RESOURCE_CELL", None)]


def test_a_loaded_worker_does_not_contend():
    red = [piece(1, "WORKER", HERE, cargo=1), piece(2, "WORKER", HERE)]
    view = harvest(modern_board({"red": red}, resources=[HERE]), 1, 2)
    assert outcomes(view) == [("HARVEST_FAILED", "CARGO_FULL", None), got(1, "RESOURCE_NODE")]


def test_the_beacon_gets_two_from_one_point():
    world = modern_board({"red": [piece(1, "WORKER", HERE)]}, resources=[HERE], beacon=HOLDING)
    bonus = "BEACON_HARVEST_BONUS", None, {"amount": 1}
    assert outcomes(harvest(world, 1)) == [got(2, "RESOURCE_NODE"), bonus]


@pytest.mark.parametrize(
    ("beacon", "amount", "taken"), [(None, 1, 1), (None, 2, 1), (HOLDING, 1, 1), (HOLDING, 3, 2)]
)
def test_a_pile_yields_a_load_or_what_it_has(beacon, amount, taken):
    red = [piece(1, "WORKER", HERE)]
    view = harvest(modern_board({"red": red}, piles=[pile(HERE, amount)], beacon=beacon), 1)
    assert outcomes(view) == [got(taken, "DROPPED_CARGO")]
    assert (HERE in view.resource_cells) == (taken < amount)


def test_a_pile_goes_before_the_point_under_it():
    red = [piece(1, "WORKER", HERE), piece(2, "WORKER", HERE)]
    world = modern_board({"red": red}, resources=[HERE], piles=[pile(HERE, 1)])
    depleted = "HARVEST_FAILED", "RESOURCE_DEPLETED", None
    assert outcomes(harvest(world, 1, 2)) == [got(1, "DROPPED_CARGO"), depleted]
    assert outcomes(harvest(world, 2)) == [got(1, "RESOURCE_NODE")]


@pytest.mark.parametrize(
    ("stock", "outcome", "left"),
    [
        (8, ("DEPOSIT_SUCCEEDED", None, {"amount": 2, "capacity": 10, "remaining": 0}), 0),
        (9, ("DEPOSIT_SUCCEEDED", None, {"amount": 1, "capacity": 10, "remaining": 1}), 1),
        (10, ("DEPOSIT_FAILED", "CORE_RESOURCE_FULL", {"capacity": 10}), 2),
    ],
)
def test_a_deposit_moves_what_fits(stock, outcome, left):
    red = [piece(1, "WORKER", HERE, cargo=2), piece(2, "CORE", HERE)]
    view = play(modern_board({"red": red}, {"red": stock}), {"red": plan({1: act("DEPOSIT")})})[
        "red"
    ]
    assert outcomes(view) == [outcome]
    assert (view.resources, view.workers[0].cargo, view.events[0].target_id) == (10, left, uid(2))
