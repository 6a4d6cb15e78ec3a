from tests.boards import act, modern_board, outcomes, piece, plan, play, uid

QUIT = act("SELF_DESTRUCT")
RESPAWNED = "CORE_RESPAWNED", None, {"resources": 5, "workers": 1}


def test_a_unit_leaves_its_cargo_and_the_beacon_which_nobody_can_take_in_that_tick():
    red = [piece(1, "WORKER", (1, 1), cargo=2), piece(2, "WORKER", (1, 1))]
    world = modern_board({"red": red}, beacon={"carrier_id": uid(1)})
    view = play(world, {"red": plan({1: QUIT, 2: act("PICKUP_BEACON")})})["red"]
    assert outcomes(view) == [
        ("UNIT_SELF_DESTRUCTED", None, None),
        ("WORKER_CARGO_DROPPED", None, {"amount": 2}),
        ("BEACON_DROPPED_ON_DEATH", None, None),
        ("BEACON_PICKUP_FAILED", "BEACON_NOT_PRESENT", None),
    ]
    assert (view.resource_cells, world.consumables.pile((1, 1))) == ({(1, 1)}, 2)


def test_a_unit_is_gone_before_anyone_moves():
    world = modern_board(
        {"red": [piece(1, "RANGER", (1, 1))], "blue": [piece(2, "RANGER", (1, 2))]}
    )
    plans = {"red": plan({1: QUIT}), "blue": plan({2: act("MOVE", direction="UP")})}
    assert play(world, plans)["blue"].units[0].position == (1, 1)


def test_even_a_moving_core_goes_with_its_fleet_and_is_replaced_in_the_same_tick():
    core = piece(1, "CORE", (5, 5), migration={"direction": "UP", "progress": 3})
    world = modern_board({"red": [core, piece(2, "WORKER", (9, 9), cargo=1)]}, {"red": 9})
    view = play(world, {"red": plan({2: act("MOVE", direction="UP")}, QUIT)})["red"]
    assert outcomes(view)[2:] == [
        ("WORKER_CARGO_DROPPED", None, {"amount": 1}),
        ("CORE_DESTROYED", "SELF_DESTRUCT", None),
        RESPAWNED,
    ]
    assert (view.respawn_at_tick, view.resources, world.consumables.pile((9, 8))) == (None, 5, 1)


def test_a_fatal_attack_comes_first():
    red = [piece(1, "CORE", (5, 5), hp=1, shield=0)]
    world = modern_board({"red": red, "blue": [piece(2, "VANGUARD", (5, 6))]})
    views = play(world, {"red": plan(core=QUIT), "blue": plan({2: act("SWEEP", direction="UP")})})
    destroyed = "CORE_DESTROYED", "ATTACK", {"destroyed_by": ["blue"]}
    assert (outcomes(views["red"])[1:], views["blue"].resources) == ([destroyed, RESPAWNED], 10)


def test_several_units_go_in_one_tick():
    red = [piece(n, "WORKER", (n, 0)) for n in (1, 2, 3)]
    world = modern_board({"red": red})
    view = play(world, {"red": plan({1: QUIT, 2: QUIT, 3: act("MOVE", direction="UP")})})["red"]
    assert [unit.id for unit in view.units] == [uid(3)]
