import json

import pytest

from fogline.engine import Plan
from fogline.protocol import connect
from fogline.server.sockets import hello
from tests.boards import act, piece, plan, scenario, uid

pytestmark = pytest.mark.asyncio(loop_scope="module")

DOWN = act("MOVE", direction="DOWN")
WORKERS = scenario(
    {
        "red": [piece(1, "CORE", (10, 10)), *(piece(n, "WORKER", (n + 10, 10)) for n in (2, 3))],
        "blue": [piece(4, "CORE", (40, 40))],
    }
)


async def send_rows(wire, tick, *rows):
    """Each row is a handle, and an action as the welcome lists it."""
    numbered = [[handle, wire.heard[0]["actions"].index(action)] for handle, action in rows]
    await wire.socket.send(json.dumps(["plan", tick, numbered, "mine"]))


async def after_losing_handle_1(live):
    red = await (await live.duel(scenario=WORKERS, rules="modern")).play("red", text=True)
    await red.plan(1, plan({2: act("SELF_DESTRUCT")}))
    assert (await red.next("diff"))["gone"] == [1]
    return red


async def test_a_late_plan_does_not_reach_the_heir_of_its_handle(live):
    red = await after_losing_handle_1(live)
    await send_rows(red, 2, (1, DOWN))
    assert (await red.next())["message"] == "no object has the handle 1 in this tick"
    await send_rows(red, 2, (0, act("SPAWN", unit_type="WORKER")))
    assert dict((await red.next("diff"))["objects"])[1]["type"] == "WORKER"
    await send_rows(red, 2, (1, DOWN))
    answer = await red.next()
    assert (answer["error"], answer["ref"]) == ("TICK_MISMATCH", "mine")
    await red.plan(3)
    assert "moved" not in await red.next("diff")


async def test_a_plan_that_crosses_a_resync_keeps_its_handles(live):
    red = await after_losing_handle_1(live)
    await red.send("resync")
    await send_rows(red, 2, (2, DOWN))
    assert dict((await red.next("snapshot"))["objects"])[2]["id"] == uid(3)
    assert await red.next() == {"type": "ack", "tick": 2, "ref": "mine"}
    assert [row[:3] for row in (await red.next("diff"))["moved"]] == [[2, 0, 1]]


@pytest.mark.parametrize("is_offered", [True, False])
async def test_the_client_sends_rows_only_where_they_are_offered(live, monkeypatch, is_offered):
    if not is_offered:
        monkeypatch.setattr(hello, "numbered_actions", lambda _rules: ())
    match = await live.duel(scenario=WORKERS)
    async with connect(match.url(), match.tokens["red"]) as seat:
        view, orders = await anext(seat), Plan()
        for worker in view.workers:
            orders.move(worker, "DOWN")
        before = await live.metric("fogline_received_bytes")
        await seat.submit(orders)
        sent = await live.metric("fogline_received_bytes") - before
        assert [worker.position[1] for worker in (await anext(seat)).workers] == [11, 11]
    assert (sent < len(uid(2))) == is_offered
