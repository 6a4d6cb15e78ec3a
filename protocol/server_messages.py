"""What the server sends on a socket, apart from the frames of `diffs`."""

from dataclasses import asdict
from typing import Any

from msgspec import Struct, field

from fogline.engine.custom_rules import restored_rules
from fogline.engine.model.plans import Action, Plan
from fogline.engine.model.rule_keys import values_in
from fogline.engine.model.rules import CELL_CAPACITY, Rules
from fogline.engine.model.standings import Standing
from fogline.engine.rulesets import RULESETS
from fogline.engine.terrain.ground import BASE_COSTS, FEATURES
from fogline.engine.views.spectator_view import News
from fogline.protocol.client_messages import Ref, Source
from fogline.protocol.codec import Message


class Welcome(Message, tag="welcome"):
    version: int
    match: str
    rules: dict[str, Any]
    settings: dict[str, Any]
    words: tuple[str, ...]
    player: str | None = None
    source: Source | None = None
    delay_ticks: int | None = None
    limits: dict[str, int] | None = None
    """For players: `plans_per_tick` and `frame_bytes`."""
    last_tick: int | None = None
    actions: tuple[Action, ...] = ()
    """For players: what the numbers in a compact plan stand for."""


class Pong(Message, tag="pong"):
    plans_left: int | None = None
    """For players: how many more plans this source may send in the open tick."""


class Ack(Message, tag="ack"):
    tick: int
    ref: Ref = None


class Rejected(Message, tag="rejected"):
    error: str
    message: str
    details: list[dict[str, str]]
    ref: Ref = None


class Received(Message, tag="received"):
    """A plan that is stored for the open tick, shown to the player's other connections."""

    tick: int
    source: Source
    plan: Plan
    final: bool


class Status(Message, tag="status"):
    status: str
    reason: str | None = None
    left_ms: int | None = None


class ScoresAtTick(Struct, frozen=True):
    tick: int
    standings: list[Standing]


class Recap(Message, tag="recap"):
    """What a spectator has missed by coming late."""

    since_tick: int
    """The match's first tick, or the one at which this server took the match over."""
    scores: list[ScoresAtTick]
    news: list[News]


class End(Message, tag="end"):
    """The result of a match. It is made once, and whatever names a winner reads it."""

    reason: str
    """`COMPLETED`, `FORFEIT`, `STOPPED`, `ABANDONED`, `INTERRUPTED` or `ERROR`."""
    ticks: int
    """How many were resolved."""
    standings: list[Standing]
    """Those who forfeited share the last place, whatever their scores."""
    seed: str
    checksum: str | None = None
    deleted: bool = False
    """The match was stopped in order to delete it, so it has no replay."""
    forfeits: dict[str, str] = field(default_factory=dict)
    """By player: `CRASHED`, `HUNG`, `LEFT`, `NO_SHOW` or `OUT_OF_TIME`."""
    void: bool = False
    """Nobody wins, and nobody is rated."""
    void_cause: str | None = None
    """On a ladder, if `reason` does not tell: `LADDER_CLOSED`, `TOKEN_RENEWED`,
    `ENTRANT_REMOVED`, `SEAT_REMOVED` or `HOSTING_FAILED`."""


def rules_as_data(rules: Rules) -> dict[str, Any]:
    """The `rules` of a welcome."""
    data = {
        "name": rules.name,
        "base": rules.base,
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
    return values_in(rules, rules.base) | data


def rules_from_data(data: dict[str, Any]) -> Rules:
    """A welcome's values over their base, which gives the grid and the phases.

    Raises `UnknownRules` or `RulesError` for rules that only a newer Fogline can have.
    """
    # A shipped ruleset counts its own revisions. Custom rules have their base's.
    base = data["name"] if data["name"] in RULESETS else data["base"]
    return restored_rules(
        {"name": data["name"], "base": base, **values_in(data, data["base"])}, data["revision"]
    )
