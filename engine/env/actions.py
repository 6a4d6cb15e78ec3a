"""Actions as numbers: what each number means, which are worth choosing, and their `Plan`."""

from functools import cache
from itertools import product
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from fogline.engine.env.observations import (
    DEFAULT_MAX_UNITS,
    filled_slots,
    holds_beacon,
    known_cost,
)
from fogline.engine.geometry.grid import ORIGIN, Cell, disc
from fogline.engine.model.pieces import Piece
from fogline.engine.model.plans import Action, Plan
from fogline.engine.model.rules import Rules
from fogline.engine.phases.production import SHIELD_COST
from fogline.engine.views.player_view import View


@cache
def action_table(rules: Rules) -> tuple[Action, ...]:
    """The action that each number stands for, with cells as offsets from the actor. 0 is `WAIT`.

    Trained policies depend on this order, so it must not change for released rules.
    """
    distances = range(1, rules.shot_range + 1)
    choices: dict[str, list[Any]] = {
        "direction": list(rules.grid.directions),
        "unit_type": sorted(rules.kinds.keys() - {"CORE"}),
        "expected_cell": sorted(
            (x * n, y * n) for x, y in rules.shot_directions for n in distances
        ),
        "target": [cell for cell in disc(rules.grid, rules.movement_points) if cell != ORIGIN],
        "target_id": [None],  # `decode_action` chooses the target.
    }
    actions = [
        Action(action_type, **dict(zip(fields, values, strict=True)))
        for action_type, fields in sorted({**rules.unit_actions, **rules.core_actions}.items())
        if action_type != "WAIT"
        for values in product(*(choices[field] for field in fields))
    ]
    return Action("WAIT"), *actions


def action_mask(view: View, *, max_units: int = DEFAULT_MAX_UNITS) -> NDArray[np.bool_]:
    """Per slot and action number, whether the action could do something, as things stand."""
    mask = np.zeros((1 + int(max_units), len(action_table(view.rules))), np.bool_)
    mask[:, 0] = True
    for slot, piece in filled_slots(view, max_units):
        for number, action in _actions_of_kind(view.rules, piece.type).items():
            if _is_useful(view, piece, action, max_units):
                mask[slot, number] = True
    return mask


def decode_action(view: View, action: ArrayLike) -> Plan:
    """The plan for one action number per slot. An object that cannot take its action gets none."""
    numbers, count = np.asarray(action), len(action_table(view.rules))
    if numbers.ndim != 1 or numbers.dtype.kind not in "iu" or not numbers.size:
        raise ValueError(f"an action must be a row of integers, one per slot, not {action!r}")
    if numbers.min() < 0 or numbers.max() >= count:
        raise ValueError(f"these rules have the action numbers 0 to {count - 1}, not {action!r}")
    plan = Plan()
    for slot, piece in filled_slots(view, len(numbers) - 1):
        relative = _actions_of_kind(view.rules, piece.type).get(int(numbers[slot]))
        if relative and (absolute := _made_absolute(view, piece, relative)):
            plan.set(piece, absolute)
    return plan


@cache
def _actions_of_kind(rules: Rules, kind: str) -> dict[int, Action]:
    allowed = rules.kinds[kind].actions
    return {n: action for n, action in enumerate(action_table(rules)) if action.type in allowed}


def _made_absolute(view: View, piece: Piece, action: Action) -> Action | None:
    """With real cells for offsets. None for a shot that needs a target, and has none."""
    if action.target:
        return replace(action, target=_aimed_at(view.rules, piece, action))
    if action.expected_cell:
        cell = _aimed_at(view.rules, piece, action)
        if "target_id" in view.rules.optional_fields:
            return replace(action, expected_cell=cell)
        enemy = _likeliest_enemy(view, cell)
        return replace(action, expected_cell=cell, target_id=enemy.id) if enemy else None
    return action


def _aimed_at(rules: Rules, piece: Piece, action: Action) -> Cell:
    """The cell that the direction or offset of an action from the table points to."""
    if action.direction:
        return rules.grid.step(piece.position, action.direction)
    offset = action.target or action.expected_cell
    assert offset
    return piece.position[0] + offset[0], piece.position[1] + offset[1]


def _likeliest_enemy(view: View, cell: Cell) -> Piece | None:
    """Of the enemies in sight that can be in `cell` after moving: the nearest, then the weakest."""
    distance, reach = view.rules.grid.distance, view.rules.movement_points
    near = [enemy for enemy in view.enemies if distance(enemy.position, cell) <= reach]
    return min(near, key=lambda enemy: (distance(enemy.position, cell), enemy.hp), default=None)


def _is_useful(view: View, piece: Piece, action: Action, max_units: int) -> bool:
    rules, beacon = view.rules, view.beacon
    if piece.migration:
        return action.type in ("CANCEL_MOVE", "SELF_DESTRUCT")
    match action.type:
        case "MOVE" | "MOVE_TO" | "START_MOVE":
            return known_cost(view, _aimed_at(rules, piece, action)) > 0
        case "SHOOT" | "SWEEP":
            return bool(view.enemies and _likeliest_enemy(view, _aimed_at(rules, piece, action)))
        case "HARVEST":
            return not piece.cargo and piece.position in view.resource_cells
        case "DEPOSIT":
            return piece.cargo > 0 and _is_at_idle_core(view, piece)
        case "HEAL":
            is_hurt = piece.hp < rules.kinds[piece.type].hp
            return is_hurt and view.resources > 0 and _is_at_idle_core(view, piece)
        case "PICKUP_BEACON":
            return beacon.position == piece.position and beacon.status == "GROUND"
        case "DROP_BEACON":
            return beacon.carrier_id == piece.id
        case "SPAWN":
            assert action.unit_type
            return len(view.units) < max_units and view.resources >= view.price(action.unit_type)
        case "REPAIR_SHIELD":
            cap = rules.beacon_shield if holds_beacon(view) else rules.shield
            return piece.shield < cap and view.resources >= SHIELD_COST
        case "CANCEL_MOVE":
            return False
    return True


def _is_at_idle_core(view: View, piece: Piece) -> bool:
    core = view.core
    return core is not None and core.position == piece.position and not core.migration
