"""The rulesets that a match can be played under."""

from dataclasses import replace

from fogline.engine.geometry.grid import HEX, SQUARE
from fogline.engine.mapgen.landscape import LANDSCAPE
from fogline.engine.mapgen.quota import QUOTAS
from fogline.engine.mapgen.scatter import SCATTER
from fogline.engine.model.rule_keys import with_values
from fogline.engine.model.rules import Kind, Pricing, Rules, Storage

_COMMON_ACTIONS: dict[str, tuple[str, ...]] = {"WAIT": (), "PICKUP_BEACON": (), "DROP_BEACON": ()}


def _kinds(*rows: tuple[str, int, int, int, str]) -> dict[str, Kind]:
    return {
        name: Kind(name, hp, sight, cost, frozenset([*_COMMON_ACTIONS, *actions.split()]))
        for name, hp, sight, cost, actions in rows
    }


CLASSIC = Rules(
    name="classic",
    revision=1,
    grid=SQUARE,
    map=SCATTER,
    kinds=_kinds(
        # name, hp, sight, cost, actions
        ("WORKER", 2, 3, 5, "MOVE HARVEST DEPOSIT"),
        ("VANGUARD", 4, 4, 10, "MOVE SWEEP"),
        ("RANGER", 2, 5, 12, "MOVE SHOOT"),
        ("CORE", 5, 5, 0, "SPAWN REPAIR_SHIELD START_MOVE CANCEL_MOVE"),
    ),
    unit_actions={
        **_COMMON_ACTIONS,
        "MOVE": ("direction",),
        "HARVEST": (),
        "DEPOSIT": (),
        "SWEEP": ("direction",),
        "SHOOT": ("target_id", "expected_cell"),
    },
    core_actions={
        **_COMMON_ACTIONS,
        "SPAWN": ("unit_type",),
        "REPAIR_SHIELD": (),
        "START_MOVE": ("direction",),
        "CANCEL_MOVE": (),
    },
    phases=(
        "charge_upkeep",
        "cancel_migrations",
        "advance_migrations",
        "move",
        "start_migrations",
        "drop_beacon",
        "pick_up_beacon",
        "harvest",
        "deposit",
        "spawn_units",
        "repair_shields",
        "fight",
        "respawn_players",
        "pay_basic_income",
        "return_beacon",
        "score_beacon",
    ),
    starting_resources=20,
    shield=5,
    beacon_shield=10,
    migration_ticks=4,
    respawn_ticks=20,
    shot_range=3,
    shot_directions=tuple(SQUARE.directions.values()),
    upkeep_tier_units=20,
)

_ORDERS: dict[str, tuple[str, ...]] = {"MOVE_TO": ("target",), "EXPLORE": ()}

FRONTIER = replace(
    CLASSIC,
    name="frontier",
    base="frontier",
    revision=1,
    grid=HEX,
    map=LANDSCAPE,
    kinds={
        name: replace(kind, actions=kind.actions.union(_ORDERS)) if "MOVE" in kind.actions else kind
        for name, kind in CLASSIC.kinds.items()
    },
    unit_actions={**CLASSIC.unit_actions, **_ORDERS},
    phases=(
        "take_orders",
        "plan_routes",
        "charge_upkeep",
        "cancel_migrations",
        "advance_migrations",
        "move_in_steps",
        "end_orders",
        "start_migrations",
        "drop_beacon",
        "pick_up_beacon",
        "harvest",
        "deposit",
        "spawn_units",
        "repair_shields",
        "fight",
        "respawn_players",
        "pay_basic_income",
        "return_beacon",
        "score_beacon",
    ),
    shot_directions=tuple(HEX.directions.values()),
    movement_points=3,
)

_MODERN_ACTIONS: dict[str, tuple[str, ...]] = {"HEAL": (), "SELF_DESTRUCT": ()}

MODERN = replace(
    CLASSIC,
    name="modern",
    base="modern",
    revision=1,
    map=QUOTAS,
    kinds={
        name: replace(kind, actions=kind.actions.union(_MODERN_ACTIONS))
        for name, kind in CLASSIC.kinds.items()
    },
    unit_actions={**CLASSIC.unit_actions, **_MODERN_ACTIONS},
    core_actions={**CLASSIC.core_actions, **_MODERN_ACTIONS},
    phases=(
        "self_destruct_units",
        "destroy_overflow",
        "cancel_migrations",
        "advance_migrations",
        "move",
        "start_migrations",
        "drop_beacon",
        "pick_up_beacon",
        "harvest_and_consume",
        "deposit",
        "fight",
        "capture_loot",
        "destroy_overflow",
        "self_destruct_cores",
        "heal_units",
        "heal_cores",
        "repair_shields",
        "spawn_units",
        "respawn_players",
        "refill_points",
        "pay_basic_income",
        "return_beacon",
        "score_beacon",
    ),
    starting_resources=5,
    respawn_ticks=0,
    shot_directions=(*CLASSIC.shot_directions, (1, -1), (1, 1), (-1, 1), (-1, -1)),
    objects_block_shots=False,
    optional_fields=frozenset({"target_id"}),
    upkeep_tier_units=None,
    pricing=Pricing(from_units=20, step_units=5, rise_percent=30),
    storage=Storage(least=10, per_unit=5),
    refill_ticks=4,
    cores_show_owner=True,
)

# Only what a rules file could say.
_CONTEST_1 = with_values(
    replace(CLASSIC, name="contest", revision=1),
    {
        "map": {"radius": 20, "start_distance": 14, "home_resources": 2},
        "respawn_at_start": True,
        "zone_radius": 4,
        "beacon_bonus": 0,
    },
)
CONTEST = with_values(
    replace(_CONTEST_1, revision=2),
    {"beacon_return_distance": 3, "harvest_bonus_distance": 4, "basic_income_ticks": 4},
)

# Oldest first. Never remove or change a revision: stored replays need it to verify.
REVISIONS = (CLASSIC, FRONTIER, MODERN, _CONTEST_1, CONTEST)
RULESETS = {rules.name: rules for rules in REVISIONS}


class UnknownRules(ValueError):
    pass


def rules_named(name: str, revision: int | None = None) -> Rules:
    """The given revision of a ruleset, or its newest."""
    if name not in RULESETS:
        raise UnknownRules(f"unknown rules {name!r}; choose from {', '.join(RULESETS)}")
    for rules in reversed(REVISIONS):
        if rules.name == name and revision in (None, rules.revision):
            return rules
    raise UnknownRules(f"revision {revision} of the {name} rules needs a newer Fogline")
