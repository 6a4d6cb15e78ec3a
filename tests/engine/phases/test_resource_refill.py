from fogline.engine.geometry.chunks import cells_in
from tests.boards import act, modern_board, outcomes, piece, pile, plan, play

HARVEST = {"red": plan({1: act("HARVEST")})}


def resources(world):
    return set(cells_in((0, 0), world.terrain.resources((0, 0))))


def test_a_used_point_is_replaced_in_its_chunk_after_every_fourth_tick_and_only_once():
    world = modern_board({"red": [piece(1, "WORKER", (1, 1))]}, resources=[[1, 1], [9, 9]])
    counts = []
    for tick in range(1, 10):
        play(world, HARVEST if tick == 1 else {})
        counts.append(len(resources(world)))
        assert (9, 9) in resources(world)
    assert counts == [1, 1, 1, 2, 2, 2, 2, 2, 2]


def test_a_point_used_in_a_fourth_tick_is_replaced_at_once_without_an_event():
    world = modern_board({"red": [piece(1, "WORKER", (1, 1))]}, resources=[[1, 1]], tick=8)
    assert len(outcomes(play(world, HARVEST)["red"])) == 1
    assert len(resources(world)) == 1


def test_a_pile_is_not_replaced():
    world = modern_board({"red": [piece(1, "WORKER", (1, 1))]}, piles=[pile((1, 1), 1)], tick=4)
    play(world, HARVEST)
    assert resources(world) == set()


def test_a_replacement_may_lie_under_a_unit_but_not_under_a_core_or_on_another_point():
    open_cells = [(0, 0), (1, 1), (2, 2), (3, 3)]
    walls = [[x, y] for x in range(32) for y in range(32) if (x, y) not in open_cells]
    red = [piece(1, "WORKER", (1, 1)), piece(2, "CORE", (2, 2))]
    for tick in range(4, 40, 4):
        world = modern_board({"red": red}, obstacles=walls, resources=[[1, 1], [3, 3]], tick=tick)
        play(world, HARVEST)
        assert resources(world) == {(1, 1), (3, 3)}
