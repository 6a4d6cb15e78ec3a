"""The messages of a socket, apart from plans (`engine.validation`) and frames (`frames`)."""

from dataclasses import asdict
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from fogline.engine.model.plan_validation import PLAN_KEYS, is_int64, malformed
from fogline.engine.model.plans import Plan
from fogline.engine.model.rules import CELL_CAPACITY, Rules
from fogline.engine.model.standings import Standing
from fogline.engine.scenarios.schema import Coordinate
from fogline.engine.strict_json import quote
from fogline.engine.terrain.ground import BASE_COSTS, FEATURES

Source = Literal["AGENT", "MANUAL"]
SOURCES: tuple[Source, Source] = ("AGENT", "MANUAL")
Ref = int | str | None
Region = tuple[Coordinate, Coordinate, Coordinate, Coordinate]

PLAN_MESSAGE_KEYS = PLAN_KEYS | {"type", "tick", "final", "ref"}
_LONGEST_REF = 64


class _Message(Struct, tag_field="type", omit_defaults=True):
    pass


class Hello(_Message, tag="hello", forbid_unknown_fields=True):
    version: int
    token: str | None = None
    source: Source = "AGENT"


class Resync(_Message, tag="resync", forbid_unknown_fields=True):
    pass


class Look(_Message, tag="look", forbid_unknown_fields=True):
    region: Region | None = None
    player: str | None = None


class Welcome(_Message, tag="welcome"):
    version: int
    match: str
    rules: dict[str, Any]
    settings: dict[str, Any]
    words: tuple[str, ...]
    player: str | None = None
    source: Source | None = None
    delay_ticks: int | None = None


class Ack(_Message, tag="ack"):
    tick: int
    ref: Ref = None


class Rejected(_Message, tag="rejected"):
    error: str
    message: str
    details: list[dict[str, str]]
    ref: Ref = None


class Received(_Message, tag="received"):
    tick: int
    source: Source
    plan: Plan
    final: bool


class Status(_Message, tag="status"):
    status: str
    reason: str | None = None
    left_ms: int | None = None


class End(_Message, tag="end"):
    """How a match ended."""

    reason: str
    """`COMPLETED`, `STOPPED`, `ABANDONED` or `ERROR`."""
    ticks: int
    """How many were resolved."""
    standings: list[Standing]
    seed: str
    checksum: str | None = None


Message = TypeVar("Message", bound=_Message)


def read_message(data: dict[str, Any], expected: type[Message]) -> Message:
    try:
        return msgspec.convert(data, expected)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise malformed(ascii(str(error)[:200])[1:-1]) from None


def read_ref(plan: dict[str, Any]) -> Ref:
    ref: Ref = plan.get("ref")
    is_text = type(ref) is str and len(ref) <= _LONGEST_REF and ref.isprintable()
    if ref is None or is_text or is_int64(ref):
        return ref
    raise malformed(f"ref must be a 64-bit integer or up to {_LONGEST_REF} printable characters")


def read_tick_and_final(plan: dict[str, Any]) -> tuple[int, bool]:
    tick, final = plan.get("tick"), plan.get("final", True)
    if not is_int64(tick):
        raise malformed(f"tick must be a 64-bit integer, not {quote(tick)}")
    if type(final) is not bool:
        raise malformed(f"final must be true or false, not {quote(final)}")
    return plan["tick"], final


def rules_as_data(rules: Rules) -> dict[str, Any]:
    data = {
        "name": rules.name,
        "revision": rules.revision,
        "grid": rules.grid.name,
        "directions": dict(rules.grid.directions),
        "kinds": {
            name: {"hp": k.hp, "sight": k.sight, "cost": k.cost, "actions": sorted(k.actions)}
            for name, k in rules.kinds.items()
        },
        "action_fields": {**rules.unit_actions, **rules.core_actions},
        "cell_capacity": CELL_CAPACITY,
        "starting_resources": rules.starting_resources,
        "shield": rules.shield,
        "beacon_shield": rules.beacon_shield,
        "migration_ticks": rules.migration_ticks,
        "respawn_ticks": rules.respawn_ticks,
        "shot_range": rules.shot_range,
        "shot_directions": rules.shot_directions,
        "objects_block_shots": rules.objects_block_shots,
        "optional_fields": sorted(rules.optional_fields),
        "cores_show_owner": rules.cores_show_owner,
    }
    where_they_apply = {
        "upkeep_tier_units": rules.upkeep_tier_units,
        "pricing": rules.pricing and asdict(rules.pricing),
        "storage": rules.storage and asdict(rules.storage),
        "refill_ticks": rules.refill_ticks,
    }
    data |= {name: value for name, value in where_they_apply.items() if value is not None}
    if rules.has_standing_orders:
        data |= {
            "movement_points": rules.movement_points,
            "bases": [{"name": name, "cost": cost or None} for name, cost in BASE_COSTS.items()],
            "features": [{"name": name, "cost": 1} for name in FEATURES],
        }
    return data
