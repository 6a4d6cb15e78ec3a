import re
from pathlib import Path

import pytest

from fogline.engine import phases
from fogline.engine.geometry.grid import SQUARE, disc
from fogline.engine.rulesets import RULESETS
from tests.boards import act, piece, plan, scenario, shoot, uid
from tests.live import running
from tests.sdk.sdk_process import LOCKSTEP, sdk_playing


def words(text):
    return set(text.split())


SHARED = words("""
    BEACON_DROPPED BEACON_DROPPED_ON_DEATH BEACON_DROP_FAILED BEACON_HARVEST_BONUS BEACON_PICKED_UP
    BEACON_PICKUP_FAILED CORE_ACTION_FAILED CORE_DAMAGED CORE_DESTROYED CORE_MOVE_CANCELLED
    CORE_MOVE_FAILED CORE_MOVE_PROGRESS CORE_MOVE_STARTED CORE_MOVE_START_FAILED CORE_MOVE_SUCCEEDED
    CORE_REPAIR_FAILED CORE_REPAIR_SUCCEEDED CORE_RESPAWNED CORE_SPAWN_FAILED CORE_SPAWN_SUCCEEDED
    DEPOSIT_FAILED DEPOSIT_SUCCEEDED DESTRUCTION_PARTICIPATION HARVEST_FAILED HARVEST_SUCCEEDED
    RESPAWN_DELAYED SHOT_HIT SHOT_MISSED SWEEP_RESOLVED UNIT_DAMAGED UNIT_MOVE_FAILED
    UNIT_MOVE_SUCCEEDED""")
EVENT_TYPES = {
    "classic": SHARED | {"UPKEEP_PAID"},
    "modern": SHARED
    | words("""
        CORE_HEAL_FAILED CORE_HEAL_SUCCEEDED CORE_RESOURCES_CAPTURED UNIT_SELF_DESTRUCTED
        CORE_RESOURCE_OVERFLOW_DESTROYED UNIT_HEAL_FAILED UNIT_HEAL_SUCCEEDED WORKER_CARGO_DROPPED
        """),
}
FRONTIER_ONLY = {"ROUTE_COMPLETED", "ROUTE_FAILED"}
CONTEST_ONLY = {"BASIC_INCOME_PAID", "BEACON_RETURNED"}
REASONS_AND_VALUES = words("""
    ALREADY_CARRIED BEACON_NOT_PRESENT CARGO_FULL CELL_UNIT_LIMIT CORE_ALREADY_MOVING CORE_MOVING
    CORE_DESTINATION_OCCUPIED CORE_DESTINATION_OUT_OF_BOUNDS CORE_DESTINATION_TERRAIN_BLOCKED
    CORE_NOT_MOVING CORE_NOT_PRESENT CORE_RESOURCE_FULL DROPPED_CARGO HP_FULL INSUFFICIENT_RESOURCES
    MOVE_BLOCKED_TERRAIN MOVE_CONTESTED MOVE_DEPENDENCY_FAILED MOVE_DESTINATION_OCCUPIED
    MOVE_OUT_OF_BOUNDS MOVE_SWAP_BLOCKED NOT_AT_OWN_CORE NOT_BEACON_CARRIER NOT_RESOURCE_CELL
    NO_LEGAL_SPAWN RESOURCE_DEPLETED RESOURCE_NODE SHIELD_FULL UPKEEP_DEFICIT WORKER_EMPTY""")

CARRIER, PORTER, VANGUARD, RANGER, STRAY, BLUE_CORE, BLUE_VANGUARD = range(2, 9)
PICK_UP, DROP, HEAL = act("PICKUP_BEACON"), act("DROP_BEACON"), act("HEAL")
SPAWN, REPAIR, CANCEL = act("SPAWN", unit_type="WORKER"), act("REPAIR_SHIELD"), act("CANCEL_MOVE")
RED_PLANS = {
    1: plan({CARRIER: PICK_UP, PORTER: act("DEPOSIT"), RANGER: shoot(BLUE_CORE, (11, 1))}, SPAWN),
    2: plan({CARRIER: act("HARVEST"), PORTER: act("DEPOSIT"), STRAY: act("HARVEST")}, REPAIR),
    3: plan({CARRIER: DROP, VANGUARD: DROP, STRAY: act("MOVE", direction="DOWN")}, REPAIR),
    5: plan({CARRIER: PICK_UP, STRAY: PICK_UP, PORTER: act("MOVE", direction="UP")}, SPAWN),
    6: plan(core=CANCEL),
    7: plan({RANGER: shoot(BLUE_CORE, (11, 0))}, act("START_MOVE", direction="LEFT")),
    8: plan(core=act("START_MOVE", direction="RIGHT")),
    9: plan(core=CANCEL),
    10: plan(core=act("START_MOVE", direction="RIGHT")),
}
MODERN_RED_PLANS = {
    4: plan({PORTER: HEAL, VANGUARD: HEAL, STRAY: act("SELF_DESTRUCT")}, HEAL),
    5: plan({CARRIER: PICK_UP, VANGUARD: PICK_UP, PORTER: act("MOVE", direction="UP")}, SPAWN),
    15: plan(core=HEAL),
}
BLUE_PLANS = {6: plan({BLUE_VANGUARD: act("SWEEP", direction="UP")})}
WALLED_IN = scenario(
    {"red": [piece(1, "CORE", (0, 0))]},
    obstacles=[list(cell) for cell in disc(SQUARE, 31) if cell != (0, 0)],
)


def skirmish(rules):
    red = [
        piece(1, "CORE", (0, 0), hp=4, shield=4),
        piece(CARRIER, "WORKER", (5, 0), hp=1),
        piece(PORTER, "WORKER", (0, 0), hp=1, cargo=1),
        piece(VANGUARD, "VANGUARD", (10, 0)),
        piece(RANGER, "RANGER", (11, 2)),
        piece(STRAY, "WORKER", (0, 5)),
    ]
    if rules == "classic":  # Enough for upkeep, until the carrier dies.
        red += [piece(100 + n, "WORKER", (n, -9)) for n in range(15)]
    blocked = {"direction": "LEFT", "progress": 3}
    blue = [
        piece(BLUE_CORE, "CORE", (11, 0), hp=1, shield=0, migration=blocked),
        piece(BLUE_VANGUARD, "VANGUARD", (5, 1)),
    ]
    ground = {"obstacles": [[-1, 0], [0, 6]], "resources": [[5, 0]], "beacon": {"position": [5, 0]}}
    data = scenario({"red": red, "blue": blue}, **ground)
    data["players"]["red"]["resources"] = 24
    return data


@pytest.mark.parametrize("mode", ["sync", "async"])
async def test_the_sdk_parses_every_event_type_of_its_ruleset(rules, sdk_python, mode):
    red_plans = RED_PLANS | (MODERN_RED_PLANS if rules == "modern" else {})
    settings = LOCKSTEP | {"rules": rules, "seed": "1"}
    async with running() as live:
        fight = await live.match("red", "blue", scenario=skirmish(rules), ticks=28, **settings)
        siege = await live.match("red", "blue", scenario=WALLED_IN, ticks=2, **settings)
        tokens = [*fight.tokens.values(), *siege.tokens.values()]
        seats = [
            {"token": token, "mode": mode, "plans": plans}
            for token, plans in zip(tokens, [red_plans, BLUE_PLANS, {}, {}], strict=True)
        ]
        async with sdk_playing(sdk_python, live.server.url, seats) as states:
            events = [e for seen in await states() for state in seen for e in state["events"]]
    assert {event["event_type"] for event in events} == EVENT_TYPES[rules]
    assert len({event["event_id"] for event in events}) > len(EVENT_TYPES[rules])


async def test_the_sdk_parses_the_events_of_the_contest_options(rules, sdk_python):
    options = {
        "base": rules,
        "zone_radius": 1,
        "beacon_return_distance": 1,
        "basic_income_ticks": 1,
    }
    red = [piece(1, "CORE", (9, 0)), piece(VANGUARD, "VANGUARD", (5, 0))]
    position = scenario({"red": red}, beacon={"carrier_id": uid(VANGUARD)})
    position["players"]["red"]["resources"] = 0
    settings = LOCKSTEP | {"rules": options, "min_players": 1, "ticks": 2}
    async with running() as live:
        match = await live.match("red", scenario=position, **settings)
        seats = [{"token": match.tokens["red"], "mode": "sync", "plans": {}}]
        async with sdk_playing(sdk_python, live.server.url, seats) as states:
            [seen] = await states()
    assert {event["event_type"] for state in seen for event in state["events"]} == CONTEST_ONLY


def test_the_phases_name_no_event_type_that_the_sdk_is_not_shown():
    """A new word is an event type, which needs a plan above, or else a reason or a value."""
    source = "".join(file.read_text() for file in Path(phases.__file__).parent.glob("*.py"))
    actions = {name for r in RULESETS.values() for name in (*r.unit_actions, *r.core_actions)}
    endings = re.findall(r'f"{\w+}(_[A-Z_]+)"', source)
    named = set(re.findall(r'"([A-Z]+(?:_[A-Z]+)+)"', source)) - actions - REASONS_AND_VALUES
    covered = FRONTIER_ONLY.union(CONTEST_ONLY, *EVENT_TYPES.values())
    assert covered - named == {f"{who}{end}" for who in ("UNIT", "CORE") for end in endings}
    assert named <= covered
