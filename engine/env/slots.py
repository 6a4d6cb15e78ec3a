"""A `View` as each slot sees it: the arrays that observations and masks are both made from."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise, product
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fogline.engine.geometry.chunks import AROUND, SIDE, chunk_of
from fogline.engine.geometry.grid import ORIGIN, Cell
from fogline.engine.model.explored import UNEXPLORED_CHUNK
from fogline.engine.model.rules import CELL_CAPACITY, Rules
from fogline.engine.terrain.ground import COSTS, GROUNDS
from fogline.engine.terrain.line_of_sight import HIDDEN, SEEN_OBSTACLE, SEEN_RESOURCE, sight_table
from fogline.engine.terrain.walled_map import WalledMap
from fogline.engine.views.player_view import View

Array = NDArray[Any]

# The channels of a window. One per kind of own object follows, and then one per kind of enemy.
VISIBLE, IMPASSABLE, EXTRA_COST, RESOURCE, BEACON, ENEMY_HEALTH, FIRST_KIND = range(7)
TO_BEACON, TO_ORIGIN, TO_CORE = 0, 1, -1
_CODES_IN_BYTE = (np.arange(256)[:, None] >> [0, 2, 4, 6] & 3).astype(np.uint8).view(np.uint32)
_COSTS, _IS_KNOWN = np.frombuffer(COSTS, np.uint8), np.array(list(map(bool, GROUNDS)))
_FAR = 2**48
"""Longer gaps between objects are cut to this, so that no distance overflows."""


def squash(value: Any, half: float) -> Any:
    """Fit any number between -1 and 1, so that `half` becomes 0.5."""
    return value / (abs(value) + half)


class Slots:
    """Each array has a row per filled slot: the Core, then Units by id. The view needs a Core."""

    def __init__(self, view: View, max_units: int, radius: int) -> None:
        self.view, self._sights = view, _sights_of(view.rules)
        self.own = [piece for piece in view.objects if piece.controlled]
        self.pieces, self.enemies = self.own[: 1 + max_units], view.objects[len(self.own) :]
        self.kinds = [self._sights.kind_numbers[piece.type] for piece in view.objects]
        self.positions = [piece.position for piece in view.objects]
        self.resources: set[Cell] = set()
        self.reach = max(radius, view.rules.movement_points)
        """How far `windows` reach: masks need every cell that a step can go to."""
        self.windows = self._windows_in_sight()
        """[slot, channel, y, x], without the enemies' kinds if there is none in sight."""
        # Sorted, so that the first of the nearest is the same one everywhere.
        targets = [view.beacon.position, ORIGIN, *sorted(self.resources)]
        targets += sorted(self.positions[len(self.own) :])
        cells = np.array(_closed_up(targets + self.positions[: len(self.pieces)], _FAR))
        first_enemy, core = len(targets) - len(self.enemies), len(targets)
        self.offsets = cells[:, None, : core + 1] - cells[:, core:, None]
        """[x or y, slot, target]: the Beacon, the origin, the resources, the enemies, the Core."""
        self.to_resources, self.to_enemies = slice(2, first_enemy), slice(first_enemy, core)
        self._add_known_ground()

    def window_cells(self) -> Any:
        """The x and the y of each cell of the windows."""
        x, y = np.arange(-self.reach, self.reach + 1) - self.offsets[:, :, TO_ORIGIN, None]
        return x[:, None, :], y[:, :, None]

    def _windows_in_sight(self) -> Array:
        """Draw everything once on a canvas, [channel, place], and cut the windows out of it."""
        margin, side = max(self.reach, self._sights.longest), 2 * self.reach + 1
        cells, gap = [*self.positions, self.view.beacon.position], 2 * margin + 1
        if len(self.own) > len(self.pieces):
            cells = _far_ones_together(cells, len(self.pieces), gap)
        xs, ys = _closed_up(cells, gap)
        left, top = min(xs) - margin, min(ys) - margin
        width, height = max(xs) + margin + 1 - left, max(ys) + margin + 1 - top
        places = [(y - top) * width + x - left for x, y in zip(xs, ys, strict=True)]
        channels = FIRST_KIND + len(self.view.rules.kinds) * (2 if self.enemies else 1)
        canvas = np.zeros((channels, width * height), np.float32)
        self._draw_objects(canvas, places)
        centres = np.array(places[: len(self.own)])
        self._draw_sights(canvas, centres, width)
        # A window at each place, without a copy. `sliding_window_view` takes longer than the cut.
        corner, (channel, cell) = self.reach * (width + 1), canvas.strides
        shape = width * height - 2 * corner, channels, side, side
        windows = np.ndarray(shape, np.float32, canvas, 0, (cell, channel, cell * width, cell))
        cut: Array = windows[centres[: len(self.pieces)] - corner]
        return cut

    def _draw_objects(self, canvas: Array, places: list[int]) -> None:
        cells: Any = canvas.data  # Faster than the array, for one cell at a time.
        cells[BEACON, places[-1]] = 1
        for piece, kind, place in zip(self.view.objects, self.kinds, places, strict=False):
            if not piece.controlled:
                kind += len(self.view.rules.kinds)
                canvas[ENEMY_HEALTH, place] += squash(piece.hp + piece.shield, 4) / CELL_CAPACITY
            cells[FIRST_KIND + kind, place] += 1 / CELL_CAPACITY

    def _draw_sights(self, canvas: Array, centres: Array, width: int) -> None:
        size, offsets = self._sights.size, self._sights.offsets
        packed = b"".join([piece.sight.ljust(size, b"\0") for piece in self.own])
        codes = _CODES_IN_BYTE.take(np.frombuffer(packed, np.uint8)).view(np.uint8)
        steps = self._sights.steps(width).take(self.kinds[: len(centres)], 0)
        places = (steps + centres[:, None]).ravel()
        canvas[VISIBLE][places[codes != HIDDEN]] = 1
        canvas[IMPASSABLE][places[codes == SEEN_OBSTACLE]] = 1
        for index in (codes == SEEN_RESOURCE).nonzero()[0].tolist():
            viewer, number = divmod(index, 4 * size)
            (x, y), (dx, dy) = self.positions[viewer], offsets[self.kinds[viewer]][number]
            self.resources.add((x + dx, y + dy))
            canvas[RESOURCE, places[index]] = 1

    def _add_known_ground(self) -> None:
        view, windows = self.view, self.windows
        if isinstance(walled := view.rules.map, WalledMap):
            x, y = (np.minimum(abs(axis), walled.radius + 1) for axis in self.window_cells())
            windows[:, IMPASSABLE][_wall_of(walled)[x, y]] = 1
        elif view.map_radius is not None:
            windows[:, IMPASSABLE][
                view.rules.grid.length(*self.window_cells()) > view.map_radius
            ] = 1
        if view.explored:
            ground = self._explored_windows()
            costs = _COSTS.take(ground)
            np.copyto(windows[:, IMPASSABLE], costs == 0, where=_IS_KNOWN.take(ground))
            windows[:, EXTRA_COST] = 1 - 1 / np.maximum(costs, 1)

    def _explored_windows(self) -> Array:
        """The codes of the ground, from the block of chunks that each window lies in."""
        span = range(2 * self.reach // SIDE + 2)
        corners = [(x - self.reach, y - self.reach) for x, y in self.positions[: len(self.pieces)]]
        chunks = b"".join(
            self.view.explored.get((x + dx, y + dy), UNEXPLORED_CHUNK)
            for (x, y), dy, dx in product(map(chunk_of, corners), span, span)
        )
        ground = np.frombuffer(chunks, np.uint8).reshape(-1, len(span), len(span), SIDE, SIDE)
        starts = np.array(corners).T[:, :, None] % SIDE
        (key_x, key_y), (x, y) = np.divmod(starts + np.arange(2 * self.reach + 1), SIDE)
        slot = np.arange(len(corners))[:, None, None]
        codes: Array = ground[slot, key_y[:, :, None], key_x[:, None], y[:, :, None], x[:, None]]
        return codes


class _Sights:
    """By kind, the cell of each code in a sight. Padding stands for the viewer's own cell."""

    def __init__(self, rules: Rules) -> None:
        self.kind_numbers = {name: number for number, name in enumerate(sorted(rules.kinds))}
        self.longest = max(kind.sight for kind in rules.kinds.values())
        self.size = sight_table(rules.grid, self.longest).size
        tables = [sight_table(rules.grid, rules.kinds[name].sight) for name in self.kind_numbers]
        self.offsets = [t.offsets + (ORIGIN,) * (4 * self.size - len(t.offsets)) for t in tables]
        offsets = np.array(self.offsets)
        self.steps = lru_cache(lambda width: offsets @ (1, width))
        """The offsets as differences between places, on a canvas of a width."""


_sights_of = cache(_Sights)


@cache
def _wall_of(walled: WalledMap) -> Array:
    """Whether a cell is wall, by its absolute x and y, up to the wall's first cells."""
    span = range(walled.radius + 2)
    return np.array([[not walled.contains((x, y)) for y in span] for x in span])


def _far_ones_together(cells: list[Cell], slots: int, gap: int) -> list[Cell]:
    """With those far from all the first `slots` on one cell, so that the canvas stays small."""
    blocks = {(x // gap + i, y // gap + j) for x, y in cells[:slots] for i, j in AROUND}
    x, y = min(cells[:slots])
    aside = x - gap, y
    return [(x, y) if (x // gap, y // gap) in blocks else aside for x, y in cells]


def _closed_up(cells: list[Cell], gap: int) -> list[Sequence[int]]:
    """The xs and the ys. If they lie far apart, each gap longer than `gap` is cut to it."""
    axes: list[Sequence[int]] = []
    for values in zip(*cells, strict=True):
        ordered = sorted(values)
        if ordered[-1] - ordered[0] > 4 * gap:
            places = accumulate((min(b - a, gap) for a, b in pairwise(ordered)), initial=0)
            values = itemgetter(*values)(dict(zip(ordered, places, strict=True)))
        axes.append(values)
    return axes
