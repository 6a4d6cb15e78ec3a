"""A `View` as arrays of a fixed shape. Trained policies depend on the layout: do not change it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fogline.engine.env.slots import FIRST_KIND, TO_BEACON, TO_CORE, TO_ORIGIN, Array, Slots, squash
from fogline.engine.model.rules import Rules
from fogline.engine.views.player_view import View
from fogline.engine.whole_numbers import as_whole

DEFAULT_MAX_UNITS, DEFAULT_RADIUS = 16, 5
Observation = dict[str, NDArray[np.float32]]
_PLAYER_FEATURES, _OBJECT_FEATURES, _ZONE_FEATURES = 10, 13, 3


def encode_view(
    view: View, *, max_units: int = DEFAULT_MAX_UNITS, radius: int = DEFAULT_RADIUS
) -> Observation:
    """The arrays `player`, `objects` and `windows`, as docs/bots/learning.md describes them."""
    return Encoder(view.rules, max_units, radius).encode(view)[0]


class Encoder:
    def __init__(self, rules: Rules, max_units: int, radius: int) -> None:
        self.max_units, self.radius = as_whole(max_units), as_whole(radius)
        for name, value in ("max_units", self.max_units), ("radius", self.radius):
            if not isinstance(value, int) or value < 0:
                raise ValueError(f"{name} must be a whole number from 0, not {value!r}")
        slots, kinds, side = 1 + self.max_units, len(rules.kinds), 2 * self.radius + 1
        has_zone = rules.zone_radius is not None
        self.shapes = {
            "player": (_PLAYER_FEATURES,),
            "objects": (slots, _OBJECT_FEATURES + kinds + has_zone * _ZONE_FEATURES),
            "windows": (slots, FIRST_KIND + 2 * kinds + has_zone, side, side),
        }

    def encode(self, view: View) -> tuple[Observation, Slots | None]:
        """The observation, and the slots that it was made from, which a mask can use too."""
        observation = {key: np.zeros(shape, np.float32) for key, shape in self.shapes.items()}
        slots = Slots(view, self.max_units, self.radius) if view.objects else None
        observation["player"][:] = _player_features(view, len(slots.own) - 1 if slots else 0)
        if slots:
            filled, channels, *_ = slots.windows.shape
            _fill_objects(observation["objects"][:filled], slots)
            span = slice(slots.reach - self.radius, slots.reach + self.radius + 1)
            observation["windows"][:filled, :channels] = slots.windows[:, :, span, span]
            if view.rules.zone_radius is not None:
                zone: Any = view.rules.in_zone(slots.window_cells())
                observation["windows"][:filled, -1] = zone[:, span, span]
        return observation, slots


def holds_beacon(view: View) -> bool:
    carrier = view.beacon.carrier_id
    return carrier is not None and any(p.controlled and p.id == carrier for p in view.objects)


def _player_features(view: View, units: int) -> list[float]:
    scores, last_tick = view.scores, view.last_tick
    return [
        1 if last_tick is None else max(0, last_tick + 1 - view.tick) / last_tick,
        squash(view.resources, 20),
        squash(units, 10),
        squash(max(0, (view.respawn_at_tick or 0) - view.tick), 10),
        holds_beacon(view),
        view.beacon.status == "CARRIED" and not holds_beacon(view),
        squash(scores.beacon_ticks, 100),
        squash(scores.cores_destroyed, 1),
        squash(scores.damage, 20),
        squash(scores.deposited, 20),
    ]


def _fill_objects(objects: Array, slots: Slots) -> None:
    rules, core, carrier = slots.view.rules, slots.pieces[0], slots.view.beacon.carrier_id
    cells: Any = objects.data  # Faster than the array, for one number at a time.
    cells[0, 1] = core.shield / max(1, rules.shield, rules.beacon_shield)
    cells[0, 3] = core.migration.progress / rules.migration_ticks if core.migration else 0
    for slot, piece in enumerate(slots.pieces):
        cells[slot, 0] = piece.hp / rules.kinds[piece.type].hp
        if piece.cargo:
            cells[slot, 2] = squash(piece.cargo, 1)
        if piece.id == carrier:
            cells[slot, 4] = 1
        cells[slot, _OBJECT_FEATURES + slots.kinds[slot]] = 1
    columns, towards = objects.T, squash(slots.offsets, 2)
    columns[5:7], columns[7:9] = towards[:, :, TO_BEACON], towards[:, :, TO_CORE]
    for column, group in (9, slots.to_resources), (11, slots.to_enemies):
        if group.start < group.stop:
            offsets: Any = slots.offsets[:, :, group]
            distances: Any = rules.grid.length(offsets[0], offsets[1])
            nearest = towards[:, :, group][:, np.arange(len(objects)), distances.argmin(1)]
            columns[column : column + 2] = nearest
    if rules.zone_radius is not None:
        columns[-_ZONE_FEATURES:-1] = towards[:, :, TO_ORIGIN]
        columns[-1] = [rules.in_zone(piece.position) for piece in slots.pieces]
