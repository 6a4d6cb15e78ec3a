import pytest

from tests.boards import act, modern_board, outcomes, piece, plan, play, uid

UP, DOWN = act("SWEEP", direction="UP"), act("SWEEP", direction="DOWN")
VICTIM = piece(1, "CORE", (5, 5), hp=1, shield=0)
OVERFLOW = "CORE_RESOURCE_OVERFLOW_DESTROYED", None, {"amount": 4, "capacity": 10}


def captures(view):
    return [event for event in view.events if event.event_type == "CORE_RESOURCES_CAPTURED"]


@pytest.mark.parametrize(
    "plans", [{"red": plan({1: act("SELF_DESTRUCT")})}, {"blue": plan({9: UP})}]
)
def test_losing_a_unit_destroys_what_no_longer_fits(plans):
    red = [piece(n, "WORKER", (n, 5), hp=1) for n in (1, 2, 3)]
    world = modern_board({"red": red, "blue": [piece(9, "VANGUARD", (1, 6))]}, {"red": 14})
    view = play(world, plans)["red"]
    assert (outcomes(view)[-1], view.resources) == (OVERFLOW, 10)


@pytest.mark.parametrize(("stock", "amount"), [(0, 8), (7, 3), (10, 0)])
def test_the_winner_keeps_the_loot_that_fits(stock, amount):
    players = {"red": [VICTIM], "blue": [piece(2, "VANGUARD", (5, 6))]}
    view = play(modern_board(players, {"red": 8, "blue": stock}), {"blue": plan({2: UP})})["blue"]
    [event] = captures(view)
    assert event.values == {
        "amount": amount,
        "available": 8,
        "destroyed": 8 - amount,
        "capacity": 10,
    }
    assert (event.actor_id, event.target_id, event.position) == (view.core.id, uid(1), (5, 5))
    assert view.resources == stock + amount


def test_an_empty_core_gives_no_loot_event():
    players = {"red": [VICTIM], "blue": [piece(2, "VANGUARD", (5, 6))]}
    assert captures(play(modern_board(players, {"red": 0}), {"blue": plan({2: UP})})["blue"]) == []


def brawl(green_sweeps, red_strikes_back=False):
    """The resources of blue and green after both have hit red's Core."""
    world = modern_board(
        {
            "red": [VICTIM, piece(2, "VANGUARD", (20, 21))],
            "green": [piece(11, "CORE", (20, 20), hp=1, shield=0)]
            + [piece(n, "VANGUARD", (5, 4)) for n in (3, 4)],
            "blue": [piece(10, "CORE", (40, 40)), piece(5, "VANGUARD", (5, 6))],
        },
        {"red": 3, "green": 0, "blue": 0},
    )
    plans = {"green": plan(dict.fromkeys(green_sweeps, DOWN)), "blue": plan({5: UP})}
    views = play(world, plans | ({"red": plan({2: UP})} if red_strikes_back else {}))
    return {name: view.resources for name, view in views.items()}


def test_the_most_damage_wins_the_loot():
    assert brawl([3, 4]) == {"red": 5, "green": 3, "blue": 0}


def test_a_tie_goes_to_the_lower_core_id():
    assert brawl([3]) == {"red": 5, "green": 0, "blue": 3}


def test_loot_is_lost_if_the_winner_dies_too():
    assert brawl([3, 4], red_strikes_back=True) == {"red": 5, "green": 5, "blue": 0}


def test_victims_fill_the_store_in_id_order_and_the_loot_pays_in_the_same_tick():
    players = {
        "green": [piece(2, "CORE", (5, 7), hp=1, shield=0)],
        "red": [VICTIM],
        "blue": [piece(3, "VANGUARD", (5, 6)), piece(4, "VANGUARD", (5, 6))],
    }
    world = modern_board(players, {"red": 8, "green": 6, "blue": 0})
    buying = plan({3: DOWN, 4: UP}, act("SPAWN", unit_type="VANGUARD"))
    view = play(world, {"blue": buying})["blue"]
    assert [(e.target_id, e.values["amount"]) for e in captures(view)] == [(uid(1), 8), (uid(2), 2)]
    assert (len(view.units), view.resources) == (3, 0)


def test_the_loot_is_told_before_the_overflow():
    blue = [piece(2, "VANGUARD", (5, 6)), *(piece(n, "WORKER", (n, 9), hp=1) for n in (3, 4))]
    players = {"red": [VICTIM, piece(9, "VANGUARD", (3, 10))], "blue": blue}
    world = modern_board(players, {"red": 4, "blue": 14})
    view = play(world, {"blue": plan({2: UP}), "red": plan({9: UP})})["blue"]
    loot = {"amount": 0, "available": 4, "destroyed": 4, "capacity": 10}
    assert outcomes(view)[-2:] == [("CORE_RESOURCES_CAPTURED", None, loot), OVERFLOW]
    assert view.resources == 10
