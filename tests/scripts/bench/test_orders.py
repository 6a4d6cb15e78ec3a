import pytest

from fogline.scripts.bench.orders import TARGETS, measure_orders


@pytest.mark.parametrize("is_explored", [False, True])
@pytest.mark.parametrize("targets", TARGETS)
def test_every_kind_of_target_is_played_and_measured(targets, is_explored):
    assert measure_orders(2, targets, is_explored=is_explored, ticks=1) > 0
