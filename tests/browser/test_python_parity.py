"""The page's modules agree with the Python code that they are ports of, on seeded games."""

import json
import random

import pytest

from fogline.engine.geometry.grid import disc
from fogline.engine.navigation.astar import Budget
from fogline.engine.navigation.knowledge import Knowledge
from fogline.engine.navigation.long_routes import head_for
from fogline.engine.navigation.navigator import Navigator
from fogline.engine.navigation.routes import route
from fogline.engine.rulesets import CLASSIC, CONTEST, FRONTIER
from fogline.engine.views.fog import ViewBuilder
from fogline.engine.world_setup import WorldSetup
from fogline.protocol.codec import pack
from fogline.protocol.diffs.objects import WORDS
from fogline.protocol.diffs.player import ViewEncoder
from fogline.protocol.diffs.spectator import SceneDecoder
from fogline.protocol.server_messages import rules_as_data
from fogline.server.hosting.spectator_feed import SpectatorFeed
from tests.boards import (
    crowded_scenario,
    piece,
    play,
    random_plans,
    scenario,
    under_every_ruleset,
    world_of,
)
from tests.protocol.diffs.test_spectator import admit
from tests.protocol.reader import by_id, plain

SEEDS, TICKS = range(6), 6

# Everything crosses as one JSON text, which is far quicker than Playwright's own encoding.
_READ_GAME = """async (text) => {
  const { FrameReader } = await import("/static/protocol/frames.js");
  const { Terrain, groundOf } = await import("/static/protocol/terrain.js");
  const { route } = await import("/static/play/routes.js");
  const { welcome, ticks } = JSON.parse(text);
  const reader = new FrameReader(welcome, new Terrain());
  return JSON.stringify(ticks.map(({ frame, cells = [], trips = [] }) => {
    const scene = reader.read(frame);
    const mover = (id) => scene.pieces.find((piece) => piece.id === id);
    return {
      ...scene,
      visible: [...(scene.visible ?? [])].map((key) => key.split(",").map(Number)),
      terrain: [...scene.terrain.resources.values()],
      costs: cells.map((cell) => groundOf(scene.rules, scene.terrain.code(cell))?.cost ?? null),
      routes: trips.map(([id, to, budgetCells]) => route(scene, mover(id), to, { budgetCells })),
    };
  }));
}"""


@pytest.fixture(scope="module")
def page(browser, site):
    """One for all tests: it only imports the server's modules, whose errors are raised here."""
    with browser.new_page() as page:
        page.goto(f"{site.server.url}/static/icon.svg")
        yield page


@pytest.fixture
def in_browser(page):
    def read_game(rules, ticks):
        game = {"welcome": {"rules": rules_as_data(rules), "words": WORDS}, "ticks": ticks}
        return json.loads(page.evaluate(_READ_GAME, pack(game, text=True).decode()))

    return read_game


def crowd(rng, rules):
    data = crowded_scenario(rng, rules)
    if rules.has_standing_orders:
        # Small enough for some targets to lie off the map.
        cells = [item["position"] for item in data["terrain"]] + data["obstacles"]
        data["map_radius"] = 4 + max(rules.grid.distance((0, 0), tuple(cell)) for cell in cells)
    return world_of(data)


def ticks_of_a_player(rng, rules):
    """Red's frame and knowledge in each tick."""
    world, encoder, knowledge = crowd(rng, rules), ViewEncoder(), Knowledge()
    for _ in range(TICKS):
        view = play(world, random_plans(rng, world))["red"]
        knowledge.update(view)
        yield encoder.frame(view, 0), knowledge


def around(rules, middle, radius):
    return [(middle[0] + dx, middle[1] + dy) for dx, dy in disc(rules.grid, radius)]


def facts_of(scene):
    return by_id(scene["pieces"]), scene["events"], scene["beacon"], sorted(scene["terrain"])


@under_every_ruleset
def test_the_page_reads_a_players_frames_as_python_does(in_browser, rules):
    for seed in SEEDS:
        ticks, expected = [], []
        for frame, knowledge in ticks_of_a_player(random.Random(seed), rules):
            view = knowledge.view
            cells = around(rules, view.beacon.position, 12)
            ticks.append({"frame": frame, "cells": cells})
            facts = by_id(view.objects), view.events, view.beacon, knowledge.resource_cells()
            costs = [knowledge.cost(cell) for cell in cells]
            expected.append([facts, sorted(view.visible), costs, view.resources])
        assert plain(expected) == [
            plain([facts_of(scene), sorted(scene["visible"]), scene["costs"], scene["resources"]])
            for scene in in_browser(rules, ticks)
        ]


@under_every_ruleset
def test_the_page_reads_a_spectators_frames_as_python_does(in_browser, rules):
    for seed in SEEDS:
        rng, feed, decoder = (
            random.Random(seed),
            SpectatorFeed(lambda: 0),
            SceneDecoder(rules, WORDS),
        )
        world, as_json, as_msgpack = crowd(rng, rules), admit(feed, True), admit(feed)
        ticks, expected = [], []
        for _ in range(TICKS):
            feed.start_tick(ViewBuilder(world))
            list(feed.publish())
            scene = decoder.scene(as_msgpack.pop())
            cells = around(rules, scene.beacon.position, 12)
            ticks.append({"frame": as_json.pop(), "cells": cells})
            facts = by_id(scene.objects), scene.events, scene.beacon, sorted(scene.resource_cells)
            costs = [((ground := scene.ground(cell)) and ground.cost) or None for cell in cells]
            expected.append([facts, costs, scene.standings, scene.news])
            play(world, random_plans(rng, world))
        assert plain(expected) == [
            plain([facts_of(scene), scene["costs"], scene["standings"], scene["news"]])
            for scene in in_browser(rules, ticks)
        ]


def random_trips(rng, view):
    for mover in [own for own in view.objects if own.controlled]:
        cells = around(view.rules, mover.position, rng.choice([3, 7, 12]))
        for target in rng.sample(cells, 4):
            yield mover, target, rng.choice([5, 10_000, 10_000])


def outline_of(found):
    """The page's route, in the shape of Python's."""
    steps = [{"cell": step["cell"], "cost": step["cost"]} for step in found["steps"]]
    ticks = [step["tick"] for step in found["steps"]]
    return {
        "steps": steps,
        "ticks": max(ticks, default=0),
        "furthest": steps[ticks.count(1) - 1] if 1 in ticks else None,
        "reason": found.get("reason"),
    }


@under_every_ruleset
def test_the_page_plans_the_routes_that_python_plans(in_browser, rules):
    reasons = set()
    for seed in SEEDS:
        rng, ticks, expected = random.Random(seed), [], []
        for frame, knowledge in ticks_of_a_player(rng, rules):
            trips = list(random_trips(rng, knowledge.view))
            ticks.append({"frame": frame, "trips": [(p.id, *rest) for p, *rest in trips]})
            expected += [route(knowledge, p, to, budget=Budget(cells)) for p, to, cells in trips]
        found = [outline_of(r) for scene in in_browser(rules, ticks) for r in scene["routes"]]
        assert found == plain(expected)
        reasons |= {planned.reason for planned in expected}
    assert reasons >= {None, "IMPASSABLE", "UNKNOWN_DESTINATION", "NO_ROUTE", "SEARCH_LIMIT"}
    assert ("OUT_OF_BOUNDS" in reasons) == rules.has_standing_orders


_START_WALKING = """async (text) => {
  const { FrameReader } = await import("/static/protocol/frames.js");
  const { Terrain } = await import("/static/protocol/terrain.js");
  const { Orders } = await import("/static/play/orders.js");
  const { Outbox } = await import("/static/play/outbox.js");
  const reader = new FrameReader(JSON.parse(text), new Terrain());
  const orders = new Orders(window.outbox = new Outbox(() => {}, {}));
  orders.onGivenUp = (piece, words) => { throw new Error(words); };
  window.walk = (text) => {
    const { frame, id, target } = JSON.parse(text);
    const scene = reader.read(frame);
    orders.advance(scene, null);
    const mover = scene.pieces.find((piece) => piece.id === id);
    if (!orders.targetOf(mover)) orders.give(scene, mover, { type: "MOVE_TO", target });
    return JSON.stringify({ unit_actions: { [id]: outbox.actionOf(id) } });
  };
}"""


def page_planner(page, rules):
    welcome, encoder = {"rules": rules_as_data(rules), "words": WORDS}, ViewEncoder()
    page.evaluate(_START_WALKING, pack(welcome, text=True).decode())

    def plan_step(view, target):
        trip = {"frame": encoder.frame(view, 0), "id": view.units[0].id, "target": target}
        return json.loads(page.evaluate("text => walk(text)", pack(trip, text=True).decode()))

    return plan_step


def python_planner():
    navigator = Navigator()

    def plan_step(view, target):
        navigator.go_to(view.units[0], target)
        return plain(navigator.steer(view))

    return plan_step


def ticks_to_the_centre_and_home(world, plan_step):
    view = play(world)["red"]
    for target in (0, 0), view.core.position:
        while view.units[0].position != target:
            assert view.tick < 300, f"pacing at {view.units[0].position}"
            view = play(world, {"red": plan_step(view, target)})["red"]
    return view.tick


@pytest.mark.parametrize(
    ("rules", "seed"), [(CLASSIC, 31), (CONTEST, 57), (CLASSIC, 1), (CONTEST, 1)]
)
def test_the_page_and_the_navigator_both_arrive_on_generated_maps(page, rules, seed):
    by_page, by_python = (
        ticks_to_the_centre_and_home(WorldSetup(rules, str(seed)).new_world(["red", "blue"]), steps)
        for steps in (page_planner(page, rules), python_planner())
    )
    assert by_page <= 1.5 * by_python


def behind_a_wall(*enemy_cells):
    """Red is walled in, but for gaps at [4, 0] and [4, 8]."""
    box = [[x, y] for x in range(4, 12) for y in range(-2, 11) if x in (4, 11) or y in (-2, 10)]
    wall = [cell for cell in box if cell not in ([4, 0], [4, 8])]
    red = [piece(1, "CORE", (10, 4)), piece(2, "WORKER", (9, 0))]
    blue = [piece(n, "WORKER", cell) for n, cell in enumerate(enemy_cells, 8)]
    players = {"red": red, "blue": [piece(7, "CORE", (-20, 20)), *blue]}
    return world_of(scenario(players, obstacles=wall))


def test_the_page_walks_round_enemies_that_it_no_longer_sees(page):
    assert ticks_to_the_centre_and_home(behind_a_wall((4, 0)), page_planner(page, CLASSIC)) < 70


def test_the_page_gives_up_a_route_on_which_enemies_keep_turning_it_back(page):
    with pytest.raises(Exception, match="gave up its route: objects in its way keep turning it"):
        ticks_to_the_centre_and_home(behind_a_wall((4, 0), (4, 8)), page_planner(page, CLASSIC))


_PREVIEW = """async (text) => {
  const { FrameReader } = await import("/static/protocol/frames.js");
  const { headFor } = await import("/static/play/routes.js");
  const { welcome, frame, id, targets } = JSON.parse(text);
  const scene = new FrameReader(welcome).read(frame);
  const mover = scene.pieces.find((piece) => piece.id === id);
  return targets.map((target) => headFor(scene, mover, target).steps.map(({ cell }) => cell));
}"""


@pytest.mark.parametrize("seed", range(3))
def test_the_preview_of_a_standing_order_is_the_way_that_the_server_takes(page, seed):
    rng, world = random.Random(seed), WorldSetup(FRONTIER, str(seed), 3, None, 45).new_world(["a"])
    explore = {"unit_actions": {unit: {"type": "EXPLORE"} for unit in world.players["a"].units}}
    for _ in range(15):
        view = play(world, {"a": explore})["a"]
    mover, knowledge = view.units[0], Knowledge.of_ground(view)
    targets = [
        t for reach in (6, 15, 50) for t in rng.sample(around(FRONTIER, mover.position, reach), 15)
    ]
    welcome = {"rules": rules_as_data(FRONTIER), "words": WORDS}
    game = {"welcome": welcome, "frame": ViewEncoder().frame(view, 0), "id": mover.id}
    previews = page.evaluate(_PREVIEW, pack(game | {"targets": targets}, text=True).decode())
    ways = [[list(step.cell) for step in head_for(knowledge, mover, t).steps] for t in targets]
    # The server's way ends where the deep fog begins, and the preview goes on through it.
    assert [cells[: len(way) or None] for cells, way in zip(previews, ways, strict=True)] == ways
    assert max(map(len, ways)) > 8


@under_every_ruleset
def test_the_page_shows_the_prices_upkeep_and_capacity_of_the_rules(page, rules):
    shown = page.evaluate(
        """async (text) => {
          const { price, upkeep, capacity } = await import("/static/play/economy.js");
          const rules = JSON.parse(text);
          return Array.from({ length: 130 }, (_, n) =>
            [price(rules, "WORKER", n), upkeep(rules, n), capacity(rules, n)]);
        }""",
        pack(rules_as_data(rules), text=True).decode(),
    )
    assert shown == [
        [rules.price("WORKER", n), rules.upkeep(n), rules.capacity(n)] for n in range(130)
    ]
