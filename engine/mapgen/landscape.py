"""Terrain generator `landscape-1`: a continent of hexes in an ocean.

Five fields decide a cell: its distance from the `ocean`, folding, uplift, warmth and moisture.
Each is cut into a few bands, and `biomes` says what ground a combination of bands is.
"""

from functools import cache
from math import isqrt

from fogline.engine.dice import Dice
from fogline.engine.geometry.chunks import AREA, SIDE, ChunkKey
from fogline.engine.geometry.grid import HEX, ORIGIN
from fogline.engine.mapgen.biomes import ground_of
from fogline.engine.mapgen.noise import field_of, lanes_of, noise
from fogline.engine.mapgen.ocean import Ocean
from fogline.engine.mapgen.scatter import scattered_resources
from fogline.engine.terrain.connectivity import ReachableLand, passable_mask
from fogline.engine.terrain.ground import COSTS, EMPTY, OUTSIDE
from fogline.engine.terrain.terrain import (
    LARGEST_RADIUS,
    BoundedMap,
    Chunk,
    Density,
    Generator,
    within,
)

VERSION = "landscape-1"

# Octaves as {spacing: weight}. With the grain, each field's weights total 256.
_GRAIN = {4: 24}
_FOLDING = {32: 56, 16: 120, 8: 56}
_UPLIFT = {16: 104, 8: 128}
_MOISTURE = {32: 40, 16: 80, 8: 112}
# Warmth is this noise plus sunshine. On large maps, stronger noise hides the repeating belts.
_WEATHER = {16: 40, 8: 32}
_WIDE_WEATHER = {64: 40, 32: 40, 16: 24, 8: 16}

_WIDEST_CLIMATE = 84
"""Cells from the coldest belt to the hottest. On larger maps the belts repeat."""
_MOST_CANDIDATES = 32
_CENTRE_CHUNKS = [(-1, -1), (-1, 0), (0, -1), (0, 0)]


def radius_for(player_count: int) -> int:
    """A radius with room for the initial players, their respawns, and some who join late."""
    return min(LARGEST_RADIUS, isqrt(1200 + 560 * max(player_count, 1)))


def landscape(density: Density, dice: Dice, radius: int) -> Generator:
    """Tries candidate maps until the Beacon is not cut off on an islet or in a closed valley."""
    for number in range(_MOST_CANDIDATES):
        candidate = _Candidate(density, dice, radius, f"{VERSION} {number}")
        if candidate.has_open_centre():
            break
    return candidate.chunk


LANDSCAPE = BoundedMap(landscape, radius_for)


class _Candidate:
    def __init__(self, density: Density, dice: Dice, radius: int, label: str) -> None:
        self._density = density
        self._dice, self._radius, self._label = dice, radius, label
        self._climate_cells = min(radius * 4 // 5 + 1, _WIDEST_CLIMATE)
        self._weather = _WEATHER if self._climate_cells < _WIDEST_CLIMATE else _WIDE_WEATHER
        self._ocean = Ocean(dice, radius, label)

    def chunk(self, key: ChunkKey) -> Chunk:
        ground = within(self._radius, key, self._ground(key))
        rolls = self._dice.roll_bytes(2 * AREA, self._label, "resources", *key)
        resources = scattered_resources(self._density, rolls, key, HEX)
        return Chunk(ground, resources & passable_mask(ground))

    def has_open_centre(self) -> bool:
        """Whether the origin leads to nearly all land around it, and there is enough of that."""
        grounds = {key: self.chunk(key).ground for key in _CENTRE_CHUNKS}
        reachable_land = ReachableLand(
            lambda key: grounds.get(key, bytes([OUTSIDE]) * AREA), ORIGIN
        )
        reached = sum(reachable_land.cells_in(key).bit_count() for key in grounds)
        land = sum(passable_mask(ground).bit_count() for ground in grounds.values())
        cells = sum(AREA - ground.count(OUTSIDE) for ground in grounds.values())
        return 10 * reached >= 9 * land and 4 * reached >= min(3 * cells, 4 * self._radius**2)

    def _ground(self, key: ChunkKey) -> bytes:
        grain = noise(self._dice, f"{self._label} grain", key, _GRAIN)

        def field(name: str, octaves: dict[int, int], base: int = 0) -> bytes:
            return field_of(base + grain + noise(self._dice, f"{self._label} {name}", key, octaves))

        sun_weight = 256 - sum(_GRAIN.values()) - sum(self._weather.values())
        ground = ground_of(
            inland=self._ocean.distances(key),
            folding=field("folding", _FOLDING),
            uplift=field("uplift", _UPLIFT),
            warmth=field("weather", self._weather, sun_weight * lanes_of(self._sunshine(key))),
            moisture=field("moisture", _MOISTURE),
        )
        if key == (0, 0) and not COSTS[ground[0]]:
            return bytes([EMPTY]) + ground[1:]
        return ground

    def _sunshine(self, key: ChunkKey) -> bytes:
        """Greatest on the equator. A hex's latitude, in half cells, is q + 2r."""
        span = 2 * self._climate_cells
        wave, first = _sunshine_wave(span), (key[0] + 2 * key[1]) * SIDE
        starts = ((first + 2 * row) % (2 * span) for row in range(SIDE))
        return b"".join(wave[start : start + SIDE] for start in starts)


@cache
def _sunshine_wave(span: int) -> bytes:
    return bytes(255 * abs(n % (2 * span) - span) // span for n in range(2 * span + SIDE))
