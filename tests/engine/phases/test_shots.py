import pytest

from fogline.engine.game import game_on
from fogline.engine.geometry.grid import HEX
from tests.boards import act, ground, hex_board, modern_board, piece, plan, play, shoot, uid


def outcome(cell, terrain=()):
    """Whether a Ranger at the origin hits an enemy at `cell`, and whether it sees it."""
    players = {"red": [piece(1, "RANGER", (0, 0))], "blue": [piece(2, "VANGUARD", cell)]}
    world = hex_board(players, terrain=list(terrain))
    view = play(world, {"red": plan({1: shoot(2, cell)})})["red"]
    return view.events[0].event_type == "SHOT_HIT", bool(view.enemies)


@pytest.mark.parametrize(("dq", "dr"), HEX.directions.values())
def test_on_hexes_a_shot_reaches_three_cells_and_sight_five(dq, dr):
    outcomes = [outcome((dq * n, dr * n)) for n in (1, 3, 4, 5, 6)]
    assert outcomes == [(True, True), (True, True), (False, True), (False, True), (False, False)]


@pytest.mark.parametrize("cell", [(1, 1), (2, -1), (-1, -2)])
def test_a_hex_off_the_six_lines_cannot_be_hit(cell):
    assert outcome(cell) == (False, True)


@pytest.mark.parametrize("base", ["OCEAN", "LAKE"])
def test_water_blocks_neither_shots_nor_sight(base):
    assert outcome((3, -3), [ground((1, -1), base), ground((2, -2), base)]) == (True, True)


def test_a_mountain_blocks_shots_and_sight():
    assert outcome((3, -3), [ground((2, -2), "MOUNTAIN")]) == (False, False)


@pytest.mark.parametrize("side", [(1, 0), (0, 1)])
def test_a_line_along_an_edge_is_stopped_by_either_side(side):
    assert outcome((1, 1), [ground(side, "MOUNTAIN")]) == (False, False)


def cell_shot(cell, enemies, action=None, friends=(), **fields):
    """Under `modern`, from the origin: the event's type and target."""
    world = modern_board({"red": [piece(1, "RANGER", (0, 0)), *friends], "blue": enemies}, **fields)
    action = action or act("SHOOT", expected_cell=list(cell))
    event = play(world, {"red": plan({1: action})})["red"].events[0]
    return event.event_type, event.target_id


HIT, MISS = ("SHOT_HIT", uid(2)), ("SHOT_MISSED", None)


@pytest.mark.parametrize("cell", [(0, 3), (-3, 0), (3, 3), (-1, 1), (2, -2), (-3, -3)])
def test_a_modern_shot_flies_in_eight_directions(cell):
    assert cell_shot(cell, [piece(2, "WORKER", cell)]) == HIT


@pytest.mark.parametrize("cell", [(2, 1), (4, 4), (0, 4)])
def test_a_modern_shot_off_the_lines_or_too_far_misses_and_names_nobody(cell):
    assert cell_shot(cell, [piece(2, "WORKER", cell)]) == MISS


def test_only_an_obstacle_on_the_line_stops_a_modern_shot():
    enemies = [piece(2, "WORKER", (3, 3)), piece(3, "WORKER", (1, 1))]
    friends = [piece(4, "WORKER", (2, 2))]
    assert cell_shot((3, 3), enemies, friends=friends, obstacles=[[0, 1], [1, 0]]) == HIT
    assert cell_shot((3, 3), enemies, obstacles=[[2, 2]]) == MISS


@pytest.mark.parametrize(("hp", "victim"), [(1, 3), (2, 2)])
def test_a_cell_shot_hits_the_lowest_hp_and_then_the_lowest_id(hp, victim):
    enemies = [piece(3, "VANGUARD", (0, 2), hp=hp), piece(2, "WORKER", (0, 2))]
    assert cell_shot((0, 2), enemies) == ("SHOT_HIT", uid(victim))


def test_a_cell_shot_spares_friends():
    assert cell_shot((0, 2), [], friends=[piece(2, "WORKER", (0, 2))]) == MISS


def test_a_named_target_is_never_swapped_for_another():
    enemies = [piece(3, "WORKER", (0, 2), hp=1), piece(2, "WORKER", (0, 2))]
    assert cell_shot((0, 2), enemies, shoot(2, (0, 2))) == HIT
    assert cell_shot((0, 2), enemies, shoot(9, (0, 2))) == ("SHOT_MISSED", uid(9))


@pytest.mark.parametrize(
    ("action", "reason"),
    [(shoot(0, (0, 1)), "TARGET_ID_REQUIRED"), (act("SHOOT"), "EXPECTED_CELL_REQUIRED")],
)
def test_a_modern_shot_still_needs_a_cell_and_refuses_the_nil_id(action, reason):
    world = modern_board({"red": [piece(1, "RANGER", (0, 0))]})
    rejection = game_on(world).step({"red": plan({1: action})})["red"]
    assert rejection.details == [{"unit_id": uid(1), "reason": reason}]
