import pytest

from fogline.engine.model.world import Entity, Player
from fogline.engine.phases.movement import resolve_conflicts
from fogline.engine.rulesets import CLASSIC

LENGTH = 100_000


@pytest.fixture(scope="module")
def chain():
    """Two players' Workers by turns, so that each can step only if the next one does."""
    owners, kind = [Player("red", None), Player("blue", None)], CLASSIC.kinds["WORKER"]
    return [Entity(f"{x:06}", x, owners[x % 2], kind, (x, 0), 2) for x in range(LENGTH + 1)]


def move_in_steps(workers):
    return {worker: (worker.position[0] + 1, 0) for worker in workers}


def test_a_chain_of_a_hundred_thousand_advances(chain):
    assert (
        resolve_conflicts(move_in_steps(chain), {worker.position: (worker,) for worker in chain})
        == {}
    )


@pytest.mark.parametrize("order", [1, -1])
def test_a_chain_of_a_hundred_thousand_stops_behind_one_who_stands(chain, order):
    failures = resolve_conflicts(
        move_in_steps(chain[:-1][::order]), {worker.position: (worker,) for worker in chain}
    )
    assert len(failures) == LENGTH
    assert set(failures.values()) == {"MOVE_DESTINATION_OCCUPIED"}
