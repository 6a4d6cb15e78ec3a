"""What a cell's ground can be, as one byte: a base, plus a bit for each feature.

`classic` uses only `EMPTY` and `OBSTACLE`. Resources are a layer on top.
"""

from collections.abc import Iterable

from msgspec import Struct

# In the order of their codes, with the cost to enter. 0 is impassable.
BASE_COSTS = {
    "GRASSLAND": 1,
    "MOUNTAIN": 0,
    "PLAINS": 1,
    "COAST": 1,
    "DESERT": 2,
    "TUNDRA": 2,
    "WETLANDS": 2,
    "SNOW": 3,
    "OCEAN": 0,
    "LAKE": 0,
}
BASES = tuple(BASE_COSTS)
FEATURES = ("FOREST", "JUNGLE", "WETLANDS", "HILLS")
"""Each adds 1 to the cost. Impassable ground has none."""

EMPTY, OBSTACLE = BASES.index("GRASSLAND"), BASES.index("MOUNTAIN")
UNEXPLORED, OUTSIDE = 14, 15
_BASE_BITS, _FIRST_FEATURE = 0x0F, 0x10


class Ground(Struct, frozen=True):
    base: str
    features: tuple[str, ...]
    cost: int | None
    """To enter the cell; None if it is impassable."""


def code_of(base: str, features: Iterable[str] = ()) -> int:
    return BASES.index(base) | sum(_FIRST_FEATURE << FEATURES.index(name) for name in set(features))


def _describe(code: int) -> Ground | None:
    if code & _BASE_BITS >= len(BASES):
        return None
    base = BASES[code & _BASE_BITS]
    features = tuple(name for bit, name in enumerate(FEATURES) if code & _FIRST_FEATURE << bit)
    return Ground(base, features, BASE_COSTS[base] + len(features) if BASE_COSTS[base] else None)


GROUNDS = tuple(map(_describe, range(256)))
"""By code; None for `UNEXPLORED` and `OUTSIDE`."""
COSTS = bytes((ground and ground.cost) or 0 for ground in GROUNDS)
IMPASSABLE = frozenset(code for code, cost in enumerate(COSTS) if not cost)
