import pytest

from fogline.engine.model.serialization import checksum
from fogline.engine.scenarios.schema import ScenarioError
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.views.spectator_view import SpectatorView
from tests.boards import act, board, modern_board, piece, pile, plan, play

HARVEST = {"red": plan({1: act("HARVEST")})}


@pytest.mark.parametrize("watcher", [(29, 31), (33, 31), (31, 33), (32, 32)])
def test_a_stationary_unit_sees_a_point_go_even_from_the_next_chunk(watcher):
    players = {"red": [piece(1, "WORKER", (31, 31))], "blue": [piece(2, "WORKER", watcher)]}
    world = modern_board(players, resources=[[31, 31]])
    assert play(world)["blue"].resource_cells == {(31, 31)}
    assert play(world, HARVEST)["blue"].resource_cells == set()


def test_spectators_see_piles_and_not_used_points():
    red = [piece(1, "WORKER", (1, 1))]
    world = modern_board({"red": red}, resources=[[1, 1]], piles=[pile((2, 2), 1)])
    play(world, HARVEST)
    assert SpectatorView(ViewBuilder(world)).chunk((0, 0)).resources == [(2, 2)]


def test_changes_outlast_the_terrain_cache():
    red = [piece(1, "WORKER", (1, 1))]
    world = modern_board({"red": red}, resources=[[1, 1]], piles=[pile((2, 2), 1)])
    play(world, HARVEST)
    for x in range(600):
        world.terrain.chunk((x, 7))
    world.terrain.trim([])
    assert world.terrain.chunk_if_made((0, 0)) is None
    assert play(world)["red"].resource_cells == {(2, 2)}


def test_the_checksum_covers_piles_and_used_points():
    def of(used=None, **fields):
        world = modern_board({"red": []}, resources=[[1, 1], [2, 2]], **fields)
        if used:
            world.consumables.consume_point(world.terrain, used)
        return checksum(world)

    piled = [of(piles=[pile((1, 1), amount)]) for amount in (1, 2)]
    assert len({of(), of((1, 1)), of((2, 2)), *piled}) == 5


def test_a_recovered_pile_leaves_no_state_behind():
    world = modern_board({"red": [piece(1, "WORKER", (1, 1))]}, piles=[pile((1, 1), 1)])
    play(world, HARVEST)
    assert world.consumables.as_row() == [[], [], []]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"rules": "classic"}, "the classic rules have no cargo piles"),
        ({"obstacles": [[1, 1]]}, r"a pile lies in an obstacle at \[1, 1\]"),
        ({"piles": [pile((1, 1), 1)] * 2}, r"named twice - at `\$.piles\[1\]`"),
        ({"piles": [pile((1, 1), 0)]}, r"\$.piles\[0\].amount"),
    ],
)
def test_an_impossible_pile_is_refused(fields, cause):
    with pytest.raises(ScenarioError, match=cause):
        board({"red": []}, **{"rules": "modern", "piles": [pile((1, 1), 1)], **fields})
