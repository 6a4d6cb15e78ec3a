"""A `View` as arrays of a fixed shape. Trained policies depend on the layout: do not change it."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from fogline.engine.env.slots import DEFAULT_MAX_UNITS, filled_slots
from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.model.rules import CELL_CAPACITY, Rules
from fogline.engine.views.player_view import View

Observation = dict[str, NDArray[np.float32]]

DEFAULT_RADIUS = 5

# The channels of a window. One per kind of own object follows, and then one per kind of enemy.
VISIBLE, IMPASSABLE, EXTRA_COST, RESOURCE, BEACON, ENEMY_HEALTH, FIRST_KIND = range(7)
_OBJECT_FEATURES = 13
_PLAYER_FEATURES = 10


def observation_space(rules: Rules, max_units: int, radius: int) -> spaces.Space[Any]:
    shapes = _shapes(rules, max_units, radius)
    return spaces.Dict({key: spaces.Box(-1, 1, shape, np.float32) for key, shape in shapes.items()})


def encode_view(
    view: View, *, max_units: int = DEFAULT_MAX_UNITS, radius: int = DEFAULT_RADIUS
) -> Observation:
    """The arrays `player`, `objects` and `windows`, as docs/bots/learning.md describes them."""
    shapes = _shapes(view.rules, max_units, radius)
    observation = {key: np.zeros(shape, np.float32) for key, shape in shapes.items()}
    observation["player"][:] = _player_features(view)
    marks = _marks(view)
    cost_at = cache(partial(known_cost, view))  # Windows overlap.
    for slot, piece in filled_slots(view, max_units):
        observation["objects"][slot] = _object_features(view, piece)
        _draw_window(observation["windows"][slot], view, piece.position, marks, cost_at)
    return observation


def holds_beacon(view: View) -> bool:
    return any(p.controlled and p.id == view.beacon.carrier_id for p in view.objects)


def _shapes(rules: Rules, max_units: int, radius: int) -> dict[str, tuple[int, ...]]:
    for name, value in ("max_units", max_units), ("radius", radius):
        if not isinstance(value, int) or value < 0:
            raise ValueError(f"{name} must be a whole number from 0, not {value!r}")
    slots, kinds, side = 1 + max_units, len(rules.kinds), 2 * radius + 1
    return {
        "player": (_PLAYER_FEATURES,),
        "objects": (slots, _OBJECT_FEATURES + kinds),
        "windows": (slots, FIRST_KIND + 2 * kinds, side, side),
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
    ]


def _marks(view: View) -> list[tuple[Cell, int, float]]:
    """What lies on the ground, as amounts to add to a cell's channel."""
    kinds = sorted(view.rules.kinds)
    marks = [(cell, RESOURCE, 1.0) for cell in view.resource_cells]
    marks.append((view.beacon.position, BEACON, 1))
    for piece in view.objects:
        channel = FIRST_KIND + kinds.index(piece.type) + (0 if piece.controlled else len(kinds))
        marks.append((piece.position, channel, 1 / CELL_CAPACITY))
    for enemy in view.enemies:
        health = _squash(enemy.hp + enemy.shield, 4)
        marks.append((enemy.position, ENEMY_HEALTH, health / CELL_CAPACITY))
    return marks


def _draw_window(
    window: NDArray[np.float32],
    view: View,
    centre: Cell,
    marks: list[tuple[Cell, int, float]],
    cost_at: Callable[[Cell], int],
) -> None:
    side = window.shape[-1]
    left, top = centre[0] - side // 2, centre[1] - side // 2
    cells = [(x, y) for y in range(top, top + side) for x in range(left, left + side)]
    visible = view.visible
    window[VISIBLE].flat = [cell in visible for cell in cells]
    if view.explored:
        costs = np.array(list(map(cost_at, cells))).reshape(side, side)
        window[IMPASSABLE] = costs == 0
        window[EXTRA_COST] = 1 - 1 / np.maximum(costs, 1)
    else:
        # All ground costs the same, and this is much faster than asking for each cell's.
        obstacles = view.obstacles
        window[IMPASSABLE].flat = [cell in obstacles for cell in cells]
    for (x, y), channel, amount in marks:
        if 0 <= x - left < side and 0 <= y - top < side:
            window[channel, y - top, x - left] += amount


def known_cost(view: View, cell: Cell) -> int:
    """The cost to enter a cell: 0 if it is impassable or off the map, and 1 if it is unknown."""
    if ground := view.ground(cell):
        return ground.cost or 0
    return int(view.map_radius is None or view.rules.grid.length(*cell) <= view.map_radius)
