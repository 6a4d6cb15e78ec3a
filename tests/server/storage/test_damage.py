"""A damaged row spoils only its own match."""

import shutil
import sqlite3
from asyncio import sleep
from contextlib import closing

import pytest

from fogline.engine.model import serialization
from fogline.server.hosting.game_cursor import GameCursor
from fogline.server.storage.sqlite import Sqlite
from tests.live import running
from tests.simulation import Simulation, simulated

TABLES = "matches", "players", "plans", "ticks", "checkpoints"


@simulated
async def fill(path):
    """Two running matches, and a finished one. Returns their ids."""
    with closing(Sqlite(str(path))) as database:
        sim, ids = await Simulation(database, checkpoint_ticks=2).boot(), []
        for _ in range(3):
            red, _ = await sim.duel(tick_seconds=600)
            await sleep(1500)
            red.submit()
            await sleep(1)
            ids.append(sim.match_id)
        await sim.runner.stop()
        await sim.registry.close()
    return ids


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("damage") / "whole.db"
    return path, *fill(path)


def columns_of(path, table):
    with closing(sqlite3.connect(path)) as db:
        return [row[1] for row in db.execute(f"PRAGMA table_info({table})")]


def damage(path, table, column, value, match_id):
    key = "id" if table == "matches" else "match_id"
    row = f"SELECT max(rowid) FROM {table} WHERE {key} = ?"
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"UPDATE {table} SET {column} = {value} WHERE rowid = ({row})", [match_id])


@pytest.mark.parametrize("table", TABLES)
async def test_whatever_column_is_damaged_the_match_is_listed_and_can_be_deleted(
    original, tmp_path, table
):
    whole, unfinished, neighbour, finished = original
    columns = [column for column in columns_of(whole, table) if column != "id"]
    for number, column in enumerate(columns):
        path = shutil.copy(whole, tmp_path / f"{number}.db")
        damage(path, table, column, "x'c1ff'", unfinished)
        damage(path, table, column, "CAST(x'c1ff' AS TEXT)", finished)
        async with running(db=str(path)) as live:
            listed = (await live.public.get("/api/matches")).json()["matches"]
            statuses = {match["id"]: match["status"] for match in listed}
            assert (len(statuses), statuses[neighbour]) == (3, "running"), column
            for match_id in (unfinished, finished):
                assert (await live.public.get(f"/api/matches/{match_id}")).status_code == 200
                assert (await live.admin.delete(f"/api/matches/{match_id}")).status_code == 204
            assert (await live.public.get("/healthz")).status_code == 200, column


async def test_the_summary_and_the_health_check_name_the_damage(original, tmp_path):
    whole, unfinished, *_ = original
    damage(path := shutil.copy(whole, tmp_path), "matches", "settings", "x'c1'", unfinished)
    async with running(db=path) as live:
        health = await live.public.get("/healthz")
        shown = (await live.public.get(f"/api/matches/{unfinished}")).json()
        refused = await live.admin.post(f"/api/matches/{unfinished}/pause")
    cause = f"the stored match {unfinished} is damaged"
    assert (health.status_code, health.json()["message"]) == (207, cause)
    assert (shown["problem"], shown["players"]) == ("DAMAGED", ["red", "blue"])
    assert (refused.status_code, refused.json()["message"]) == (409, cause)


@pytest.mark.parametrize("change", ["state = x'00'", "checksum = 'wrong'", "tick = 'text'"])
@simulated
async def test_a_damaged_checkpoint_gives_way_to_an_older_one_and_the_log(change):
    sim = await Simulation(checkpoint_ticks=3).boot()
    red, _ = await sim.duel()
    await sleep(7.5)
    sim.database.commit([(f"UPDATE checkpoints SET {change} WHERE tick = 7", ())])
    await sim.restart()
    assert sim.connect("red").views == {8: red.views[8]}


@simulated
async def test_a_replay_seeks_past_a_damaged_checkpoint():
    sim = await Simulation(checkpoint_ticks=3).boot()
    await sim.duel(ticks=8)
    await sleep(10)
    sim.database.commit([("UPDATE checkpoints SET state = x'00' WHERE tick = 7", ())])
    stored = await sim.store.match_with_scenario(sim.match_id)
    cursor = GameCursor(sim.registry.services, stored.id, stored.settings.setup())
    await cursor.seek(9)
    assert serialization.checksum(cursor.world) == stored.result.checksum


@simulated
async def test_a_match_that_has_lost_its_checkpoints_does_not_start_again():
    sim = await Simulation().boot()
    await sim.duel()
    await sleep(2.5)
    sim.database.commit([("DELETE FROM checkpoints", ())])
    await sim.restart()
    assert (sim.runner, sim.store.unreadable) == (None, {sim.match_id: "DAMAGED"})


@simulated
async def test_a_checkpoint_in_a_later_format_is_newer_and_not_passed_over(monkeypatch):
    sim = await Simulation(checkpoint_ticks=3).boot()
    await sim.duel()
    with monkeypatch.context() as later:
        later.setattr(serialization, "FORMAT", serialization.FORMAT + 1)
        await sleep(4.5)
    await sim.restart()
    assert (sim.runner, sim.store.unreadable) == (None, {sim.match_id: "NEWER"})
