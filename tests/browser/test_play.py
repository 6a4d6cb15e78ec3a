import json
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.boards import act, hex_scenario, piece, plan, scenario, uid, under_every_base

CORE, WORKER = piece(1, "CORE", (0, 2)), piece(2, "WORKER", (1, 2))
# Lets a test hold back what the page sends, as a slow network would, and cut its socket.
_TAP = """{
  const send = WebSocket.prototype.send;
  window.wire = {held: null, release() {
    for (const data of this.held) send.call(this.socket, data);
    this.held = null;
  }};
  WebSocket.prototype.send = function (data) {
    wire.socket = this;
    wire.held ? wire.held.push(data) : send.call(this, data);
  };
}"""

# A change of layout reaches the camera and the canvas in the next frame.
_PIXEL_ONCE_DRAWN = """async (cell) => {
  await new Promise(requestAnimationFrame);
  await new Promise(requestAnimationFrame);
  const box = board.element.getBoundingClientRect();
  const [x, y] = board.pixelOf(cell);
  return [box.x + x, box.y + y];
}"""


class Player:
    """Red's page in a lockstep match, which moves on only when the turn is ended."""

    def __init__(self, site, page, rules="classic", red=(CORE, WORKER), blue=(), **options):
        players = {"red": list(red)} | ({"blue": list(blue)} if blue else {})
        fields = options.pop("map", {})
        if rules == "frontier":
            start = hex_scenario(players, explored=[], **fields)
        else:
            start = scenario(players, rules=rules, **fields)
        settings = {"pacing": "lockstep", "tick_seconds": 600, "absent_seconds": 0} | options
        self.path = "/matches/" + site.match(rules=rules, scenario=start, **settings)["id"]
        self.page, self.seat = page, site.post(f"/api{self.path}/players", name="red")
        page.emulate_media(reduced_motion="reduce")
        page.add_init_script(_TAP)
        page.goto(f"{self.path}/play#token={self.seat['token']}")
        expect(page.locator("#roster button")).to_have_count(len(red))

    def click(self, cell, times=1):
        for _ in range(times):
            self.page.mouse.click(*self.page.evaluate(_PIXEL_ONCE_DRAWN, cell))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def end_turns(self, count=1):
        for _ in range(count):
            tick = self.page.evaluate("board.scene.tick")
            self.press("Space")
            self.await_tick(tick + 1)

    def await_tick(self, tick):
        self.page.wait_for_function("tick => board.scene.tick >= tick", arg=tick)

    def piece(self, number):
        return self.page.evaluate("id => board.scene.pieces.find(p => p.id === id)", uid(number))

    def reads(self, selector, words):
        expect(self.page.locator(selector)).to_contain_text(words)

    @contextmanager
    def bot(self):
        with connect(self.seat["url"], proxy=None) as socket:
            socket.send(json.dumps({"type": "hello", "version": 1, "token": self.seat["token"]}))
            yield Bot(socket)


class Bot:
    def __init__(self, socket):
        self.socket = socket

    def submit(self, tick, body):
        """Wait for the tick to open, and send a final plan."""
        while json.loads(self.socket.recv(60)).get("tick") != tick:
            pass
        self.socket.send(json.dumps({"type": "plan", "tick": tick} | body))


@pytest.fixture
def play(site, page):
    return lambda *arguments, **options: Player(site, page, *arguments, **options)


@under_every_base
def test_a_player_previews_confirms_harvests_and_deposits(play, rules):
    red = play(rules.name, map={"resources": [[3, 2]]})
    ticks = 1 if rules.has_standing_orders else 2
    red.click([1, 2])
    red.click([3, 2])
    red.reads("#hint", f"To [3, 2]: cost 2, {ticks} tick")
    red.end_turns()
    assert red.piece(2)["position"] == [1, 2]
    red.click([3, 2])
    red.end_turns(ticks)
    red.page.get_by_role("button", name="Harvest").click()
    red.click([0, 2], times=2)
    red.page.get_by_role("button", name="Deposit").click()
    red.reads("#roster", "Harvest, then Go to [0, 2], then Deposit")
    red.end_turns(3 if rules.has_standing_orders else 5)
    red.reads("#log", "Worker 1 deposited 1.")
    red.reads("#stock b", str(rules.starting_resources + 1))


@under_every_base
def test_the_keyboard_builds_steps_routes_sweeps_and_shoots(play, rules):
    fleet = CORE, WORKER, piece(3, "RANGER", (3, 0)), piece(4, "VANGUARD", (3, 4))
    red = play(rules.name, fleet, blue=[piece(9, "VANGUARD", (3, 3))])
    red.press("1", "c", "n", "f", "Enter", "n", "f", "w", "n", "s", "Space")
    red.await_tick(2)
    red.reads("#log", "Core built a Worker for 5.")
    assert (red.piece(9)["hp"], red.piece(2)["position"]) == (2, [1, 3])
    red.press("ArrowDown", "Enter", "Space")
    red.await_tick(3)
    assert red.piece(2)["position"] == [1, 4]


@under_every_base
def test_every_action_of_the_rules_has_a_button_with_a_key_of_its_own(play, rules):
    red = play(rules.name, [piece(n, kind, (n, 2)) for n, kind in enumerate(rules.kinds, 1)])
    for place, kind in enumerate(rules.kinds.values(), 1):
        red.click([place, 2])
        keys = red.page.locator("#commands kbd").all_inner_texts()
        assert len(set(keys) - {"Backspace"}) == len(kind.actions - {"SPAWN"} | {"MOVE_TO"})


def test_a_second_click_selects_the_other_object_in_a_cell(play):
    red = play(red=[CORE, piece(2, "WORKER", (0, 2))])
    for name in "Worker 1", "Core", "Worker 1":
        red.click([0, 2])
        red.reads("#selected", name)


def test_a_unit_finds_the_beacon_deep_in_fog_and_the_core_migrates(play):
    wall = [[4, y] for y in range(-1, 2)]
    fleet = piece(1, "CORE", (12, 0)), piece(2, "WORKER", (8, 0))
    red = play(red=fleet, map={"obstacles": wall})
    red.press("c", "ArrowDown", "ArrowDown", "Enter", "n", "t", "Enter", "b")
    red.end_turns(13)
    red.reads("#log", "Worker 1 picked up the Beacon.")
    assert red.piece(1)["position"] == [12, 2]


@pytest.mark.parametrize(("rules", "end"), [("classic", [1, 3]), ("frontier", [1, 9])])
def test_closing_the_page_stops_a_route_but_not_a_standing_order(play, new_page, rules, end):
    red = play(rules)
    red.press("c", "n", *["ArrowDown"] * 7, "Enter")
    red.reads("#saved", "Orders saved")
    address = red.page.url
    with red.bot() as bot:
        red.page.close()
        for tick in range(1, 5):
            bot.submit(tick, {})
        red.page = new_page()
        red.page.goto(address)
        red.reads("#tick", "Tick")
        red.page.wait_for_function("() => board.scene.tick >= 4")
    assert red.piece(2)["position"] == end


def test_a_reload_keeps_the_map_the_routes_the_plan_and_the_log(play):
    red = play(red=[CORE, piece(2, "WORKER", (20, 2))], map={"resources": [[20, 0]]})
    red.press("c", "n", *["ArrowDown"] * 4, "Enter")
    red.end_turns()
    red.press("c", "b")
    red.end_turns()
    red.press("2")
    red.reads("#saved", "Orders saved")
    red.page.reload()
    red.reads("#roster", "Build a Vanguard")
    expect(red.page.locator("#log button")).to_contain_text(["Core could not pick up"])
    expect(red.page.locator("#log button")).to_have_count(1)
    red.click([20, 0])
    red.reads(".tooltip", "resource, as remembered")
    red.end_turns(2)
    red.reads("#log", "Core built a Vanguard")
    assert red.piece(2)["position"] == [20, 6]


def test_a_plan_that_a_lost_connection_swallowed_is_sent_again(play):
    red = play()
    red.page.evaluate("wire.held = []")
    red.press("c", "n", "s", "Space")
    red.page.evaluate("wire.held = null; wire.socket.close(4000)")
    red.await_tick(2)
    assert red.piece(2)["position"] == [1, 3]


def test_orders_that_miss_their_tick_are_carried_out_once_in_the_next(play):
    red = play(map={"resources": [[1, 2]]}, pacing="deadline", tick_seconds=0.3)
    red.page.evaluate("wire.held = []")
    red.press("1", "c", "n", "h")
    red.await_tick(red.page.evaluate("board.scene.tick") + 1)
    red.page.evaluate("wire.release()")
    red.reads("#log", "Worker 1 harvested 1.")
    red.await_tick(red.page.evaluate("board.scene.tick") + 2)
    expect(red.page.locator("#log li")).to_have_count(2)


def test_a_bot_is_overridden_unit_by_unit_and_the_override_taken_back(play):
    red = play(red=[CORE, *(piece(n, "WORKER", (n, 2)) for n in (2, 3, 4))])
    with red.bot() as bot:
        bot.submit(1, plan({n: act("MOVE", direction="DOWN") for n in (2, 3, 4)}))
        red.reads("#roster", "Bot: Step down")
        red.press("c", "n", "w", "n", "w")
        red.reads("#roster", "Step up (overrides the bot's Step down)")
        red.press("Backspace")
        red.page.get_by_role("button", name="End turn").click()
        red.await_tick(2)
    assert [red.piece(n)["position"] for n in (2, 3, 4)] == [[2, 1], [3, 3], [4, 3]]


def test_a_rejection_and_a_failure_are_explained_and_cost_no_other_order(play):
    red = play(red=[CORE, WORKER, piece(3, "RANGER", (2, 2))])
    red.press("c", "n", "f", "ArrowUp", "Enter", "n", "h")
    red.reads("#log", "Ranger 1: a shot needs an enemy to aim at.")
    red.end_turns()
    red.reads("#log", "Worker 1 could not harvest: there is no resource on its cell.")


def test_the_last_of_more_changes_than_a_tick_allows_counts(play):
    red = play()
    red.press("c", "n", *["w", "s"] * 35, "d")
    red.end_turns()
    assert red.piece(2)["position"] == [2, 2]


def test_a_player_without_a_core_is_told_to_wait_and_holds_nobody_up(play):
    fleet = [CORE | {"hp": 1, "shield": 0}]
    fleet += [piece(n, "WORKER", (n, 9)) for n in range(2, 62)]
    red = play(red=fleet)
    with red.bot() as bot:
        for tick in range(1, 5):  # Until the upkeep can no longer be paid.
            bot.submit(tick, {})
            red.end_turns()
        red.reads("#hint", "You have no Core. A new one comes in 20 ticks.")
    red.reads("#log", "A new Core was placed.")
