import pytest

from fogline.engine import Knowledge
from tests.engine.navigation.boards import knowledge_of, square_world, view_of


def test_terrain_is_remembered_out_of_sight():
    knowledge = knowledge_of(
        square_world([("WORKER", (0, 0))], obstacles=[(1, 0)], resources=[(-1, -1)])
    )
    knowledge.update(view_of(square_world([("WORKER", (40, 0))])))
    assert knowledge.resource_cells() == [(-1, -1)]
    assert [knowledge.cost(cell) for cell in [(0, 1), (1, 0), (2, 0)]] == [1, None, None]
    assert knowledge.is_explored((1, 0))
    assert not knowledge.is_explored((2, 0))


def test_what_is_seen_now_replaces_what_was_remembered():
    knowledge = knowledge_of(square_world([("WORKER", (0, 0))], resources=[(1, 0), (0, 1)]))
    knowledge.update(view_of(square_world([("WORKER", (0, 0))], resources=[(0, 1)])))
    assert knowledge.resource_cells() == [(0, 1)]


def test_knowledge_without_a_view_says_what_to_do():
    with pytest.raises(RuntimeError, match="update"):
        _ = Knowledge().view
