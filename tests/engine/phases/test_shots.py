import pytest

from fogline.engine.grid import HEX
from tests.boards import ground, hex_board, piece, plan, play, shoot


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
