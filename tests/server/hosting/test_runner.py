import asyncio
import gc
import weakref
from asyncio import sleep

import pytest
from structlog.testing import capture_logs

from fogline.engine.terrain.terrain import Chunk
from fogline.protocol.codec import Close
from fogline.server.match.state import Match
from tests.simulation import DUEL, Simulation, settle, simulated

TABLES = ("matches", "players", "plans", "ticks", "checkpoints")


def broken(*_, **__):
    raise RuntimeError("a bug")


@simulated
async def test_a_lobby_starts_once_enough_are_registered_and_all_are_connected():
    sim = await Simulation().boot()
    await sim.create("red")
    red = sim.connect("red")
    await sleep(5)
    await sim.register("green")
    await sim.register("blue")
    sim.connect("blue")
    await sleep(5)
    assert red.views == {}
    sim.connect("green")
    await settle()
    assert red.views[1].core
    assert list(sim.match.world.players) == ["red", "green", "blue"]


@simulated
async def test_start_begins_a_match_that_nobody_is_connected_to():
    sim = await Simulation().boot()
    await sim.create("red")
    await sim.runner.start()
    await sleep(2.5)
    assert sim.connect("red").tick == 3


@simulated
async def test_a_lobby_expires_only_after_its_last_player_has_left():
    sim = await Simulation(lobby_seconds=100).boot()
    await sim.create("red")
    red = sim.connect("red")
    await sleep(500)
    red.hang_up()
    await sleep(99)
    assert await sim.result() is None
    await sleep(2)
    assert (await sim.result()).reason == "ABANDONED"


@pytest.mark.parametrize("ending", ["completed", "stopped", "deleted", "abandoned"])
@simulated
async def test_a_match_that_is_over_leaves_memory(ending):
    sim = await Simulation(lobby_seconds=10).boot()
    if ending == "abandoned":
        await sim.create("red")
    else:
        await sim.duel(ticks=5, spectator_delay=2)
        sim.watch()
    remains = weakref.ref(sim.runner), weakref.ref(sim.match)
    if ending == "stopped":
        await sim.runner.stop()
    if ending == "deleted":
        await sim.registry.delete(sim.match_id)
    await sleep(20)
    gc.collect()
    assert [reference() for reference in remains] == [None, None]


@simulated
async def test_the_delayed_view_lags_and_plays_out_after_the_end():
    sim = await Simulation().boot()
    red, _ = await sim.duel(ticks=5, spectator_delay=3)
    public = sim.watch()
    await sleep(20)
    assert public.frames_at[1] == pytest.approx(red.frames_at[4], abs=0.01)
    assert list(public.frames_at) == [1, 2, 3, 4, 5, 6]
    assert public.messages[-1]["type"] == "end"


@simulated
async def test_an_exception_in_one_match_stops_only_that_match():
    sim = await Simulation().boot()
    healthy, _ = await sim.duel(ticks=5)
    doomed, _ = await sim.duel(ticks=5, spectator_delay=1)
    public = sim.watch()
    sim.match.resolve = broken
    with capture_logs() as logs:
        await sleep(6)
    reasons = [client.heard("end")[0]["reason"] for client in (healthy, doomed, public)]
    assert reasons == ["COMPLETED", "ERROR", "ERROR"]
    assert [line["match"] for line in logs if line["log_level"] == "error"] == [sim.match_id]


@simulated
async def test_a_match_that_cannot_even_end_closes_its_sockets(monkeypatch):
    sim = await Simulation().boot()
    red, _ = await sim.duel(ticks=1)
    monkeypatch.setattr(Match, "make_result", broken)
    await sleep(2)
    assert (red.close_code, sim.registry.runners()) == (Close.SERVER_ERROR, [])


@simulated
async def test_an_exception_in_one_ack_costs_nobody_else_anything():
    sim = await Simulation().boot()
    red, blue = await sim.duel()
    red.submit()
    blue.submit()
    red.send = broken
    await settle()
    del red.send
    await sleep(1)
    assert (len(blue.heard("ack")), blue.tick) == (1, 2)


@simulated
async def test_a_clean_shutdown_acknowledges_the_plans_on_their_way_to_the_disk():
    sim = await Simulation(job_seconds=lambda: 0.1).boot()
    red, _ = await sim.duel()
    await sleep(0.2)
    red.submit()
    await sim.registry.close()
    assert (len(red.heard("ack")), red.close_code) == (1, Close.SHUTDOWN)


@simulated
async def test_keep_ticks_bounds_the_history():
    sim = await Simulation(checkpoint_ticks=5).boot()
    await sim.duel(ticks=0, keep_ticks=10)
    await sleep(10.5)
    for _ in range(50):
        await sleep(1)
        assert 10 <= sim.count("ticks") < 15
        assert sim.count("checkpoints") <= 3


@simulated
async def test_delete_leaves_no_row_even_of_a_join_that_comes_late():
    sim = await Simulation(checkpoint_ticks=2).boot()
    red, _ = await sim.duel()
    await sleep(5.5)
    runner = sim.runner
    red.submit()
    await sim.registry.delete(sim.match_id)
    await runner.access.register("late")
    await sleep(5)
    assert [sim.count(table) for table in TABLES] == [0] * len(TABLES)
    assert red.heard("end")[0]["reason"] == "STOPPED"


@simulated
async def test_a_match_that_fills_the_disk_can_be_deleted():
    sim = await Simulation().boot()
    red, _ = await sim.duel()
    sim.fault = lambda statements: None if statements[0][0].startswith("DELETE") else "fail"
    await sleep(2)
    await sim.registry.delete(sim.match_id)
    assert [sim.count(table) for table in TABLES] == [0] * len(TABLES)
    assert red.close_code == Close.FINISHED


@simulated
async def test_a_player_who_registers_while_the_world_is_created_joins_it():
    sim = await Simulation(job_seconds=lambda: 0.1).boot()
    await sim.create("red")
    await asyncio.gather(sim.runner.start(), sim.register("late"))
    await sleep(1.5)
    assert sim.connect("late").views[2].core


@simulated
async def test_a_match_created_during_shutdown_waits_in_the_store():
    sim = await Simulation(job_seconds=lambda: 0.1).boot()
    await asyncio.gather(sim.create(scenario=DUEL), sim.registry.close())
    assert (sim.registry.runners(), await sim.store.unfinished()) == ([], [sim.match_id])


@pytest.mark.parametrize("rules", ["classic", "modern", "frontier"])
@simulated
async def test_a_scenarios_terrain_is_generated_once_from_creation_to_the_delayed_view(
    rules, monkeypatch
):
    generated, original = [], Chunk.__post_init__
    monkeypatch.setattr(Chunk, "__post_init__", lambda c: generated.append(original(c)))
    sim = await Simulation().boot()
    await sim.create("red", "blue", scenario=DUEL | {"rules": rules}, spectator_delay=1)
    at_creation = len(generated)
    await sim.runner.start()
    await sleep(2.5)
    assert sim.runner.progress().tick == 3
    assert len(generated) == at_creation > 0
