import sqlite3
from asyncio import sleep
from contextlib import closing

import pytest
from structlog.testing import capture_logs

from fogline.server.errors import ApiError
from fogline.server.storage.sqlite import Sqlite
from tests.boards import act, plan
from tests.simulation import DUEL, Simulation, now, on_writes_to, settle, simulated

DOWN, LEFT = (plan({2: act("MOVE", direction=direction)}) for direction in ("DOWN", "LEFT"))


def worker_at(client):
    return client.views[client.tick].workers[0].position


def last_status(client):
    message = client.heard("status")[-1]
    return message["status"], message.get("reason")


@simulated
async def test_a_plan_is_stored_before_its_ack_and_a_tick_before_its_result():
    sim = await Simulation().boot()
    red, _ = await sim.duel()
    watcher, heard_by_then = sim.watch(sim.watch_token), []
    sim.fault = lambda _: heard_by_then.append((len(red.heard("ack")), red.tick, watcher.tick))
    red.submit(DOWN)
    await sleep(1.5)
    assert heard_by_then == [(0, 1, 1), (1, 1, 1)]
    assert worker_at(red) == (0, 2)


@simulated
async def test_an_open_tick_reopens_with_a_whole_window_and_its_plans_however_long_the_downtime():
    sim = await Simulation().boot()
    red, _ = await sim.duel()
    await sleep(2.5)
    red.submit(LEFT)
    await sleep(0.2)
    red.submit(DOWN)
    await sleep(0.2)
    await sim.restart(down_seconds=1000)
    back, booted_at = sim.connect("red"), now()
    await sleep(1.5)
    assert back.views[3] == red.views[3]
    assert back.frames_at == pytest.approx({3: booted_at, 4: booted_at + 1}, abs=0.01)
    assert [message["tick"] for message in back.heard("received")] == [3]
    assert worker_at(back) == (0, 2)


@simulated
async def test_a_plan_sent_after_a_restart_replaces_the_stored_one_for_good():
    sim = await Simulation().boot()
    red, _ = await sim.duel()
    for orders in (LEFT, DOWN):
        red.submit(orders)
        await sleep(0.1)
        assert red.heard("ack")
        await sim.restart()
        red = sim.connect("red")
    await sleep(1.5)
    assert worker_at(red) == (0, 2)


@pytest.mark.parametrize(("fate", "reopens"), [("crash", 1), ("crash landed", 2)])
@simulated
async def test_a_crash_at_the_lock_gives_the_same_result(fate, reopens):
    sim = await Simulation().boot()
    red, _ = await sim.duel()
    red.submit(DOWN)
    sim.fault = on_writes_to("ticks", fate)
    await sleep(1.5)
    sim.fault = lambda _: None
    await sim.restart()
    back = sim.connect("red")
    assert (red.tick, back.tick) == (1, reopens)
    await sleep(1.5)
    assert back.views[2].workers[0].position == (0, 2)


@pytest.mark.parametrize("all_were_final", [False, True])
@simulated
async def test_lockstep_gives_players_time_to_come_back(all_were_final):
    sim = await Simulation().boot()
    red, blue = await sim.duel(pacing="lockstep", absent_seconds=10, grace_seconds=0.5)
    red.submit()
    blue.submit(final=all_were_final)
    await settle()
    await sim.restart()
    await sleep(9)
    assert sim.connect("blue").tick == 1 + all_were_final


@simulated
async def test_lockstep_goes_on_without_a_player_who_never_comes_back():
    sim = await Simulation().boot()
    await sim.duel(pacing="lockstep", absent_seconds=10, tick_seconds=60)
    await sim.restart()
    red, booted_at = sim.connect("red"), now()
    red.submit()
    await sleep(75)
    expected = {1: booted_at, 2: booted_at + 10, 3: booted_at + 70}
    assert red.frames_at == pytest.approx(expected, abs=0.01)


@simulated
async def test_recovery_reads_only_from_the_last_checkpoint():
    sim = await Simulation(checkpoint_ticks=10).boot()
    red, _ = await sim.duel()
    await sleep(53.5)
    await sim.restart()
    assert sum("FROM checkpoints" in sql for sql in sim.disk.rows_read) == 1
    assert sum("record FROM ticks" in sql for sql in sim.disk.rows_read) == 4
    assert sim.connect("red").views == {54: red.views[54]}


@pytest.mark.parametrize("seconds_since_joining", [0, 1, 5])
@simulated
async def test_a_late_joiner_survives_a_restart(seconds_since_joining):
    sim = await Simulation(checkpoint_ticks=4).boot()
    await sim.duel(scenario=None)
    await sleep(1.5)
    await sim.register("late")
    late = sim.connect("late")
    late.submit()
    await sleep(seconds_since_joining + 0.1)
    await sim.restart()
    back = sim.connect("late")
    assert back.views == {late.tick: late.views[late.tick]}
    await sleep(1.5)
    assert back.views[back.tick].core


@simulated
async def test_a_lobby_and_its_scenario_survive_a_restart():
    sim = await Simulation().boot()
    await sim.create("red", "blue", scenario=DUEL | {"tick": 40, "obstacles": [[1, 1]]})
    await sim.restart()
    red, _ = sim.connect("red"), sim.connect("blue")
    await sleep(1.5)
    await sim.restart()
    assert red.views[40].obstacles == sim.connect("red").views[41].obstacles == {(1, 1)}


@simulated
async def test_an_admins_pause_survives_a_restart():
    sim = await Simulation().boot()
    await sim.duel()
    await sim.runner.pause()
    await sim.restart()
    await sleep(100)
    red = sim.connect("red")
    assert (red.tick, last_status(red)) == (1, ("paused", "ADMIN"))
    await sim.runner.resume()
    await sleep(1.5)
    assert red.tick == 2


@pytest.mark.parametrize(("seconds", "shown"), [(2.5, []), (6.5, [1, 2]), (20.5, [15, 16])])
@simulated
async def test_the_delayed_view_survives_a_restart_with_little_history_kept(seconds, shown):
    sim = await Simulation(checkpoint_ticks=2).boot()
    await sim.duel(spectator_delay=6, keep_ticks=1)
    await sleep(seconds)
    await sim.restart()
    public = sim.watch()
    await sleep(1.5)
    assert list(public.frames_at) == shown


@simulated
async def test_a_match_that_cannot_be_read_keeps_no_other_from_recovering():
    sim = await Simulation().boot()
    await sim.duel()
    damaged = sim.match_id
    sim.database.commit([("UPDATE checkpoints SET checksum = 'wrong'", ())])
    await sim.duel()
    await sim.restart()
    assert sim.connect("red").tick == 1
    with pytest.raises(ApiError, match="could not be recovered"):
        await sim.registry.unfinished(damaged)


async def check_outage(sim, red, mend, cause):
    with capture_logs() as logs:
        red.submit(DOWN)
        await sleep(1.1)
    assert (red.heard("ack"), red.tick, last_status(red)) == ([], 1, ("paused", "STORAGE"))
    assert [(line["log_level"], cause in line["cause"]) for line in logs] == [("error", True)]
    mend()
    await sleep(0.9)
    assert (len(red.heard("ack")), red.tick, last_status(red)) == (1, 1, ("running", None))
    await sleep(0.5)
    assert worker_at(red) == (0, 2)


@pytest.mark.parametrize("fate", ["fail", "fail landed"])
@simulated
async def test_a_failed_write_acknowledges_nothing_pauses_logs_and_resumes(fate):
    sim = await Simulation().boot()
    red, _ = await sim.duel()
    sim.fault = lambda _: fate
    await check_outage(sim, red, lambda: setattr(sim, "fault", lambda _: None), "broken")


@simulated
async def test_a_locked_file_pauses_the_match_until_it_is_released(tmp_path):
    path = str(tmp_path / "fogline.db")
    with closing(Sqlite(path)) as database, closing(sqlite3.connect(path)) as other:
        database.query("PRAGMA busy_timeout = 0")
        sim = await Simulation(database).boot()
        red, _ = await sim.duel()
        other.execute("BEGIN IMMEDIATE")
        await check_outage(sim, red, other.rollback, "locked")


@simulated
async def test_a_full_disk_pauses_the_match_until_there_is_room():
    sim = await Simulation().boot()
    red, _ = await sim.duel(ticks=0)
    sim.database.query("PRAGMA max_page_count = 1")
    await sleep(1000.5)
    stuck_at = red.tick
    assert (last_status(red), sim.count("ticks")) == (("paused", "STORAGE"), stuck_at - 1)
    assert "full" in sim.store.failure
    sim.database.query("PRAGMA max_page_count = 100000")
    await sleep(1.9)
    assert list(red.frames_at) == list(range(1, stuck_at + 3))


@simulated
async def test_the_end_of_a_storage_pause_does_not_end_an_admins():
    sim = await Simulation().boot()
    red, _ = await sim.duel()
    sim.fault = on_writes_to("plans", "fail")
    red.submit()
    await settle()
    await sim.runner.pause()
    sim.fault = lambda _: None
    await sleep(10)
    assert (len(red.heard("ack")), red.tick, last_status(red)) == (1, 1, ("paused", "ADMIN"))
