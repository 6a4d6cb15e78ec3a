"""A `View` as arrays of a fixed shape. Trained policies depend on the layout: do not change it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain, product
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from fogline.engine.geometry.grid import ORIGIN, Cell, disc
from fogline.engine.model.pieces import Piece
from fogline.engine.model.rules import CELL_CAPACITY, Rules
from fogline.engine.terrain.walled_map import WalledMap
from fogline.engine.views.player_view import View
from fogline.engine.whole_numbers import as_whole

DEFAULT_MAX_UNITS = 16
Observation = dict[str, NDArray[np.float32]]
Marks = list[tuple[Collection[Cell], int, float]]
"""Cells, a channel, and the amount to add to that channel in each of the cells."""

DEFAULT_RADIUS = 5

# The channels of a window. One per kind of own object follows, and then one per kind of enemy.
VISIBLE, IMPASSABLE, EXTRA_COST, RESOURCE, BEACON, ENEMY_HEALTH, FIRST_KIND = range(7)
ZONE = -1
"""Only rules with a zone have this last channel, and the zone's features of an object."""
_OBJECT_FEATURES, _ZONE_FEATURES = 13, 3
_PLAYER_FEATURES = 10


def filled_slots(view: View, max_units: int) -> list[tuple[int, Piece]]:
    """Each object's row in observations, masks and actions: the Core in 0, then Units by id."""
    units = list(enumerate(view.units[:max_units], 1))
    return [(0, view.core), *units] if view.core else units


def observation_space(rules: Rules, max_units: int, radius: int) -> spaces.Space[Any]:
    shapes = _shapes(rules, max_units, radius)
    return spaces.Dict({key: spaces.Box(-1, 1, shape, np.float32) for key, shape in shapes.items()})


def encode_view(
    view: View, *, max_units: int = DEFAULT_MAX_UNITS, radius: int = DEFAULT_RADIUS
) -> Observation:
    """The arrays `player`, `objects` and `windows`, as docs/bots/learning.md describes them."""
    max_units, radius = as_whole(max_units), as_whole(radius)
    shapes = _shapes(view.rules, max_units, radius)
    observation = {key: np.zeros(shape, np.float32) for key, shape in shapes.items()}
    observation["player"][:] = _player_features(view)
    centres = {}
    for slot, piece in filled_slots(view, max_units):
        observation["objects"][slot] = _object_features(view, piece)
        centres[slot] = piece.position
    if centres:
        marks = _object_marks(view) + _ground_marks(view, centres.values(), radius)
        _draw_windows(observation["windows"], centres, marks)
    return observation


def holds_beacon(view: View) -> bool:
    return any(p.controlled and p.id == view.beacon.carrier_id for p in view.objects)


def _shapes(rules: Rules, max_units: int, radius: int) -> dict[str, tuple[int, ...]]:
    for name, value in ("max_units", max_units), ("radius", radius):
        if not isinstance(value, int) or value < 0:
            raise ValueError(f"{name} must be a whole number from 0, not {value!r}")
    slots, kinds, side = 1 + max_units, len(rules.kinds), 2 * radius + 1
    has_zone = rules.zone_radius is not None
    return {
        "player": (_PLAYER_FEATURES,),
        "objects": (slots, _OBJECT_FEATURES + kinds + has_zone * _ZONE_FEATURES),
        "windows": (slots, FIRST_KIND + 2 * kinds + has_zone, side, side),
    }


def _squash(value: float, half: float) -> float:
    """Fit any number between -1 and 1, so that `half` becomes 0.5."""
    return value / (abs(value) + half)


def _player_features(view: View) -> list[float]:
    scores, last_tick = view.scores, view.last_tick
    return [
        1 if last_tick is None else max(0, last_tick + 1 - view.tick) / last_tick,
        _squash(view.resources, 20),
        _squash(len(view.units), 10),
        _squash(max(0, (view.respawn_at_tick or 0) - view.tick), 10),
        holds_beacon(view),
        view.beacon.status == "CARRIED" and not holds_beacon(view),
        _squash(scores.beacon_ticks, 100),
        _squash(scores.cores_destroyed, 1),
        _squash(scores.damage, 20),
        _squash(scores.deposited, 20),
    ]


def _object_features(view: View, piece: Piece) -> list[float]:
    rules, (x, y) = view.rules, piece.position

    def towards(cell: Cell) -> tuple[float, float]:
        return _squash(cell[0] - x, 2), _squash(cell[1] - y, 2)

    def towards_nearest(cells: Iterable[Cell]) -> tuple[float, float]:
        # The cell breaks ties, since the order of a set is not the same everywhere.
        return towards(
            min(cells, key=lambda c: (rules.grid.distance(c, (x, y)), c), default=(x, y))
        )

    return [
        piece.hp / rules.kinds[piece.type].hp,
        piece.shield / max(1, rules.shield, rules.beacon_shield),
        _squash(piece.cargo, 1),
        piece.migration.progress / rules.migration_ticks if piece.migration else 0,
        piece.id == view.beacon.carrier_id,
        *towards(view.beacon.position),
        *towards((view.core or piece).position),
        *towards_nearest(view.resource_cells),
        *towards_nearest(enemy.position for enemy in view.enemies),
        *(piece.type == kind for kind in sorted(rules.kinds)),
        *(() if rules.zone_radius is None else (*towards(ORIGIN), rules.in_zone((x, y)))),
    ]


def _object_marks(view: View) -> Marks:
    kinds = sorted(view.rules.kinds)
    marks: Marks = [([view.beacon.position], BEACON, 1)]
    for piece in view.objects:
        channel = FIRST_KIND + kinds.index(piece.type) + (0 if piece.controlled else len(kinds))
        marks.append(([piece.position], channel, 1 / CELL_CAPACITY))
    for enemy in view.enemies:
        health = _squash(enemy.hp + enemy.shield, 4)
        marks.append(([enemy.position], ENEMY_HEALTH, health / CELL_CAPACITY))
    return marks


def _ground_marks(view: View, centres: Iterable[Cell], radius: int) -> Marks:
    marks: Marks = [(view.visible, VISIBLE, 1), (view.resource_cells, RESOURCE, 1)]
    if view.rules.zone_radius is not None:
        marks.append((disc(view.rules.grid, view.rules.zone_radius), ZONE, 1))
    if not view.explored:
        # All ground costs the same, and this is much faster than asking for each cell's.
        return [*marks, (view.obstacles | _wall_in_windows(view, centres, radius), IMPASSABLE, 1)]
    by_cost = defaultdict(list)
    for cell in _in_windows(centres, radius):
        by_cost[known_cost(view, cell)].append(cell)
    for cost, cells in by_cost.items():
        marks.append((cells, EXTRA_COST, 1 - 1 / cost) if cost else (cells, IMPASSABLE, 1))
    return marks


def _wall_in_windows(view: View, centres: Iterable[Cell], radius: int) -> set[Cell]:
    if not isinstance(walled := view.rules.map, WalledMap):
        return set()
    near_wall = (cell for cell in centres if max(map(abs, cell)) + radius > walled.radius)
    return {cell for cell in _in_windows(near_wall, radius) if not walled.contains(cell)}


def _in_windows(centres: Iterable[Cell], radius: int) -> set[Cell]:
    cells: set[Cell] = set()
    for x, y in centres:
        cells.update(product(range(x - radius, x + radius + 1), range(y - radius, y + radius + 1)))
    return cells


def _draw_windows(windows: NDArray[np.float32], centres: dict[int, Cell], marks: Marks) -> None:
    """Add each mark to every window that holds its cell. `centres` is keyed by slot."""
    groups, channels, amounts = zip(*marks, strict=True)
    group_of = np.repeat(range(len(groups)), list(map(len, groups)))
    cells = np.fromiter(chain.from_iterable(chain(*groups)), np.int64).reshape(-1, 2)
    side = windows.shape[-1]
    # Each has a row per window and a column per marked cell.
    x, y = cells.T[:, None, :] - np.array(list(centres.values())).T[:, :, None] + side // 2
    inside = (x >= 0) & (x < side) & (y >= 0) & (y < side)
    window, cell = inside.nonzero()
    slot, group = np.take(list(centres), window), group_of[cell]
    places = slot, np.take(channels, group), y[inside], x[inside]
    np.add.at(windows, places, np.array(amounts, np.float32)[group])


def known_cost(view: View, cell: Cell) -> int:
    """The cost to enter a cell: 0 if it is impassable or off the map, and 1 if it is unknown."""
    if ground := view.ground(cell):
        return ground.cost or 0
    if isinstance(view.rules.map, WalledMap):
        return int(view.rules.map.contains(cell))
    return int(view.map_radius is None or view.rules.grid.length(*cell) <= view.map_radius)
