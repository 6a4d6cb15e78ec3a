import pytest

from fogline.engine.geometry.grid import HEX
from tests.boards import act, ground, hex_board, move_to, piece, plan, play, uid

WORKER = {"red": [piece(1, "WORKER", (0, 0))]}


def told(view):
    return [(e.event_type, e.reason_code or e.values) for e in view.events]


def moved(cost, *cells):
    return "UNIT_MOVE_SUCCEEDED", {"steps": [list(cell) for cell in cells], "cost": cost}


def causeway(*grounds, length=8):
    """Terrain that leaves only the cells (0, 0) to (0, length), with these from (0, 1) on."""
    road = [(0, r) for r in range(length + 1)]
    shore = {near for cell in road for near in HEX.neighbours(cell)}.difference(road)
    paved = [ground((0, r), *names.split()) for r, names in enumerate(grounds, 1)]
    return paved + [ground(cell, "LAKE") for cell in sorted(shore)]


@pytest.mark.parametrize(
    ("grounds", "cells", "cost"),
    [
        ((), 3, 3),
        (("DESERT",), 2, 3),
        (("PLAINS", "PLAINS", "TUNDRA"), 2, 2),
        (("COAST", "SNOW"), 1, 1),
        (("SNOW",), 1, 3),
        (("SNOW FOREST HILLS",), 1, 5),
    ],
)
def test_a_unit_takes_its_first_step_and_then_those_that_it_can_pay(grounds, cells, cost):
    world = hex_board(WORKER, terrain=causeway(*grounds))
    view = play(world, {"red": plan({1: move_to((0, 8))})})["red"]
    assert told(view) == [moved(cost, *((0, r + 1) for r in range(cells)))]
    assert view.events[0].position == view.workers[0].position == (0, cells)


def test_points_are_not_saved_for_the_next_tick():
    world = hex_board(WORKER, terrain=causeway("PLAINS", "SNOW"))
    play(world, {"red": plan({1: move_to((0, 8))})})
    assert told(play(world)["red"]) == [moved(3, (0, 2))]


@pytest.mark.parametrize(("direction", "cell"), HEX.directions.items())
def test_move_is_one_step(direction, cell):
    world = hex_board(WORKER, terrain=[ground(cell, "DESERT")])
    view = play(world, {"red": plan({1: act("MOVE", direction=direction)})})["red"]
    assert told(view) == [moved(2, cell)]


@pytest.mark.parametrize(
    ("direction", "reason"), [("DOWN", "MOVE_OUT_OF_BOUNDS"), ("UP", "MOVE_BLOCKED_TERRAIN")]
)
def test_the_edge_and_water_stop_a_step(direction, reason):
    world = hex_board({"red": [piece(1, "WORKER", (0, 20))]}, terrain=[ground((0, 19), "OCEAN")])
    view = play(world, {"red": plan({1: act("MOVE", direction=direction)})})["red"]
    assert told(view) == [("UNIT_MOVE_FAILED", reason)]


def test_three_enemies_turn_in_a_cycle():
    cells = {"red": (0, 0), "blue": (1, 0), "green": (0, 1)}
    goals = {"red": (1, 0), "blue": (0, 1), "green": (0, 0)}
    numbers = {"red": 1, "blue": 2, "green": 3}
    world = hex_board({name: [piece(n, "WORKER", cells[name])] for name, n in numbers.items()})
    plans = {
        name: plan({n: act("MOVE", direction=HEX.direction(cells[name], goals[name]))})
        for name, n in numbers.items()
    }
    assert {name: view.workers[0].position for name, view in play(world, plans).items()} == goals


def test_a_failed_step_ends_the_movement_and_the_order_stays():
    players = {**WORKER, "blue": [piece(2, "WORKER", (0, 4))]}
    world = hex_board(players, terrain=causeway())
    view = play(world, {"red": plan({1: move_to((0, 3))}), "blue": plan({2: move_to((0, 1))})})[
        "red"
    ]
    assert told(view) == [moved(1, (0, 1)), ("UNIT_MOVE_FAILED", "MOVE_CONTESTED")]
    assert view.workers[0].order.target == (0, 3)


def test_a_finishing_core_moves_in_the_first_round_and_is_told_in_id_order():
    core = piece(2, "CORE", (5, 0), migration={"direction": "DOWN_RIGHT", "progress": 3})
    world = hex_board({"red": [*WORKER["red"], core, piece(3, "WORKER", (9, 0))]}, explored=[])
    view = play(world, {"red": plan({1: move_to((0, 9)), 3: act("MOVE", direction="UP")})})["red"]
    assert [(e.event_type, e.actor_id) for e in view.events] == [
        ("UNIT_MOVE_SUCCEEDED", uid(1)),
        ("CORE_MOVE_SUCCEEDED", uid(2)),
        ("UNIT_MOVE_SUCCEEDED", uid(3)),
    ]
    assert (11, -5) in view.newly_explored


@pytest.mark.parametrize("repeated", [False, True])
@pytest.mark.parametrize("tick", [1, 100, 200])
def test_two_enemies_that_want_one_cell_contest_it_twice_and_not_for_ever(tick, repeated):
    world = hex_board({**WORKER, "blue": [piece(2, "WORKER", (0, 2))]}, tick=tick)
    plans = {"red": plan({1: move_to((0, 1))}), "blue": plan({2: move_to((0, 1))})}
    first, second = play(world, plans), play(world, plans if repeated else None)
    assert told(first["red"]) == told(second["blue"]) == [("UNIT_MOVE_FAILED", "MOVE_CONTESTED")]
    for _ in range(30):
        play(world, plans if repeated else None)
    assert (0, 1) in world.occupants
