"""A node whose PostgreSQL hangs, or is set up unusually."""

import asyncio
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg
import pytest

from fogline.server.hosting import game_cursor
from fogline.server.storage import postgres as driver
from fogline.server.storage.database import StoreError
from fogline.server.storage.postgres import Postgres
from tests.commands import free_port
from tests.live import eventually, running

OTHERS = """SELECT pid FROM pg_stat_activity WHERE datname = current_database()
    AND pid <> pg_backend_pid() AND backend_type = 'client backend'"""


@contextmanager
def frozen_backends(url):
    with psycopg.connect(url) as db:
        pids = [pid for (pid,) in db.execute(OTHERS)]
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


async def test_a_query_to_a_frozen_process_ends_and_the_next_one_works(postgres, monkeypatch):
    monkeypatch.setattr(driver, "_SILENCE_SECONDS", 2)
    url = postgres.new_database()
    with closing(Postgres(url, lease_seconds=1)) as database:
        with frozen_backends(url):
            with pytest.raises(StoreError, match="no answer in 2 s"):
                database.query("SELECT 1")
            assert database.query("SELECT 1") == [(1,)]
            assert "hangs" in database.warning()

        async def is_well():
            return database.warning() is None

        await eventually(is_well)


async def test_a_node_that_cannot_renew_gives_up_its_sockets_until_it_can(postgres):
    url = postgres.new_database()
    async with running({"lease_seconds": 1}, db=url) as live:
        match = await live.duel()
        red = await match.play("red")
        with frozen_backends(url):
            assert (await red.closed())[0] == 1001
            health = await live.public.get("/healthz")
            assert (health.status_code, health.json()["error"]) == (503, "LEASE_LOST")
            assert (await match.summary())["error"] == "STORAGE_UNAVAILABLE"

        async def is_running():
            return (await match.summary()).get("status") == "running"

        await eventually(is_running)


async def test_a_world_that_loads_for_longer_than_a_lease_stays_on_its_node(postgres, monkeypatch):
    def load_slowly(world, checkpoint):
        for _ in range(300):
            yield time.sleep(0.01)
        yield from load(world, checkpoint)

    async def is_running():
        return (await first.public.get(f"/api/matches/{match.id}")).json().get("tick")

    options = {"db": postgres.new_database(), "admin_token": "admin"}
    async with running(**options) as live:
        match = await live.duel()
    load = game_cursor.load_checkpoint
    monkeypatch.setattr(game_cursor, "load_checkpoint", load_slowly)
    limits = {"lease_seconds": 2}
    async with running(limits, **options) as first, running(limits, **options):
        await eventually(is_running)
        with psycopg.connect(options["db"]) as db:
            assert db.execute("SELECT epoch FROM matches").fetchall() == [(1,)]


async def test_a_node_stops_while_its_database_hangs(postgres):
    url = postgres.new_database()
    node = running({"lease_seconds": 600}, db=url)
    live = await node.__aenter__()
    await live.duel()
    with frozen_backends(url):
        # A query's own deadline is 1,200 s here.
        await asyncio.wait_for(node.__aexit__(None, None, None), 60)


async def test_a_sql_ascii_database_works_with_text_in_any_script(postgres):
    url = postgres.new_database("ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0")
    async with running(db=url, node_url="http://127.0.0.1/узел") as live:
        match = await live.duel(seed="種")
        await match.post("stop")
        [listed] = (await live.public.get("/api/matches")).json()["matches"]
        assert (listed["players"], listed["seed"]) == (["red", "blue"], "種")
        assert (await live.public.get("/api/matches/種")).status_code == 404


def test_nodes_start_together_under_a_stricter_default_isolation(postgres):
    url = postgres.new_database() + "?options=-cdefault_transaction_isolation%3Dserializable"
    with ThreadPoolExecutor(6) as pool:
        databases = list(pool.map(lambda _: Postgres(url, 60), range(6)))
    assert databases[0].query("SHOW transaction_isolation") == [("read committed",)]
    for database in databases:
        database.close()


def test_only_the_log_is_told_the_databases_host():
    with pytest.raises(StoreError, match=r"127\.0\.0\.1") as caught:
        Postgres(f"postgresql://me@127.0.0.1:{free_port()}/fogline", 60)
    assert caught.value.public == "PostgreSQL: the connection failed"
