"""What a player asks its objects to do in one tick."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from fogline.engine.geometry.grid import Cell
from fogline.engine.model.pieces import Piece


class Action(Struct, frozen=True, omit_defaults=True, gc=False, cache_hash=True):
    """What one object is to do. Each type has its own fields, and leaves the others None."""

    type: str
    direction: str | None = None
    unit_type: str | None = None
    target_id: str | None = None
    expected_cell: Cell | None = None
    target: Cell | None = None


@cache
def interned(action: Action) -> Action:
    """For tables of actions: a look-up that finds the same object compares no fields."""
    return action


class Plan(Struct, omit_defaults=True, dict=True):
    """At most one action per object: a later one replaces an earlier, and none means waiting."""

    unit_actions: dict[str, Action] = {}
    core_action: Action | None = None

    def __copy__(self) -> "Plan":
        """A plan that can be changed without changing this one."""
        copy = Plan(dict(self.unit_actions), self.core_action)
        if self.notes:
            vars(copy)["notes"] = list(self.notes)
        return copy

    @property
    def notes(self) -> list[dict[str, Any]]:
        """In their JSON form. They are no field, so no plan that is sent or stored has them."""
        notes: list[dict[str, Any]] = vars(self).get("notes", [])
        return notes

    def note(self, text: object, at: Piece | Cell | str | None = None) -> None:
        """Say something about the tick, an object or a cell, for the bot's author to read later."""
        place = at.id if isinstance(at, Piece) else at
        vars(self).setdefault("notes", []).append({"text": str(text), "at": place})

    def draw(self, cells: Cell | Iterable[Cell], colour: str | None = None) -> None:
        """Mark a cell, a path or an area on the replay's board. `colour` is a name, or #rrggbb."""
        drawing = {"cells": list(cells) if isinstance(cells, Iterable) else cells, "colour": colour}
        vars(self).setdefault("notes", []).append(drawing)

    def set(self, piece: Piece, action: Action) -> None:
        if piece.type == "CORE":
            self.core_action = action
        else:
            self.unit_actions[piece.id] = action

    def action_of(self, piece: Piece) -> Action | None:
        return self.core_action if piece.type == "CORE" else self.unit_actions.get(piece.id)

    def wait(self, piece: Piece) -> None:
        self.set(piece, Action("WAIT"))

    def move(self, piece: Piece, direction: str) -> None:
        """Step a Unit, or start the Core's migration."""
        self.set(piece, Action("START_MOVE" if piece.type == "CORE" else "MOVE", direction))

    def move_to(self, unit: Piece, target: Cell) -> None:
        """Give a standing order, where the rules have them."""
        self.set(unit, Action("MOVE_TO", target=target))

    def explore(self, unit: Piece) -> None:
        """Give a standing order, where the rules have them."""
        self.set(unit, Action("EXPLORE"))

    def harvest(self, worker: Piece) -> None:
        self.set(worker, Action("HARVEST"))

    def deposit(self, worker: Piece) -> None:
        self.set(worker, Action("DEPOSIT"))

    def sweep(self, vanguard: Piece, direction: str) -> None:
        self.set(vanguard, Action("SWEEP", direction))

    def shoot(self, ranger: Piece, target: Piece, at: Cell | None = None) -> None:
        """Shoot `target` where it stands, or `at` the cell that it is expected to move to."""
        cell = target.position if at is None else at
        self.set(ranger, Action("SHOOT", target_id=target.id, expected_cell=cell))

    def shoot_cell(self, ranger: Piece, cell: Cell) -> None:
        """Shoot the weakest enemy that is in `cell` after moving, where the rules allow it."""
        self.set(ranger, Action("SHOOT", expected_cell=cell))

    def heal(self, piece: Piece) -> None:
        """Buy back the HP of the Core, or of a Unit on its cell, where the rules allow it."""
        self.set(piece, Action("HEAL"))

    def self_destruct(self, piece: Piece) -> None:
        """Give up a Unit, or the Core and all with it, where the rules allow it."""
        self.set(piece, Action("SELF_DESTRUCT"))

    def pick_up_beacon(self, piece: Piece) -> None:
        self.set(piece, Action("PICKUP_BEACON"))

    def drop_beacon(self, piece: Piece) -> None:
        self.set(piece, Action("DROP_BEACON"))

    def spawn(self, unit_type: str) -> None:
        self.core_action = Action("SPAWN", unit_type=unit_type)

    def repair_shield(self) -> None:
        self.core_action = Action("REPAIR_SHIELD")

    def cancel_move(self) -> None:
        self.core_action = Action("CANCEL_MOVE")

    def as_data(self) -> dict[str, Any]:
        """The plan's JSON form."""
        data: dict[str, Any] = json_form(self)
        return data


def json_form(value: object) -> Any:
    """Plain maps, lists, strings and numbers. Raises `TypeError` for what JSON cannot hold."""
    return msgspec.json.decode(_encode(value))


def _as_built_in(value: Any) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays, without importing NumPy.
        return value.tolist()
    raise TypeError(f"it holds a value of the type {type(value).__name__}")


_encode = msgspec.json.Encoder(enc_hook=_as_built_in).encode


def overridden(agent: Plan, manual: Plan) -> Plan:
    """The plan that is played: per object, a Manual action beats the Agent's."""
    return Plan(agent.unit_actions | manual.unit_actions, manual.core_action or agent.core_action)
