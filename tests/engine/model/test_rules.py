import pytest

from fogline.engine.geometry.grid import INT64_MAX
from fogline.engine.rulesets import CLASSIC, MODERN


@pytest.mark.parametrize(
    ("population", "prices"),
    [
        (0, (5, 10, 12)),
        (19, (5, 10, 12)),
        (20, (7, 13, 16)),
        (24, (7, 13, 16)),
        (25, (8, 17, 20)),
        (30, (11, 22, 26)),
        (100, (433, 865, 1038)),
    ],
)
def test_modern_prices_rise_exactly_and_round_half_up_once(population, prices):
    assert tuple(MODERN.price(t, population) for t in ("WORKER", "VANGUARD", "RANGER")) == prices


def test_a_price_always_fits_in_64_bits():
    assert MODERN.price("RANGER", 5000) == INT64_MAX


def test_modern_storage_is_five_a_unit_and_at_least_ten():
    assert [MODERN.capacity(population) for population in (0, 2, 3, 20)] == [10, 10, 15, 100]


def test_classic_has_flat_prices_and_no_limit_and_modern_no_upkeep():
    assert (CLASSIC.price("WORKER", 100), CLASSIC.capacity(1), MODERN.upkeep(100)) == (5, None, 0)
