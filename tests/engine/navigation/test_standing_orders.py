from itertools import pairwise
from random import Random

import pytest

from fogline.engine import Navigator, Plan, exploration_target, head_for, route
from fogline.engine.geometry.grid import HEX, disc, ring
from fogline.engine.terrain.ground import BASES, FEATURES
from tests.engine.navigation.boards import dijkstra, frontier, knowledge_of, play, view_of

WORKER = ("WORKER", (0, 0))


def lake(cells):
    return dict.fromkeys(cells, ("LAKE",))


def order(world, *targets):
    """None explores. Plays one tick, and returns its events."""
    plan = Plan()
    for unit, target in zip(view_of(world).units, targets, strict=False):
        plan.move_to(unit, target) if target else plan.explore(unit)
    return play(world, red=plan)


def endings(events):
    return [(e.event_type, e.reason_code) for e in events if e.event_type.startswith("ROUTE")]


def follow(world, ticks):
    """Where the first Unit stands after each tick, until no order is left."""
    trail = []
    while any(unit.order for unit in view_of(world).units) and len(trail) < ticks:
        play(world)
        trail.append(view_of(world).units[0].position)
    return trail


def random_ground(rng, cells):
    ground = {cell: (rng.choice(BASES),) for cell in cells}
    for cell, (base,) in ground.items():
        if base not in ("MOUNTAIN", "OCEAN", "LAKE"):
            ground[cell] += tuple(rng.sample(FEATURES, rng.randrange(3)))
    return ground


@pytest.mark.parametrize("seed", range(4))
def test_on_a_known_map_the_cost_is_that_of_a_plain_dijkstra(seed):
    area = disc(HEX, 8)
    ground = random_ground(Random(seed), [cell for cell in area if 0 < HEX.length(*cell) < 8])
    knowledge = knowledge_of(frontier([WORKER], ground, radius=8))
    view = knowledge.view
    costs = {cell: cost for cell in area if (cost := view.ground(cell).cost)}
    best = dijkstra(HEX, costs)
    for plan in (route, head_for):
        found = {target: plan(knowledge, view.units[0], target) for target in costs}
        assert {cell: way.cost for cell, way in found.items() if not way.reason} == best


@pytest.mark.parametrize("seed", range(3))
def test_unexplored_terrain_changes_no_preview_and_no_exploration_target(seed):
    rng, area = Random(seed), disc(HEX, 8)
    near = random_ground(rng, [cell for cell in disc(HEX, 3) if cell != (0, 0)])

    def answers():
        far = random_ground(rng, [cell for cell in area if HEX.length(*cell) > 3])
        knowledge = knowledge_of(frontier([WORKER], near | far, explored=None))
        worker = knowledge.view.units[0]
        routes = [plan(knowledge, worker, cell) for plan in (route, head_for) for cell in area]
        return routes, exploration_target(knowledge, worker)

    assert answers() == answers()


@pytest.mark.parametrize("explored", ["all", None])
def test_a_unit_finds_its_way_out_of_a_deep_bay(explored):
    bay = [cell for cell in ring(HEX, 14) if cell[0] > -12]
    world = frontier([("WORKER", (12, 0))], lake(bay), explored=explored)
    order(world, (17, 0))
    trail = follow(world, 90)
    assert trail[-1] == (17, 0)
    assert not explored or len(set(trail)) == len(trail)


def test_a_target_far_beyond_the_search_window_is_reached_without_a_step_back():
    wall = [(0, r) for r in range(-30, 31)]
    world = frontier([("WORKER", (-110, 0))], lake(wall), radius=120)
    order(world, (110, 0))
    trail = follow(world, 100)
    assert trail[-1] == (110, 0)
    assert all(a[0] <= b[0] for a, b in pairwise(trail))


def test_units_with_hard_targets_take_turns_and_none_starves():
    starts = [(-25, r) for r in range(20)]
    world = frontier([("WORKER", cell) for cell in starts], {}, radius=60)
    events = order(world, *[(50, -r) for r in range(20)])
    assert 0 < len(events) < 20
    follow(world, 19)
    assert all(u.position != cell for u, cell in zip(view_of(world).units, starts, strict=True))


@pytest.mark.parametrize(
    ("target", "reason"), [((31, 0), "OUT_OF_BOUNDS"), ((7, 0), "IMPASSABLE"), ((9, 0), "NO_ROUTE")]
)
def test_known_terrain_ends_an_order_with_its_reason(target, reason):
    world = frontier([WORKER], lake((9 + q, r) for q, r in ring(HEX, 2)))
    assert endings(order(world, target)) == [("ROUTE_FAILED", reason)]


def test_objects_in_the_way_only_make_an_order_wait():
    shore = lake(cell for cell in ring(HEX, 1) if cell != (1, 0))
    world = frontier([WORKER, *[("WORKER", (1, 0))] * 2], shore)
    assert order(world, (5, 0)) == []
    assert view_of(world).units[0].order.target == (5, 0)


def test_an_order_is_complete_beside_a_blocked_target():
    world = frontier([WORKER, *[("WORKER", (3, 0))] * 2], {})
    assert endings(order(world, (3, 0))) == [("ROUTE_COMPLETED", None)]
    assert view_of(world).units[0].position == (2, 0)


def test_explorers_uncover_the_whole_map_and_then_stop():
    world = frontier([WORKER, WORKER], {}, radius=14, explored=None)
    order(world, None, None)
    assert len(follow(world, 150)) < 150
    assert all(map(view_of(world).ground, disc(HEX, 14)))


@pytest.mark.parametrize("length", [1, 3, 6])
def test_twelve_workers_share_a_core_through_a_corridor_without_deadlock(length):
    room = [(q, r) for q in range(length + 1, length + 5) for r in range(-1, 2)]
    floor, mine = {*((q, 0) for q in range(length + 1)), *room}, (length + 4, 0)
    shore = lake(near for cell in floor for near in HEX.neighbours(cell) if near not in floor)
    crew = [("CORE", (0, 0)), *(("WORKER", cell) for cell in room)]
    world, navigator, events = frontier(crew, shore, resources=[mine]), Navigator(), []
    for _ in range(300):
        view, plan = view_of(world), Plan()
        for worker in view.workers:
            target = (0, 0) if worker.cargo else mine
            if worker.position != target:
                navigator.go_to(worker, target)
            else:
                plan.deposit(worker) if worker.cargo else plan.harvest(worker)
        events += play(world, red=navigator.steer(view, plan))
    late = [e for e in events if e.event_type == "DEPOSIT_SUCCEEDED" and e.tick > 200]
    assert len(late) >= 30
    assert len({event.actor_id for event in late}) >= 10


def test_a_navigator_sends_an_order_once_and_cancels_it_with_a_wait():
    world, navigator = frontier([WORKER], {}), Navigator()
    worker = view_of(world).units[0]
    navigator.go_to(worker, (20, 0))
    plan = navigator.steer(view_of(world))
    assert plan.action_of(worker).target == (20, 0)
    play(world, red=plan)
    assert navigator.steer(view_of(world)) == Plan()
    navigator.cancel(worker)
    assert navigator.steer(view_of(world)).action_of(worker).type == "WAIT"


def test_a_navigator_learns_why_an_order_failed():
    world, navigator = frontier([WORKER], lake([(2, 0)])), Navigator()
    worker = view_of(world).units[0]
    navigator.go_to(worker, (2, 0))
    play(world, red=navigator.steer(view_of(world)))
    assert navigator.steer(view_of(world)) == Plan()
    assert navigator.failures == {worker.id: "IMPASSABLE"}


def test_a_navigator_still_migrates_the_core_by_steps():
    world, navigator = frontier([("CORE", (0, 0))], {}), Navigator()
    navigator.go_to(view_of(world).core, (2, -2))
    for _ in range(8):
        play(world, red=navigator.steer(view_of(world)))
    assert view_of(world).core.position == (2, -2)
