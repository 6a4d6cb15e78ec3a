"""The rulesets that a match can be played under."""

from dataclasses import replace

from fogline.engine.geometry.grid import HEX, SQUARE
from fogline.engine.mapgen.landscape import LANDSCAPE
from fogline.engine.mapgen.quota import QUOTAS
from fogline.engine.mapgen.scatter import SCATTER
from fogline.engine.model.rules import Kind, Pricing, Rules, Storage
from fogline.engine.phases import (
    beacon,
    combat,
    core_migration,
    harvesting,
    healing,
    movement,
    production,
    storage_cap,
    upkeep,
)
from fogline.engine.phases.multi_step_movement import march
from fogline.engine.phases.resource_refill import refill_points
from fogline.engine.phases.respawn import respawn_players
from fogline.engine.phases.self_destruction import self_destruct_cores, self_destruct_units
from fogline.engine.phases.standing_orders import end_orders, plan_routes, take_orders

_ANYONE: dict[str, tuple[str, ...]] = {"WAIT": (), "PICKUP_BEACON": (), "DROP_BEACON": ()}


def _kinds(*rows: tuple[str, int, int, int, str]) -> dict[str, Kind]:
    return {
        name: Kind(name, hp, sight, cost, frozenset([*_ANYONE, *actions.split()]))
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
        **_ANYONE,
        "MOVE": ("direction",),
        "HARVEST": (),
        "DEPOSIT": (),
        "SWEEP": ("direction",),
        "SHOOT": ("target_id", "expected_cell"),
    },
    core_actions={
        **_ANYONE,
        "SPAWN": ("unit_type",),
        "REPAIR_SHIELD": (),
        "START_MOVE": ("direction",),
        "CANCEL_MOVE": (),
    },
    phases=(
        upkeep.charge_upkeep,
        core_migration.cancel_migrations,
        core_migration.advance_migrations,
        movement.move,
        core_migration.start_migrations,
        beacon.drop_beacon,
        beacon.pick_up_beacon,
        harvesting.harvest,
        harvesting.deposit,
        production.spawn_units,
        production.repair_shields,
        combat.fight,
        respawn_players,
        beacon.score_beacon,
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
    revision=1,
    grid=HEX,
    map=LANDSCAPE,
    kinds={
        name: replace(kind, actions=kind.actions.union(_ORDERS)) if "MOVE" in kind.actions else kind
        for name, kind in CLASSIC.kinds.items()
    },
    unit_actions={**CLASSIC.unit_actions, **_ORDERS},
    phases=(
        take_orders,
        plan_routes,
        upkeep.charge_upkeep,
        core_migration.cancel_migrations,
        core_migration.advance_migrations,
        march,
        end_orders,
        core_migration.start_migrations,
        beacon.drop_beacon,
        beacon.pick_up_beacon,
        harvesting.harvest,
        harvesting.deposit,
        production.spawn_units,
        production.repair_shields,
        combat.fight,
        respawn_players,
        beacon.score_beacon,
    ),
    shot_directions=tuple(HEX.directions.values()),
    movement_points=3,
)

_SELF_CARE: dict[str, tuple[str, ...]] = {"HEAL": (), "SELF_DESTRUCT": ()}

MODERN = replace(
    CLASSIC,
    name="modern",
    revision=1,
    map=QUOTAS,
    kinds={
        name: replace(kind, actions=kind.actions.union(_SELF_CARE))
        for name, kind in CLASSIC.kinds.items()
    },
    unit_actions={**CLASSIC.unit_actions, **_SELF_CARE},
    core_actions={**CLASSIC.core_actions, **_SELF_CARE},
    phases=(
        self_destruct_units,
        storage_cap.destroy_overflow,
        core_migration.cancel_migrations,
        core_migration.advance_migrations,
        movement.move,
        core_migration.start_migrations,
        beacon.drop_beacon,
        beacon.pick_up_beacon,
        harvesting.harvest_and_consume,
        harvesting.deposit,
        combat.fight,
        storage_cap.destroy_overflow,
        storage_cap.capture_loot,
        self_destruct_cores,
        healing.heal_units,
        healing.heal_cores,
        production.repair_shields,
        production.spawn_units,
        respawn_players,
        refill_points,
        beacon.score_beacon,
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

# Oldest first. A revision stays here for as long as its replays must verify: for ever.
_REVISIONS = (CLASSIC, FRONTIER, MODERN)
RULESETS = {rules.name: rules for rules in _REVISIONS}


class UnknownRules(ValueError):
    pass


def rules_named(name: str, revision: int | None = None) -> Rules:
    """The given revision of a ruleset, or its newest."""
    if name not in RULESETS:
        raise UnknownRules(f"unknown rules {name!r}; choose from {', '.join(RULESETS)}")
    for rules in reversed(_REVISIONS):
        if rules.name == name and revision in (None, rules.revision):
            return rules
    raise UnknownRules(f"revision {revision} of the {name} rules needs a newer Fogline")
