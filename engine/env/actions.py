"""Actions as numbers: what each number means, which are worth choosing, and their `Plan`."""

from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from fogline.engine.env.observations import DEFAULT_MAX_UNITS, holds_beacon
from fogline.engine.env.slots import IMPASSABLE, Array, Slots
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
    return mask_of(view, int(max_units), Slots(view, int(max_units), 0) if view.objects else None)


def mask_of(view: View, max_units: int, slots: Slots | None) -> NDArray[np.bool_]:
    table = _table_of(view.rules)
    mask = np.zeros((1 + max_units, table.size), np.bool_)
    if slots:
        filled, kinds = mask[: len(slots.pieces)], slots.kinds[: len(slots.pieces)]
        blocked = slots.windows.reshape(len(filled), -1).take(table.aimed_places(slots.reach), 1)
        np.greater(table.unless_blocked.take(kinds, 0), blocked, filled)
        if slots.enemies:
            gaps = slots.offsets[:, :, slots.to_enemies, None] - table.attack_offsets
            near = _is_in_reach(view.rules, gaps[0], gaps[1]).any(1)
            filled[:, table.attacks] = near & table.may_attack.take(kinds, 0)
        for slot, action in _useful_without_aim(slots, max_units):
            if number := table.numbers[slots.pieces[slot].type].get(action):
                filled[slot, number] = True
        if slots.pieces[0].migration:
            filled[0] &= table.while_migrating
    mask[:, 0] = True
    return mask


def decode_action(view: View, action: ArrayLike) -> Plan:
    """The plan for one action number per slot. An object that cannot take its action gets none."""
    numbers, table = np.asarray(action), _table_of(view.rules)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iu" or not numbers.size:
        raise ValueError(f"an action must be a row of integers, one per slot, not {action!r}")
    chosen, last = numbers.tolist(), table.size - 1
    if min(chosen) < 0 or max(chosen) > last:
        raise ValueError(f"these rules have the action numbers 0 to {last}, not {action!r}")
    plan = Plan()
    for piece, number in zip(view.objects, chosen, strict=False):
        if piece.controlled and (found := table.actions[piece.type].get(number)):
            if found.target or found.expected_cell:
                found = _made_absolute(view, piece, found)
            if found:
                plan.set(piece, found)
    return plan


class _Table:
    """The action table by kind of object, and as arrays with a column per action."""

    def __init__(self, rules: Rules) -> None:
        table = action_table(rules)

        def is_of(*types: str) -> Array:
            return np.array([action.type in types for action in table])

        self.size = len(table)
        self.actions = {
            name: {n: action for n, action in enumerate(table) if action.type in kind.actions}
            for name, kind in rules.kinds.items()
        }
        self.numbers = {
            name: {action.unit_type or action.type: n for n, action in actions.items()}
            for name, actions in self.actions.items()
        }
        allowed = np.array([is_of(*rules.kinds[name].actions) for name in sorted(rules.kinds)])
        aims = np.array([_aimed_at(rules, ORIGIN, action) for action in table]).T
        steps = is_of("MOVE", "MOVE_TO", "START_MOVE")
        self.unless_blocked = allowed & (steps | is_of("EXPLORE", "SELF_DESTRUCT"))
        self.while_migrating = is_of("CANCEL_MOVE", "SELF_DESTRUCT")
        self.attacks = np.flatnonzero(is_of("SHOOT", "SWEEP"))
        self.may_attack = allowed[:, self.attacks]
        self.attack_offsets = aims[:, None, None, self.attacks]
        self.aimed_places = cache(partial(_places_in_window, *aims * steps))


def _places_in_window(x: Array, y: Array, reach: int) -> Any:
    """Where a flattened window says whether these offsets are impassable."""
    side = 2 * reach + 1
    return (IMPASSABLE * side + reach + y) * side + reach + x


_table_of = cache(_Table)


def _made_absolute(view: View, piece: Piece, action: Action) -> Action | None:
    """With real cells for offsets. None for a shot that needs a target, and has none."""
    cell = _aimed_at(view.rules, piece.position, action)
    if action.target:
        return replace(action, target=cell)
    if "target_id" in view.rules.optional_fields:
        return replace(action, expected_cell=cell)
    enemy = _likeliest_enemy(view, cell)
    return replace(action, expected_cell=cell, target_id=enemy.id) if enemy else None


def _aimed_at(rules: Rules, start: Cell, action: Action) -> Cell:
    """The cell that the direction or offset of an action from the table points to."""
    if action.direction:
        return rules.grid.step(start, action.direction)
    offset = action.target or action.expected_cell or ORIGIN
    return start[0] + offset[0], start[1] + offset[1]


def _likeliest_enemy(view: View, cell: Cell) -> Piece | None:
    """Of the enemies in sight that can be in `cell` after moving: the nearest, then the weakest."""
    (x, y), distance = cell, view.rules.grid.distance
    near = [
        e for e in view.enemies if _is_in_reach(view.rules, e.position[0] - x, e.position[1] - y)
    ]
    return min(near, key=lambda enemy: (distance(enemy.position, cell), enemy.hp), default=None)


def _is_in_reach(rules: Rules, dx: Any, dy: Any) -> Any:
    return rules.grid.length(dx, dy) <= rules.movement_points


def _useful_without_aim(slots: Slots, max_units: int) -> list[tuple[int, str]]:
    """Slots, each with a type of action or of Unit to spawn. Its kind may not have that action."""
    view, core = slots.view, slots.pieces[0]
    rules, beacon, resources = view.rules, view.beacon, view.resources
    useful = [(0, "CANCEL_MOVE")] if core.migration else []
    for slot, piece in enumerate(slots.pieces):
        if piece.position in slots.resources and not piece.cargo:
            useful.append((slot, "HARVEST"))
        if piece.position == core.position and not core.migration:
            if piece.cargo:
                useful.append((slot, "DEPOSIT"))
            if piece.hp < rules.kinds[piece.type].hp and resources:
                useful.append((slot, "HEAL"))
        if beacon.status == "GROUND" and piece.position == beacon.position:
            useful.append((slot, "PICKUP_BEACON"))
        if piece.id == beacon.carrier_id:
            useful.append((slot, "DROP_BEACON"))
    cap = rules.beacon_shield if holds_beacon(view) else rules.shield
    if core.shield < cap and resources >= SHIELD_COST:
        useful.append((0, "REPAIR_SHIELD"))
    if (units := len(slots.own) - 1) < max_units:
        useful += [(0, kind) for kind in rules.kinds if resources >= rules.price(kind, units)]
    return useful
