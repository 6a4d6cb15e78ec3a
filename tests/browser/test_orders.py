"""What the play page says of an order is true."""

import pytest
from playwright.sync_api import expect

from tests.boards import piece
from tests.browser.relay import Relay
from tests.browser.test_play import CORE, WORKER, Player


@pytest.fixture
def play(site, page):
    return lambda *arguments, **options: Player(site, page, *arguments, **options)


def reopen(red, new_page):
    address = red.page.url
    red.page.close()
    red.page = new_page()
    red.page.goto(address)
    red.reads("#roster", "Core")


def test_more_orders_than_a_tick_has_plans_survive_a_reload_and_the_turn_ends(play):
    numbers = range(2, 42)
    red = play(red=[CORE, *(piece(n, "WORKER", (n, 2)) for n in numbers)])
    red.press("c", *["n", "s"] * 40)
    red.reads("#saved", "not sent yet")
    red.page.reload()
    expect(red.page.locator("#roster button", has_text="Step down")).to_have_count(40)
    red.press("c", *["n", "w"] * 40)
    red.end_turns()
    assert {red.piece(n)["position"][1] for n in numbers} == {1}


def test_an_order_that_never_left_shows_on_a_phone_and_outlives_the_tab(play, new_page):
    red = play()
    red.page.set_viewport_size({"width": 390, "height": 800})
    red.reads("#saved", "No orders")
    red.page.evaluate("wire.held = []")
    red.press("c", "n", "s")
    red.reads("#saved", "Sending 1 order")
    expect(red.page.locator("#saved")).to_be_in_viewport()
    red.page.evaluate("wire.socket.close(4000)")
    red.reads("#saved", "1 order not sent yet: no connection")
    reopen(red, new_page)
    red.reads("#roster", "Step down · saved")
    red.end_turns()
    assert red.piece(2)["position"] == [1, 3]


def test_a_plan_that_a_lost_connection_delivers_late_undoes_no_saved_order(play, site):
    red = play()
    red.reads("#saved", "No orders")
    red.page.evaluate("wire.held = []")
    red.press("c", "n", "s")
    # The page gives this socket up, while the server still reads it.
    red.page.evaluate("""() => {
      window.old = {...wire};
      wire.held = null;
      old.socket.onmessage = null;
      old.socket.onclose({code: 1006});
    }""")
    red.reads("#roster", "Step down · saved")
    red.press("w")
    red.reads("#roster", "Step up · saved")
    red.page.evaluate("""() => new Promise((resolve) => {
      wire.socket.addEventListener("message", ({data}) => /"received"/.test(data) && resolve());
      old.release();
    })""")
    red.end_turns()
    assert red.piece(2)["position"] == [1, 1]


def test_the_page_says_what_needs_the_tab_and_work_waits_for_a_standing_order(play, new_page):
    red = play("frontier", map={"resources": [[1, 9]]})
    red.press("c", "n", *["ArrowDown"] * 7, "Enter")
    red.reads("#saved", "Orders saved. They stand if you close this tab.")
    red.end_turns()
    red.page.evaluate("localStorage.clear()")  # As in another browser.
    reopen(red, new_page)
    red.reads("#roster", "Go to [1, 9] · saved")
    red.end_turns()
    red.reads("#roster", "Standing order")
    red.press("c", "n", "h")
    red.reads("#saved", "Keep this tab open for the later steps of Worker 1.")
    red.end_turns(3)
    red.reads("#log", "Worker 1 harvested 1.")


def test_building_waits_for_a_route_and_a_cancelled_route_is_reported(play):
    red = play()
    red.press("c", "s", "2")
    red.reads("#log", "Core cancelled “Migrate down” for “Build a Vanguard”.")
    red.press("1", "1")
    red.reads("#log", "Core cancelled “Build a Vanguard” for “Build a Worker”.")
    red.reads("#log", "Core builds only one Unit a tick")
    red.press("Backspace", "ArrowDown", "Enter", "1")
    red.reads("#roster", "Go to [0, 3], then Build a Worker")
    red.press("n", "ArrowUp", "ArrowUp", "Enter", "d")
    red.reads("#log", "Worker 1 cancelled “Go to [1, 0]” for “Step right”.")
    red.end_turns(5)
    red.reads("#log", "Core built a Worker")
    assert red.piece(1)["position"] == [0, 3]


def test_taking_back_stops_what_the_server_would_go_on_with(play):
    red = play("frontier", [CORE, WORKER, piece(3, "WORKER", (3, 2))])
    red.press("c", "ArrowUp", "Enter", "n", "o", "n", *["ArrowDown"] * 7, "Enter")
    red.end_turns()
    before = [red.piece(n)["position"] for n in (1, 2, 3)]
    red.press("c", "Backspace", "n", "Backspace", "n", "Backspace")
    red.reads("#log", "Worker 1 cancelled “Explore”.")
    red.end_turns()
    expect(red.page.locator("#roster button", has_text="Idle")).to_have_count(3)
    assert [red.piece(n)["position"] for n in (1, 2, 3)] == before


def test_a_second_tab_takes_over_the_names_and_the_routes(play, new_page):
    red = play("modern", red=[CORE, WORKER, piece(3, "WORKER", (3, 2))])
    with red.bot() as bot:
        bot.submit(1, {"unit_actions": {red.piece(2)["id"]: {"type": "SELF_DESTRUCT"}}})
        red.press("c", "n", "n", *["ArrowDown"] * 3, "Enter")
        red.end_turns()
    first, red.page = red.page, new_page()
    red.page.goto(first.url)
    expect(red.page.locator("#roster button", has_text="Worker 2")).to_contain_text("Go to [3, 5]")
    expect(first.locator("#saved")).to_contain_text("Another tab gives the orders")
    second, red.page = red.page, first
    red.press("c")
    expect(second.locator("#saved")).to_contain_text("Another tab gives the orders")
    red.end_turns()
    first.close()
    red.page = second
    red.reads("#saved", "Keep this tab open for the later steps of Worker 2.")
    red.end_turns()
    assert red.piece(3)["position"] == [3, 5]


def test_a_silent_connection_is_noticed_in_lockstep_and_replaced(play, site, allowed_errors):
    allowed_errors.append("WebSocket")
    red = play()
    with Relay(site.server.port) as relay:
        red.page.clock.install()
        red.page.goto(red.page.url.replace(site.server.url, relay.url))
        red.reads("#saved", "No orders")
        relay.freeze()
        red.press("c", "n", "s")
        red.page.clock.run_for(4500)  # The quiet before a ping, and the wait for its answer.
        red.reads("[role=status].notice", "The connection is lost")
        relay.thaw()
        red.reads("#roster", "Step down · saved")
        red.page.close()


def test_a_socket_closed_for_too_large_a_message_is_not_opened_again(play):
    red = play()
    red.page.evaluate("wire.socket.send(' '.repeat(300_000))")
    red.reads("[role=status].notice", "Message too large")


def test_an_order_in_doubt_is_not_repeated_when_a_tick_ends_before_the_page_is_in_sync(play):
    red = play()
    red.reads("#saved", "No orders")
    with red.bot() as bot:
        red.page.evaluate("wire.socket.onmessage = null")  # The ack and the next tick are lost.
        red.press("c", "n", "s", "Space")
        bot.submit(1, {})
        bot.submit(2, {"final": False})
        # The next connection plays tick 2 out, but its ping goes nowhere.
        red.page.evaluate("""() => {
          const send = WebSocket.prototype.send;
          WebSocket.prototype.send = function (data) {
            if (!data.includes('"ping"') || board.scene.tick > 2) return send.call(this, data);
            send.call(this, JSON.stringify({type: "plan", tick: 2}));
          };
          wire.socket.close(4000);
        }""")
        red.await_tick(2)
        bot.socket.send('{"type": "plan", "tick": 2}')
        red.reads("#log", "Worker 1: “Step down” may not have arrived")
    assert red.piece(2)["position"] == [1, 3]
