from itertools import product
from random import Random

import pytest

from fogline.engine import Navigator, Plan
from fogline.engine.geometry.grid import INT64_MAX
from tests.engine.navigation.boards import play, square_world, view_of, walls_around

WORKER = ("WORKER", (0, 0))


def send(world, *targets, name="red"):
    navigator = Navigator()
    for unit, target in zip(view_of(world, name).units, targets, strict=False):
        navigator.go_to(unit, target)
    return navigator


def run(world, ticks, **navigators):
    for _ in range(ticks):
        play(world, **{name: n.steer(view_of(world, name)) for name, n in navigators.items()})


def positions(world, name="red"):
    return [unit.position for unit in view_of(world, name).units]


@pytest.mark.parametrize("length", [1, 3, 6])
def test_twelve_workers_share_a_core_through_a_corridor_without_deadlock(length):
    room = list(product(range(length + 1, length + 5), range(-1, 2)))
    floor, mine = [*((x, 0) for x in range(length + 1)), *room], (length + 4, 0)
    crew = [("CORE", (0, 0)), *(("WORKER", cell) for cell in room)]
    world, navigator = (
        square_world(crew, obstacles=walls_around(floor), resources=[mine]),
        Navigator(),
    )
    events = []
    for _ in range(500):
        view, plan = view_of(world), Plan()
        for worker in view.workers:
            target = (0, 0) if worker.cargo else mine
            if worker.position != target:
                navigator.go_to(worker, target)
            elif worker.cargo:
                plan.deposit(worker)
            else:
                plan.harvest(worker)
        events += play(world, red=navigator.steer(view, plan))
    late = [e for e in events if e.event_type == "DEPOSIT_SUCCEEDED" and e.tick > 400]
    assert len(late) >= 40
    assert len({event.actor_id for event in late}) == 12
    assert [event for event in events if event.event_type.endswith("FAILED")] == []


@pytest.mark.parametrize("seed", range(5))
def test_a_unit_reaches_a_target_deep_in_fog_and_its_goal_ends(seed):
    cleared = [(37, -24), (38, -24)]
    world = square_world([("WORKER", cleared[0]), ("CORE", (0, 0))], resources=cleared, seed=seed)
    navigator = send(world, (0, 0))
    run(world, 130, red=navigator)
    assert positions(world) == [(0, 0)]
    assert not navigator.has_goal(view_of(world).units[0])


def test_a_unit_finds_its_way_out_of_a_dead_end_that_faces_its_target():
    cup = [(4, y) for y in range(-5, 6)] + list(product(range(-4, 4), (-5, 5)))
    world = square_world([WORKER], obstacles=cup)
    run(world, 50, red=send(world, (9, 0)))
    assert positions(world) == [(9, 0)]


@pytest.mark.parametrize("gap", [1, 2, 3, 4])
def test_enemies_walking_head_on_get_past_each_other(gap):
    world = square_world([WORKER], [("WORKER", (gap, 0))])
    run(world, 40, red=send(world, (8, 0)), blue=send(world, (-5, 0), name="blue"))
    assert positions(world) + positions(world, "blue") == [(8, 0), (-5, 0)]


def test_enemies_contesting_a_crossing_both_get_through():
    cross = [(n, 0) for n in range(-2, 3)] + [(0, n) for n in range(-2, 3)]
    world = square_world([("WORKER", (-1, 0))], [("WORKER", (0, -1))], walls_around(cross))
    run(world, 30, red=send(world, (2, 0)), blue=send(world, (0, 2), name="blue"))
    assert positions(world) + positions(world, "blue") == [(2, 0), (0, 2)]


def test_a_blocked_goal_is_kept_and_retried():
    corridor = [(x, 0) for x in range(6)]
    world = square_world([WORKER], [("WORKER", (1, 0))], walls_around(corridor))
    red = send(world, (3, 0))
    run(world, 5, red=red)
    assert list(red.failures.values()) == ["NO_ROUTE"]
    run(world, 15, red=red, blue=send(world, (5, 0), name="blue"))
    assert positions(world) == [(3, 0)]


def test_a_goal_that_proves_impassable_ends_with_its_reason():
    world = square_world([WORKER], obstacles=[(5, 0)])
    navigator, worker = send(world, (5, 0)), view_of(world).units[0]
    run(world, 3, red=navigator)
    assert navigator.failures == {worker.id: "IMPASSABLE"}
    assert not navigator.has_goal(worker)


def test_parked_friends_are_walked_around():
    world = square_world([WORKER, ("WORKER", (1, 0)), ("WORKER", (1, 0))])
    run(world, 4, red=send(world, (2, 0)))
    assert positions(world)[0] == (2, 0)


def test_a_unit_squeezes_past_friends_who_wait_for_something_else():
    floor = [(0, 0), (1, 0), (2, 0), (1, 1)]
    world = square_world(
        [WORKER, *[("WORKER", (1, 0))] * 2], [("WORKER", (1, 1))], walls_around(floor)
    )
    run(world, 8, red=send(world, (2, 0), (1, 1), (1, 1)))
    assert positions(world) == [(2, 0), (1, 0), (1, 0)]


def test_friends_in_full_cells_rotate():
    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    world, targets = (
        square_world([("WORKER", cell) for cell in square * 2]),
        (square[1:] + square[:1]) * 2,
    )
    run(world, 1, red=send(world, *targets))
    assert positions(world) == targets


def test_a_spawn_keeps_its_slot_though_the_door_is_crowded():
    world = square_world([("CORE", (0, 0)), WORKER, *[("WORKER", (1, 0))] * 2])
    plan = Plan()
    plan.spawn("WORKER")
    events = play(world, red=send(world, (3, 0), (0, 0), (0, 0)).steer(view_of(world), plan))
    assert "CORE_SPAWN_SUCCEEDED" in [event.event_type for event in events]


def test_an_action_already_in_the_plan_stays_and_so_does_the_goal():
    world = square_world([WORKER])
    navigator, view, plan = send(world, (3, 0)), view_of(world), Plan()
    plan.wait(view.units[0])
    assert navigator.steer(view, plan).action_of(view.units[0]).type == "WAIT"
    assert navigator.steer(view).action_of(view.units[0]).direction == "RIGHT"


def test_a_cancelled_goal_moves_nothing():
    world = square_world([WORKER])
    navigator, view = send(world, (3, 0)), view_of(world)
    navigator.cancel(view.units[0])
    assert navigator.steer(view) == Plan()


def test_a_core_migrates_around_a_resource():
    world, navigator = square_world([("CORE", (0, 0))], resources=[(1, 0)]), Navigator()
    navigator.go_to(view_of(world).core, (2, 0))
    run(world, 16, red=navigator)
    assert view_of(world).core.position == (2, 0)


@pytest.mark.parametrize("left", [0, INT64_MAX - 11], ids=["walled", "at the world's edge"])
def test_explorers_uncover_a_whole_room_and_then_stop(left):
    room = list(product(range(left, left + 12), range(12)))
    walls = [cell for cell in walls_around(room) if cell[0] <= INT64_MAX]
    world, navigator = square_world([("WORKER", (left, 0))] * 2, obstacles=walls), Navigator()
    for worker in view_of(world).units:
        navigator.explore(worker)
    run(world, 120, red=navigator)
    assert all(map(navigator.knowledge.is_explored, room))
    assert not any(map(navigator.has_goal, view_of(world).units))


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_in_a_dense_maze_never_moves_into_a_friends_slot(seed):
    rng, area = Random(seed), list(product(range(4), repeat=2))
    floor = rng.sample(area, 12)
    crew = [("WORKER", cell) for cell in rng.sample(floor * 2, 19)]
    world, navigator, events = square_world(crew, obstacles=walls_around(floor)), Navigator(), []
    for _ in range(60):
        view = view_of(world)
        for unit in view.units:
            if not navigator.has_goal(unit):
                navigator.go_to(unit, rng.choice(floor))
        events += play(world, red=navigator.steer(view))
    assert {event.event_type for event in events} == {"UNIT_MOVE_SUCCEEDED"}


def first_step(navigator, world, target):
    view = view_of(world)
    navigator.go_to(view.units[0], target)
    return navigator.steer(view).action_of(view.units[0]).direction


@pytest.mark.parametrize("change", [{"obstacles": [(1, 0)]}, {"blue": [("WORKER", (1, 0))]}])
def test_a_route_that_was_walked_before_is_not_taken_once_it_is_blocked(change):
    navigator, crew = Navigator(), [WORKER, ("CORE", (1, 1))]
    assert first_step(navigator, square_world(crew), (2, 0)) == "RIGHT"
    blocked = square_world(crew, **change)
    fresh = first_step(Navigator(), blocked, (2, 0))
    assert first_step(navigator, blocked, (2, 0)) == fresh != "RIGHT"
