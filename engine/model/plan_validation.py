"""From a plan as it was sent to a `Plan` that can be played.

Validation reads only the player's own objects, so a refusal tells nothing about the fog.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from itertools import permutations, product
from typing import Any

from msgspec import Struct

from fogline.engine.geometry.grid import INT64_MAX, INT64_MIN
from fogline.engine.model.plans import Action, Plan, interned, json_form
from fogline.engine.model.rules import Kind, Rules
from fogline.engine.model.world import Player
from fogline.engine.strict_json import RepeatedKey
from fogline.engine.text import printable, quote

PLAN_KEYS = frozenset({"unit_actions", "core_action"})
NIL_ID = "00000000-0000-0000-0000-000000000000"
_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class PlanRejected(Exception):
    """The plan was not stored, and the slot keeps its earlier one."""

    def __init__(self, error: str, message: str, details: list[dict[str, str]] | None = None):
        super().__init__(error, message, details)
        self.error = error
        self.message = message
        self.details = details or []

    def __str__(self) -> str:
        return printable(f"{self.error}: {self.message}")


def malformed(message: str) -> PlanRejected:
    return PlanRejected("MALFORMED", message)


def is_id(value: object) -> bool:
    return type(value) is str and _ID.fullmatch(value) is not None


def is_int64(value: object) -> bool:
    return type(value) is int and INT64_MIN <= value <= INT64_MAX


def is_cell(value: object) -> bool:
    return type(value) is list and len(value) == 2 and is_int64(value[0]) and is_int64(value[1])


def require_map(value: object, what: str) -> dict[str, Any]:
    if type(value) is dict:
        return value
    if isinstance(value, RepeatedKey):
        raise malformed(f"{what} repeats the key {quote(value.key)}")
    raise malformed(f"{what} must be a map, not {quote(value)}")


class SentActions(Struct, frozen=True, gc=False):
    """A plan's actions as they were sent. Which fields an action needs depends on the rules."""

    by_unit: dict[str, Any]
    of_core: dict[str, Any] | None


def read_sent_actions(body: object, keys: frozenset[str] = PLAN_KEYS) -> SentActions:
    """Check the outer shape of a plan. `keys` are those that it may have."""
    body = require_map(body, "a plan")
    if not keys.issuperset(body):
        raise malformed(f"a plan has no key {quote(next(k for k in body if k not in keys))}")
    units, core = body.get("unit_actions"), body.get("core_action")
    return SentActions(
        {} if units is None else require_map(units, "unit_actions"),
        None if core is None else require_map(core, "the action of core_action"),
    )


def as_sent(plan: object, depth: int = 4) -> object:
    """A `Plan` or a mapping as a server would receive it: plain maps, and lists for tuples.

    A valid plan has nothing below `depth`, so what lies there is left for validation to refuse.
    A `Plan` keeps its Units' `Action`s, since `_common_actions` has most of them as they are.
    """
    if type(plan) is str:
        return plan
    if isinstance(plan, Plan) and _holds_only_actions(plan.unit_actions):
        core_action = plan.core_action and as_sent(plan.core_action)
        return {"unit_actions": plan.unit_actions, "core_action": core_action}
    if isinstance(plan, Plan | Action):
        return _sendable(plan)
    if isinstance(plan, tuple | list):
        return [_without_numpy(item) for item in plan]
    if depth and isinstance(plan, Mapping) and not isinstance(plan, RepeatedKey):
        return {_without_numpy(key): as_sent(value, depth - 1) for key, value in plan.items()}
    return _without_numpy(plan)


def plan_data(plan: object) -> dict[str, Any]:
    """What a bot returned, as JSON data. Raises `PlanRejected` unless it is a `Plan` or a map."""
    if not isinstance(plan, Plan | Mapping):
        raise malformed(f"a plan is a Plan or a mapping, not {type(plan).__name__}")
    data: dict[str, Any] = _sendable(plan)
    return data


def _sendable(value: object) -> Any:
    try:
        return json_form(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise malformed(f"the plan cannot be sent: {error}") from None


def _without_numpy(value: Any) -> object:
    return value.tolist() if hasattr(value, "tolist") else value


def _holds_only_actions(by_unit: object) -> bool:
    return type(by_unit) is dict and {Action}.issuperset(map(type, by_unit.values()))


def check_plan(rules: Rules, player: Player, body: object, *, tick: int) -> Plan:
    """Raise `PlanRejected` unless the whole of `body`, a plan in its JSON form, is valid."""
    return check_actions(rules, player, read_sent_actions(body), tick)


def check_actions(rules: Rules, player: Player, sent: SentActions, tick: int) -> Plan:
    """Raise `PlanRejected` unless the rules allow the player every one of these actions."""
    plan = Plan()
    problems = _read_unit_actions(rules, player, sent.by_unit, plan.unit_actions)
    if tick <= 0:
        problems.insert(0, {"reason": "TICK_MUST_BE_POSITIVE"})
    if sent.of_core is not None:
        action = _read_action(rules, rules.kinds["CORE"], sent.of_core, "core_action")
        if isinstance(action, str):
            problems.append({"reason": action})
        elif player.core:
            plan.core_action = action
    if problems:
        listed = "; ".join(" ".join(problem.values()) for problem in problems[:3])
        more = f"; and {len(problems) - 3} more" if len(problems) > 3 else ""
        raise PlanRejected("INVALID_COMMAND", listed + more, problems)
    return plan


def _read_unit_actions(
    rules: Rules, player: Player, sent: dict[str, Any], actions: dict[str, Action]
) -> list[dict[str, str]]:
    """Fill `actions`, and return the problems in id order."""
    problems = {}
    units, common_actions = player.units, _common_actions(rules)
    for unit_id, raw in sent.items():
        unit = units.get(unit_id)
        if unit:
            # Keyed by the Unit's own string, so later look-ups compare ids by identity.
            try:
                key = tuple(raw.items()) if type(raw) is dict else raw
                actions[unit.id] = common_actions[unit.kind.name][key]
                continue
            except (KeyError, TypeError):
                pass
        unit_id = unit.id if unit else unit_id  # The key may be a NumPy string.
        if unit is None and not is_id(unit_id):
            raise malformed(f"{quote(unit_id)} in unit_actions is not a lower-case UUID")
        if isinstance(raw, Action):
            raw = as_sent(raw)
        action = _read_action(rules, unit.kind if unit else None, raw, unit_id)
        if isinstance(action, str):
            problems[unit_id] = action
        else:
            actions[unit_id] = action
    if not problems:
        return []
    return [{"unit_id": unit_id, "reason": problems[unit_id]} for unit_id in sorted(problems)]


@cache
def _common_actions(rules: Rules) -> dict[str, dict[object, Action]]:
    """Per kind, each valid action with no field but a direction, keyed by itself and its items.

    Nearly every action is one of these few, so looking them up here saves validating them.
    """
    fields = [{}, *({"direction": direction} for direction in rules.grid.directions)]
    tables: dict[str, dict[object, Action]] = {}
    for name, kind in rules.kinds.items():
        tables[name] = {}
        for action_type, rest in product(kind.actions, fields):
            raw = {"type": action_type, **rest}
            if isinstance(action := _read_action(rules, kind, raw, name), Action):
                action = interned(action)
                tables[name] |= dict.fromkeys([action, *permutations(raw.items())], action)
    return tables


_SHAPES: Mapping[str, tuple[Callable[[object], bool], str]] = {
    "type": (lambda value: type(value) is str, "a string"),
    "direction": (lambda value: type(value) is str, "a string"),
    "unit_type": (lambda value: type(value) is str, "a string"),
    "target_id": (is_id, "a lower-case UUID"),
    "expected_cell": (is_cell, "two 64-bit integers"),
    "target": (is_cell, "two 64-bit integers"),
}


def _read_action(rules: Rules, kind: Kind | None, raw: object, actor: str) -> Action | str:
    """The action, or its first problem. `kind` is None for a Unit that is not the player's."""
    raw = require_map(raw, f"the action of {actor}")
    is_core = kind is not None and kind.name == "CORE"
    action_type = _read_field(raw, "type", actor)
    own_fields = (rules.core_actions if is_core else rules.unit_actions).get(action_type)
    values = {name: _read_field(raw, name, actor) for name in own_fields or ()}
    if kind is None:
        return "UNIT_NOT_OWNED"
    if own_fields is None:
        return "UNKNOWN_CORE_ACTION_TYPE" if is_core else "UNKNOWN_ACTION_TYPE"
    if not raw.keys() <= {"type", *own_fields}:
        return "UNEXPECTED_ACTION_FIELDS"
    if action_type not in kind.actions:
        return f"{kind.name}_CANNOT_{action_type}"
    for name, value in values.items():
        if problem := _value_problem(rules, name, value):
            return problem
    return Action(action_type, **values)


def _read_field(raw: dict[str, Any], name: str, actor: str) -> Any:
    value = raw.get(name)
    has_shape, shape = _SHAPES[name]
    if value is not None and not has_shape(value):
        raise malformed(f"{name} in the action of {actor} must be {shape}, not {quote(value)}")
    return tuple(value) if type(value) is list else value


def _value_problem(rules: Rules, name: str, value: Any) -> str | None:
    if value is None and name in rules.optional_fields:
        return None
    match name:
        case "direction" if value not in rules.grid.directions:
            return "INVALID_DIRECTION"
        case "unit_type" if value not in rules.kinds or value == "CORE":
            return "INVALID_UNIT_TYPE"
        case "target_id" | "expected_cell" | "target" if value in (None, NIL_ID):
            return f"{name.upper()}_REQUIRED"
    return None
