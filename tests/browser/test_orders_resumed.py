"""A route goes on only while it is the newest order, and from where the page left its Unit."""

import json

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.boards import act, piece, plan
from tests.browser.test_orders import reopen
from tests.browser.test_play import CORE, Player

DOWN, UP, RIGHT = (act("MOVE", direction=way) for way in ("DOWN", "UP", "RIGHT"))


@pytest.fixture
def red(site, page):
    """With Workers 1 to 3, which are pieces 2 to 4, at [2, 2] to [4, 2]."""
    return Player(site, page, red=[CORE, *(piece(n, "WORKER", (n, 2)) for n in (2, 3, 4))])


def send_all_down(red, *distances):
    red.press("c")
    for cells in distances:
        red.press("n", *["ArrowDown"] * cells, "Enter")
    expect(red.page.locator("#roster button", has_text="saved")).to_have_count(len(distances))


def order_from_another_device(red, actions):
    with connect(red.seat["url"], proxy=None) as socket:
        hello = {"type": "hello", "version": 1, "token": red.seat["token"], "source": "MANUAL"}
        socket.send(json.dumps(hello))
        while "tick" not in (message := json.loads(socket.recv(60))):
            pass
        envelope = {"type": "plan", "tick": message["tick"], "final": False}
        socket.send(json.dumps(envelope | plan(actions)))
        while json.loads(socket.recv(60))["type"] != "ack":
            pass


def test_a_stored_route_goes_on_only_from_where_the_page_left_its_unit(red, new_page):
    send_all_down(red, 1, 5, 5)
    with red.bot() as bot:
        red.page.close()
        bot.submit(1, {})
        bot.submit(2, plan({2: UP, 3: RIGHT}))
        bot.submit(3, {})
        bot.submit(4, {"final": False})
        reopen(red, new_page)
        red.reads("#log", "Worker 2 dropped “Go to [3, 7]”")
        expect(red.page.locator("#log li")).to_have_count(1)
    red.end_turns()
    assert [red.piece(n)["position"] for n in (2, 3, 4)] == [[2, 2], [4, 3], [4, 4]]


def test_the_newest_order_stands_whether_the_first_page_is_open_or_not(red, new_page):
    send_all_down(red, 5, 5, 5)
    order_from_another_device(red, {2: UP, 3: DOWN, 4: DOWN})
    red.reads("#log", "Worker 1 dropped “Go to [2, 7]”")
    red.page.close()
    order_from_another_device(red, {2: UP, 3: UP, 4: DOWN})
    reopen(red, new_page)
    red.reads("#log", "Worker 2 dropped “Go to [3, 7]”")
    red.end_turns(2)
    assert [red.piece(n)["position"] for n in (2, 3, 4)] == [[2, 1], [3, 1], [4, 4]]


def test_an_unanswered_order_is_not_sent_again_over_a_newer_one(red, new_page):
    red.reads("#saved", "No orders")
    red.page.evaluate("wire.held = []")
    red.press("c", "n", "s")
    red.reads("#saved", "Sending 1 order")
    red.page.close()
    order_from_another_device(red, {2: UP})
    reopen(red, new_page)
    red.reads("#log", "Worker 1: “Step down” was dropped for a newer order")
    red.reads("#roster", "Step up · saved")
