import pytest

from fogline.engine import Knowledge, Order, route
from fogline.engine.game import game_on
from fogline.engine.geometry.grid import HEX, disc, ring
from tests.boards import act, board, ground, hex_board, move_to, piece, plan, play, uid

WORKER = {"red": [piece(1, "WORKER", (0, 0))]}


def endings(view):
    return [(e.event_type, e.reason_code) for e in view.events if e.event_type.startswith("ROUTE")]


def steps(view):
    moves = [e for e in view.events if e.event_type == "UNIT_MOVE_SUCCEEDED"]
    return [tuple(cell) for event in moves for cell in event.values["steps"]]


def follow(world, action=None, most_ticks=10):
    """Red's views until the order of its Worker has ended."""
    views = [play(world, {"red": plan({1: action})} if action else None)["red"]]
    while views[-1].workers[0].order:
        assert len(views) < most_ticks
        views.append(play(world)["red"])
    return views


def test_an_order_stands_without_plans_until_it_is_completed():
    views = follow(hex_board(WORKER), move_to((0, 8)))
    assert [view.workers[0].position for view in views] == [(0, 3), (0, 6), (0, 8)]
    assert [endings(view) for view in views] == [[], [], [("ROUTE_COMPLETED", None)]]


def test_a_route_goes_round_forested_hills_when_that_is_cheaper():
    hills = [ground((0, 1), "PLAINS", "FOREST", "HILLS")]
    [view] = follow(hex_board(WORKER, terrain=hills), move_to((0, 2)))
    assert (0, 1) not in steps(view)
    assert (view.workers[0].position, view.events[0].values["cost"]) == ((0, 2), 3)


def test_a_route_crosses_forested_hills_when_that_is_cheaper():
    ridge = [ground((q, 1), "PLAINS", "FOREST", "HILLS") for q in range(-6, 7)]
    views = follow(hex_board(WORKER, terrain=ridge), move_to((0, 2)))
    assert [steps(view) for view in views] == [[(0, 1)], [(0, 2)]]


def test_a_route_that_an_enemy_blocks_is_planned_anew():
    world = hex_board({**WORKER, "blue": [piece(2, "WORKER", (1, 4))]})
    plans = {"red": plan({1: move_to((0, 8))}), "blue": plan({2: act("MOVE", direction="UP_LEFT")})}
    assert play(world, plans)["red"].enemies[0].position == (0, 4)
    views = follow(world)
    assert "UNIT_MOVE_FAILED" not in {e.event_type for view in views for e in view.events}
    assert views[-1].workers[0].position == (0, 8)


def test_a_preview_made_stale_is_not_trusted():
    world = hex_board({**WORKER, "blue": [piece(2, "WORKER", (1, 1))]})
    knowledge = Knowledge()
    knowledge.update(view := play(world)["red"])
    assert [step.cell for step in route(knowledge, view.workers[0], (0, 2)).steps] == [
        (0, 1),
        (0, 2),
    ]
    play(world, {"blue": plan({2: act("MOVE", direction="UP_LEFT")})})
    [view] = follow(world, move_to((0, 2)))
    assert (0, 1) not in steps(view)
    assert view.workers[0].position == (0, 2)


def test_a_route_takes_no_notice_of_what_the_fog_hides():
    def first_steps(enemy, terrain):
        world = hex_board(
            {**WORKER, "blue": [piece(2, "WORKER", enemy)]}, explored=[], terrain=terrain
        )
        return steps(play(world, {"red": plan({1: move_to((0, 9))})})["red"])

    lake = [ground((q, 5), "LAKE") for q in range(-4, 4)]
    assert first_steps((0, 4), lake) == first_steps((-15, 0), []) == [(0, 1), (0, 2), (0, 3)]


def test_an_order_is_completed_beside_a_blocked_target():
    world = hex_board({**WORKER, "blue": [piece(2, "WORKER", (0, 3))]})
    [view] = follow(world, move_to((0, 3)))
    assert (view.workers[0].position, endings(view)) == ((0, 2), [("ROUTE_COMPLETED", None)])


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ((21, 0), "OUT_OF_BOUNDS"),
        ((2**63 - 1, 0), "OUT_OF_BOUNDS"),
        ((1, 0), "IMPASSABLE"),
        ((5, 0), "NO_ROUTE"),
    ],
)
def test_an_order_fails_when_known_terrain_rules_it_out(target, reason):
    world = hex_board(WORKER, terrain=[ground(cell, "LAKE") for cell in ring(HEX, 1)])
    [view] = follow(world, move_to(target))
    assert endings(view) == [("ROUTE_FAILED", reason)]


@pytest.mark.parametrize("action", ["WAIT", "HARVEST"])
def test_any_other_action_cancels_an_order(action):
    world = hex_board(WORKER)
    play(world, {"red": plan({1: move_to((0, 9))})})
    [view] = follow(world, act(action))
    assert (view.workers[0].position, endings(view)) == ((0, 3), [])


def test_a_new_order_replaces_the_old_one():
    world = hex_board(WORKER)
    play(world, {"red": plan({1: move_to((0, 9))})})
    view = play(world, {"red": plan({1: move_to((0, -9))})})["red"]
    assert (view.workers[0].position, view.workers[0].order) == ((0, 0), Order("MOVE_TO", (0, -9)))


def test_only_its_owner_sees_an_order():
    world = hex_board({**WORKER, "blue": [piece(2, "WORKER", (2, 3))]})
    states = {
        name: {item.get("id"): item for item in view.as_state()["objects"]}
        for name, view in play(world, {"red": plan({1: move_to((0, 9))})}).items()
    }
    assert states["red"][uid(1)]["order"] == {"type": "MOVE_TO", "target": [0, 9]}
    assert "order" not in states["blue"][uid(1)]


def test_a_fleet_lost_to_upkeep_does_not_follow_its_orders():
    fleet = [piece(n, "WORKER", (n - 10, 0)) for n in range(1, 21)]
    world = hex_board({"red": [*fleet, piece(30, "CORE", (0, -5), hp=1, shield=0)]})
    world.players["red"].resources = 0
    view = play(world, {"red": plan({1: move_to((-9, 1)), 2: move_to((99, 0))})})["red"]
    assert (view.core, steps(view), endings(view), world.occupants) == (None, [], [], {})


def test_a_lone_explorer_uncovers_all_that_it_can_reach_and_then_stops():
    walled_in = (7, -3)
    wall = [ground(cell, "MOUNTAIN") for cell in HEX.neighbours(walled_in)]
    world = hex_board(WORKER, explored=[], map_radius=9, terrain=[*wall, ground((-3, 3), "LAKE")])
    *_, last = follow(world, act("EXPLORE"), most_ticks=80)
    assert [cell for cell in disc(HEX, 9) if not last.ground(cell)] == [walled_in]
    assert endings(last) == [("ROUTE_COMPLETED", None)]
    assert play(world)["red"].events == ()


@pytest.mark.parametrize(
    ("action", "error", "reasons"),
    [
        (act("MOVE_TO"), "INVALID_COMMAND", ["TARGET_REQUIRED"]),
        (act("MOVE_TO", target=None), "INVALID_COMMAND", ["TARGET_REQUIRED"]),
        (act("EXPLORE", target=[0, 0]), "INVALID_COMMAND", ["UNEXPECTED_ACTION_FIELDS"]),
        (act("MOVE", direction="LEFT"), "INVALID_COMMAND", ["INVALID_DIRECTION"]),
        (move_to([1]), "MALFORMED", []),
        (move_to([1, 2**63]), "MALFORMED", []),
        (move_to([1, True]), "MALFORMED", []),
    ],
)
def test_a_bad_order_is_rejected(action, error, reasons):
    rejection = game_on(hex_board(WORKER)).step({"red": plan({1: action})})["red"]
    assert (rejection.error, [row["reason"] for row in rejection.details]) == (error, reasons)


def test_neither_a_core_nor_classic_takes_orders():
    core = game_on(hex_board(WORKER)).step({"red": plan(core=move_to((0, 1)))})["red"]
    unit = game_on(board(WORKER)).step({"red": plan({1: move_to((0, 1))})})["red"]
    assert core.details == [{"reason": "UNKNOWN_CORE_ACTION_TYPE"}]
    assert unit.details == [{"unit_id": uid(1), "reason": "UNKNOWN_ACTION_TYPE"}]
