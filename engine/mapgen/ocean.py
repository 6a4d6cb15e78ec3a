"""Where the ocean of `landscape-1` lies: wherever the land is low, and all around the rim."""

from functools import lru_cache
from itertools import product

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import (
    AREA,
    CORNER,
    SIDE,
    STRIDE,
    ChunkKey,
    mask_where,
    with_margin,
)
from fogline.engine.mapgen.noise import CELLS, field_of, noise
from fogline.engine.terrain.connectivity import spread

FAR_INLAND = 3

_HEIGHT = {64: 32, 32: 48, 16: 88, 8: 60, 4: 28}
_WIDEST_SHELF = 240
_SHELF_STEPS = 64
# The sea level, from the interior to the rim. It rises gently at first, which leaves bays and
# capes, and ends above the highest land.
_SEA_LEVELS = [
    72 + 56 * step**2 // _SHELF_STEPS**2 + 128 * step**12 // _SHELF_STEPS**12
    for step in range(_SHELF_STEPS + 1)
]
_IS_UNDER_INLAND_SEA = bytes(height < _SEA_LEVELS[0] for height in range(256))
_IS_DRY = bytes.maketrans(b"01", b"\1\0")
_CHUNKS_KEPT = 8192


class Ocean:
    def __init__(self, dice: Dice, radius: int, label: str) -> None:
        self._dice, self._label = dice, f"{label} height"
        # The sea rises between two circles, the outer of which lies just inside the map's edge.
        outer = radius * 13 // 15
        inner = max(outer // 3, outer - _WIDEST_SHELF)
        self._inner_squared, self._shelf_squared = inner**2, max(1, outer**2 - inner**2)
        self._water = lru_cache(_CHUNKS_KEPT)(self._find_water)

    def distances(self, key: ChunkKey) -> bytes:
        """The field of steps to the ocean, up to `FAR_INLAND`."""
        near, steps = with_margin(key, self._water), 0
        for _ in range(FAR_INLAND):
            digits = f"{near >> CORNER:0{SIDE * STRIDE}b}"[::-1].encode()
            rows = (digits[start : start + SIDE] for start in range(0, SIDE * STRIDE, STRIDE))
            steps += int.from_bytes(b"".join(rows).translate(_IS_DRY))
            near = spread(near)
        return steps.to_bytes(AREA)

    def _find_water(self, key: ChunkKey) -> int:
        heights = field_of(noise(self._dice, self._label, key, _HEIGHT))
        left, top = key[0] * SIDE, key[1] * SIDE
        corners = product((left, left + SIDE), (top, top + SIDE))
        if not any(self._shelf_step(q, r) for q, r in corners):
            return mask_where(heights.translate(_IS_UNDER_INLAND_SEA), 1)
        levels = (_SEA_LEVELS[self._shelf_step(left + q, top + r)] for q, r in CELLS)
        return mask_where(bytes(map(int.__lt__, heights, levels)), 1)

    def _shelf_step(self, q: int, r: int) -> int:
        beyond = q * q + q * r + r * r - self._inner_squared
        return min(_SHELF_STEPS, _SHELF_STEPS * beyond // self._shelf_squared) if beyond > 0 else 0
