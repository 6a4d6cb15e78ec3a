from collections import Counter

import pytest

from fogline.engine.model.plan_validation import check_plan
from fogline.engine.phases.tick import resolve
from fogline.engine.rulesets import CLASSIC, FRONTIER, MODERN
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.world_setup import WorldSetup
from fogline.scripts.bots import BUILT_IN, DEMO_LINEUP
from tests.boards import modern_board, piece, play


def match(
    lineup, seed, ticks, *, rules=CLASSIC, bot_seed="bots", starting_units=1, before_tick=None
):
    """Every event of a match. An invalid plan raises. `before_tick` may say to skip the tick."""
    bots = {f"{kind}-{n}": BUILT_IN[kind](bot_seed) for n, kind in enumerate(lineup)}
    world, events = WorldSetup(rules, seed, starting_units).new_world(list(bots)), []
    for _ in range(ticks):
        is_skipped = before_tick and before_tick(world)
        fog, plans = ViewBuilder(world), {}
        for name, player in world.players.items():
            events += player.events
            if not is_skipped:
                body = bots[name].act(fog.view(player)).as_data()
                plans[name] = check_plan(rules, player, body, tick=world.tick)
        resolve(world, plans)
    return events


@pytest.mark.parametrize(
    ("rules", "seed"),
    [(CLASSIC, "1"), (CLASSIC, "2"), (CLASSIC, "13"), (FRONTIER, "1"), (FRONTIER, "2")],
)
def test_the_demo_shows_harvesting_production_fights_and_a_carried_beacon(rules, seed):
    events = match(DEMO_LINEUP, seed, 300, rules=rules)
    counts = Counter(event.event_type for event in events)
    assert counts["DEPOSIT_SUCCEEDED"] >= 100
    assert counts["CORE_SPAWN_SUCCEEDED"] >= 20
    assert counts["CORE_SPAWN_FAILED"] < counts["CORE_SPAWN_SUCCEEDED"]
    assert counts["DESTRUCTION_PARTICIPATION"] >= 3
    carriers = {event.actor_id for event in events if event.event_type == "BEACON_PICKED_UP"}
    assert len(carriers) >= 2


def test_under_modern_the_bots_forage_grow_fight_and_heal():
    counts = Counter(event.event_type for event in match(DEMO_LINEUP, "1", 600, rules=MODERN))
    assert counts["DEPOSIT_SUCCEEDED"] >= 250
    assert counts["CORE_SPAWN_SUCCEEDED"] >= 45
    assert counts["CORE_SPAWN_FAILED"] < counts["CORE_SPAWN_SUCCEEDED"]
    assert counts["DESTRUCTION_PARTICIPATION"] >= 5
    assert counts["UNIT_HEAL_SUCCEEDED"] >= 1


def test_a_worker_at_a_full_core_makes_room_for_the_unit_that_frees_storage():
    red = [piece(1, "CORE", (16, 16)), piece(2, "WORKER", (16, 16), cargo=1)]
    world, bot = modern_board({"red": red}, {"red": 10}), BUILT_IN["farmer"]("")
    view = play(world)["red"]
    for _ in range(6):
        view = play(world, {"red": bot.act(view).as_data()})["red"]
    assert (len(view.units), world.players["red"].deposited) == (3, 1)


def test_the_same_seeds_play_the_same_match():
    assert match(BUILT_IN, "1", 60) == match(BUILT_IN, "1", 60)


def test_another_bot_seed_plays_another_match():
    assert match(["random"], "1", 20) != match(["random"], "1", 20, bot_seed="other")


@pytest.mark.parametrize("rules", [CLASSIC, FRONTIER])
def test_plans_stay_valid_with_fifty_units_skipped_ticks_and_respawns(rules):
    def disturb(world):
        if world.tick == 9:
            for player in world.players.values():
                player.resources, player.core.shield, player.core.hp = 0, 0, 1
        return world.tick % 7 in (3, 4)

    events = match(BUILT_IN, "1", 40, rules=rules, starting_units=50, before_tick=disturb)
    respawned = [e for e in events if e.event_type == "CORE_RESPAWNED" and e.tick > 9]
    assert len(respawned) == len(BUILT_IN)


def test_the_idle_bot_does_nothing():
    assert [event for event in match(["idle"], "1", 10) if event.actor_id] == []
