from asyncio import sleep

import pytest

from fogline.engine.views.fog import ViewBuilder
from fogline.protocol.codec import Close
from fogline.server.match.state import Match
from tests.simulation import Simulation, on_writes_to, settle, simulated, slow_down

NAMES = ("red", "blue", "green", "gold", "grey")


def on_frames(client, react):
    client.on_message = lambda message: message["type"] in ("snapshot", "diff") and react(client)


async def crowd(monkeypatch, react, plan_seconds=0.08):
    """Players whose frames take many turns of the loop to send."""
    slow_down(monkeypatch, ViewBuilder, "view", lambda *_: 0.1)
    slow_down(monkeypatch, Match, "submit", lambda *_: plan_seconds)
    sim = await Simulation().boot()
    await sim.create(*NAMES, ticks=5)
    clients = [sim.connect(name) for name in NAMES]
    for client in clients:
        on_frames(client, react)
    return sim, clients


def tried_to_spawn(view):
    return any(event.event_type.startswith("CORE_SPAWN") for event in view.events)


def acked_ticks(client):
    return [ack["tick"] for ack in client.heard("ack")]


@simulated
async def test_early_answers_do_not_delay_the_frames_of_others(monkeypatch):
    sim, clients = await crowd(monkeypatch, lambda client: client.submit())
    await sleep(6)
    assert clients[-1].frames_at[5] == pytest.approx(4.5, abs=0.01)
    assert sim.metrics.registry.get_sample_value("fogline_tick_overruns_total") == 0
    assert [acked_ticks(client) for client in clients] == [[1, 2, 3, 4, 5]] * len(NAMES)


@simulated
async def test_a_plan_that_came_in_time_counts_however_late_it_is_read(monkeypatch):
    sim, clients = await crowd(monkeypatch, lambda client: client.submit(), plan_seconds=2)
    on_frames(clients[-1], lambda client: None)
    await sleep(60)
    assert [acked_ticks(client) for client in clients[:-1]] == [[1, 2, 3, 4, 5]] * 4
    assert (await sim.result()).reason == "COMPLETED"


@simulated
async def test_a_waiting_plan_cannot_overtake_its_replacement(monkeypatch):
    def change_mind(client):
        client.submit({"core_action": {"type": "SPAWN", "unit_type": "WORKER"}}, ref=1)
        client.submit(ref=2)

    _, (first, *_) = await crowd(monkeypatch, change_mind, plan_seconds=0)
    await sleep(1.9)
    assert [ack["ref"] for ack in first.heard("ack")] == [1, 2, 1, 2]
    assert not tried_to_spawn(first.views[2])


@simulated
async def test_a_waiting_plan_is_played_although_its_sender_has_left(monkeypatch):
    def spawn_and_leave(client):
        client.submit({"core_action": {"type": "SPAWN", "unit_type": "WORKER"}})
        client.hang_up()

    sim, _ = await crowd(monkeypatch, spawn_and_leave)
    await sleep(1.5)
    assert tried_to_spawn(sim.connect("red").views[2])


@simulated
async def test_an_exception_in_a_waiting_plan_closes_only_that_socket(monkeypatch):
    sim, clients = await crowd(monkeypatch, lambda client: None)
    on_frames(clients[0], lambda client: client.submit())
    monkeypatch.setattr(Match, "submit", lambda *_: 1 / 0)
    await sleep(6)
    assert [client.close_code for client in clients[:2]] == [Close.SERVER_ERROR, Close.FINISHED]
    assert (await sim.result()).reason == "COMPLETED"


@simulated
async def test_the_plan_that_closes_a_window_is_stored_with_its_tick_and_only_then_acked():
    sim = await Simulation().boot()
    red, blue = await sim.duel(pacing="lockstep")
    red.submit()
    await settle()
    sim.fault = on_writes_to("ticks", "fail")
    blue.submit({"core_action": {"type": "SPAWN", "unit_type": "WORKER"}})
    await sleep(1)
    assert (acked_ticks(red), acked_ticks(blue), sim.count("plans")) == ([1], [], 1)
    sim.fault = lambda statements: None
    await sleep(0.5)
    assert [message["type"] for message in blue.heard("ack", "diff")] == ["ack", "diff"]
    assert tried_to_spawn(blue.views[2])
