from itertools import product
from random import Random

import pytest

from fogline.engine import Budget, Plan, Step, exploration_target, head_for, route
from fogline.engine.geometry.grid import HEX, INT64_MAX, SQUARE, disc
from tests.engine.navigation.boards import (
    dijkstra,
    knowledge_of,
    play,
    square_world,
    view_of,
    with_known_map,
)

WORKER = ("WORKER", (0, 0))


def preview(world, target, **options):
    knowledge = knowledge_of(world)
    return route(knowledge, knowledge.view.units[0], target, **options)


def cells(found):
    return [step.cell for step in found.steps]


@pytest.mark.parametrize("plan", [route, head_for])
@pytest.mark.parametrize("grid", [SQUARE, HEX], ids=lambda grid: grid.name)
@pytest.mark.parametrize("seed", range(8))
def test_on_a_known_map_the_cost_is_that_of_a_plain_dijkstra(plan, grid, seed):
    rng = Random(seed)
    costs = {c: rng.randint(1, 4) for c in product(range(12), repeat=2) if rng.random() > 0.25}
    knowledge, worker = with_known_map(costs | {(0, 0): 1}, 12, grid)
    best = dijkstra(grid, costs)
    for target in costs:
        found = plan(knowledge, worker, target)
        if target not in best:
            assert found.reason == "NO_ROUTE"
            continue
        assert (found.reason, found.cost) == (None, best[target])
        here = Step((0, 0), 0)
        for step in found.steps:
            assert grid.direction(here.cell, step.cell)
            assert step.cost == here.cost + costs[step.cell]
            here = step
        assert here.cell == target


@pytest.mark.parametrize("seed", range(6))
def test_unexplored_terrain_changes_no_preview_and_no_exploration_target(seed):
    rng, area = Random(seed), disc(SQUARE, 7)
    obstacles = {cell for cell in area if cell != (0, 0) and rng.random() < 0.2}
    view, changed = view_of(square_world([WORKER], obstacles=obstacles)), set(obstacles)
    for cell in sorted(set(area) - view.visible):
        # An unseen obstacle still casts a shadow, and a shadow is something that the player sees.
        if view_of(square_world([WORKER], obstacles=changed ^ {cell})) == view:
            changed ^= {cell}
    assert len(changed ^ obstacles) > 80

    def answers(walls):
        knowledge = knowledge_of(square_world([WORKER], obstacles=walls))
        worker = knowledge.view.units[0]
        routes = [plan(knowledge, worker, cell) for plan in (route, head_for) for cell in area]
        return routes, exploration_target(knowledge, worker)

    assert answers(obstacles) == answers(changed)


@pytest.mark.parametrize(
    ("target", "options", "reason"),
    [
        ((INT64_MAX + 1, 0), {}, "OUT_OF_BOUNDS"),
        ((1, 0), {}, "IMPASSABLE"),
        ((0, 2), {"can_enter": lambda cell: cell != (0, 2)}, "IMPASSABLE"),
        ((0, 4), {}, "UNKNOWN_DESTINATION"),
        ((0, 2), {"can_enter": lambda cell: cell[1] != 1}, "NO_ROUTE"),
        ((0, 3), {"budget": Budget(2)}, "SEARCH_LIMIT"),
    ],
)
def test_a_failure_gives_its_reason(target, options, reason):
    found = preview(square_world([WORKER], obstacles=[(1, 0)]), target, **options)
    assert (found.reason, found.steps, found.arrives_this_tick) == (reason, (), False)


def test_only_fog_within_three_cells_can_be_planned_through():
    world = square_world([WORKER], obstacles=[(1, 0)])
    assert preview(world, (2, 0)).cost == 4
    # The way round (2, 0) leads through (3, 1) or (3, -1), which are four cells away.
    assert preview(world, (3, 0), can_enter=lambda cell: cell != (2, 0)).reason == "NO_ROUTE"


def test_ties_go_to_the_lower_x_and_then_the_lower_y():
    assert cells(preview(square_world([WORKER]), (1, 1))) == [(0, 1), (1, 1)]
    assert cells(preview(square_world([WORKER], obstacles=[(1, 0)]), (2, 0)))[0] == (0, -1)


@pytest.mark.parametrize(("friends", "enemies", "cost"), [(1, 0, 2), (2, 0, 4), (0, 1, 4)])
def test_a_route_avoids_enemies_and_cells_that_friends_fill(friends, enemies, cost):
    other = [("WORKER", (1, 0))]
    assert preview(square_world([WORKER, *other * friends], other * enemies), (2, 0)).cost == cost


def test_a_blocked_target_is_approached_by_its_cheapest_neighbour():
    assert cells(preview(square_world([WORKER], [("WORKER", (3, 0))]), (3, 0))) == [(1, 0), (2, 0)]


def test_a_route_to_where_the_mover_stands_has_arrived():
    found = preview(square_world([WORKER]), (0, 0))
    assert (found.steps, found.ticks, found.arrives_this_tick) == ((), 0, True)


def test_a_core_avoids_resources_and_takes_four_ticks_a_step():
    knowledge = knowledge_of(square_world([("CORE", (0, 0))], resources=[(1, 0)]))
    found = route(knowledge, knowledge.view.core, (2, 0))
    assert (found.cost, found.ticks, found.furthest) == (4, 16, None)
    assert route(knowledge, knowledge.view.core, (1, 0)).reason == "IMPASSABLE"


def test_a_migration_under_way_counts_towards_the_ticks():
    world, plan = square_world([("CORE", (0, 0))]), Plan()
    plan.move(knowledge_of(world).view.core, "RIGHT")
    play(world, red=plan)
    knowledge = knowledge_of(world)
    assert [route(knowledge, knowledge.view.core, (x, 0)).ticks for x in (1, -1)] == [3, 5]


def test_movement_points_decide_how_far_a_tick_goes_but_never_bar_a_first_step():
    costs = {(x, 0): cost for x, cost in enumerate([1, 1, 2, 4, 1])}
    knowledge, worker = with_known_map(costs, 5, movement_points=3)
    found = route(knowledge, worker, (4, 0))
    assert (found.furthest, found.ticks, found.arrives_this_tick) == (Step((2, 0), 3), 3, False)
    assert route(knowledge, worker, (2, 0)).arrives_this_tick


def test_one_budget_bounds_several_searches():
    world, budget = square_world([WORKER]), Budget(5)
    assert [preview(world, (3, 0), budget=budget).reason for _ in "ab"] == [None, "SEARCH_LIMIT"]
