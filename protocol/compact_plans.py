"""A plan's actions as short rows, which name objects by handle and actions by number.

The server expands the rows to the full form, so one validation judges both.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product
from typing import Any

import msgspec
from msgspec.structs import replace

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece
from fogline.engine.model.plan_validation import SentActions, malformed
from fogline.engine.model.plans import Action, Plan, interned, json_form
from fogline.engine.model.rules import Rules
from fogline.engine.model.world import Player
from fogline.engine.text import quote


class Row(msgspec.Struct, array_like=True, forbid_unknown_fields=True, gc=False):
    handle: int
    action: int
    """An index into the welcome's `actions`."""
    cell: Cell | None = None
    target: int | None = None
    """The handle of the object to shoot."""


@cache
def numbered_actions(rules: Rules) -> tuple[Action, ...]:
    """The `actions` of a welcome: all that the rules have, without their cells and targets."""
    choices = {
        "direction": list(rules.grid.directions),
        "unit_type": [name for name in rules.kinds if name != "CORE"],
    }
    actions = []
    for action_type, fields in {**rules.unit_actions, **rules.core_actions}.items():
        options = [[(name, value) for value in choices[name]] for name in fields if name in choices]
        actions += [Action(action_type, **dict[str, Any](chosen)) for chosen in product(*options)]
    return tuple(map(interned, actions))


def expand_rows(
    rules: Rules, player: Player, rows: list[Row], ids: Mapping[int, str]
) -> SentActions:
    """`ids` is by handle. Raises `PlanRejected` for a number that stands for nothing."""
    actions = numbered_actions(rules)
    by_id: dict[str, Any] = {}
    try:
        for row in rows:
            if not 0 <= row.action < len(actions):
                raise malformed(f"the welcome's actions have no number {quote(row.action)}")
            object_id, action = ids[row.handle], actions[row.action]
            if object_id in by_id:
                raise malformed(f"the plan repeats the handle {row.handle}")
            is_plain = row.cell is None and row.target is None
            by_id[object_id] = action if is_plain else _aimed(action, row, ids)
    except KeyError as error:
        raise malformed(f"no object has the handle {quote(error.args[0])} in this tick") from None
    of_core = by_id.pop(player.core.id, None) if player.core else None
    return SentActions(by_id, of_core and json_form(of_core))


def _aimed(action: Action, row: Row, ids: Mapping[int, str]) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(action)
    if row.cell is not None:
        fields[_cell_field(action)] = list(row.cell)
    if row.target is not None:
        fields["target_id"] = ids[row.target]
    return fields


def _cell_field(action: Action) -> str:
    return "target" if action.type == "MOVE_TO" else "expected_cell"


class RowEncoder:
    """A client's side. `actions` are the welcome's."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self._numbers = {action: number for number, action in enumerate(actions)}

    def rows(self, plan: Plan, pieces: Mapping[int, Piece]) -> list[tuple[object, ...]] | None:
        """`pieces` are by handle, as of the plan's tick. None if only the full form can say it."""
        handles = {piece.id: handle for handle, piece in pieces.items()}
        core = next((p.id for p in pieces.values() if p.controlled and p.type == "CORE"), None)
        if core in plan.unit_actions:
            return None
        actions = [*plan.unit_actions.items()]
        if plan.core_action:
            actions.append((core or "", plan.core_action))
        try:
            return [self._row(handles[actor], action, handles) for actor, action in actions]
        except (AttributeError, KeyError, TypeError):  # The server will say what is wrong.
            return None

    def _row(self, handle: int, action: Action, handles: Mapping[str, int]) -> tuple[object, ...]:
        if (number := self._numbers.get(action)) is not None:
            return handle, number
        cell_field = _cell_field(action)
        number = self._numbers[replace(action, target_id=None, **{cell_field: None})]
        row = handle, number, getattr(action, cell_field)
        return row if action.target_id is None else (*row, handles[action.target_id])
