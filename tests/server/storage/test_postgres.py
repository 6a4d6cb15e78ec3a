"""What can go wrong between a node and PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event
from urllib.parse import urlsplit

import pytest

from fogline.server import serve
from fogline.server.storage.database import Guard, StoreError, is_database_address
from fogline.server.storage.postgres import Postgres
from tests.commands import PATIENCE_SECONDS, free_port

OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


@pytest.fixture
def pair(postgres):
    url = postgres.new_database()
    with closing(Postgres(url, lease_seconds=2)) as one, closing(Postgres(url, 600)) as other:
        other.commit([("INSERT INTO nodes VALUES ('a', '', '', 0)", ())])
        yield one, other


def test_a_node_frozen_between_two_statements_blocks_no_other(pair):
    one, other = pair
    frozen, thawed = Event(), Event()

    class Freezing(list):
        def __iter__(self):
            yield self[0]
            frozen.set()
            thawed.wait(PATIENCE_SECONDS)
            yield self[1]

    statements = Freezing([Guard("SELECT 1 FROM nodes", ()), ("DELETE FROM plans", ())])
    with ThreadPoolExecutor(1) as thread:
        thread.submit(one.commit, statements)
        assert frozen.wait(PATIENCE_SECONDS)
        try:
            other.commit([("SET lock_timeout = '10s'", ()), ("SELECT pg_sleep(0.1)", ())])
            other.commit([("UPDATE nodes SET url = 'taken'", ())])
        finally:
            thawed.set()
    assert other.query("SELECT url FROM nodes") == [("taken",)]


def test_a_connection_that_died_while_idle_fails_no_request(pair):
    one, other = pair
    end_it = f"SELECT pg_terminate_backend(pid, 30000) {OTHERS} AND backend_type LIKE ?"
    assert other.query(end_it, ["client%"]) == [(True,)]
    one.commit([("UPDATE nodes SET expires_ms = expires_ms + 1", ())])
    assert other.query(end_it, ["client%"]) == [(True,)]
    assert one.query("SELECT expires_ms FROM nodes") == [(1,)]


def test_values_stay_values(pair):
    one, _ = pair
    text, data = "'); DELETE FROM nodes; -- \\' %s ? é", bytes(range(256))
    one.commit([("UPDATE nodes SET url = ?, admin_token_hash = ?", (text, data))])
    assert one.query("SELECT url, admin_token_hash FROM nodes") == [(text, data)]


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:x@hunter2@{host}/fogline",
        "postgresql://me:hunter2/x@{host}/fogline",
        "postgresql://127.0.0.1:{port}/hunter2@{host}/fogline",
        "postgresql://fogline@{host}/fogline&password=hunter2",
        "postgresql://me:hunter2%ff@{host}/fogline",
        "postgresql:/me:hunter2@{host}/fogline",
        "mysql://me:hunter2@{host}/fogline",
        "jdbc:postgresql://{host}/fogline?password=hunter2",
        "me:hunter2@{host}",
        "host=127.0.0.1 port={port} user= password=hunter2",
        "host=127.0.0.1 port={port} password=x hunter2",
        "host=127.0.0.1;password=hunter2",
    ],
)
async def test_a_mistyped_address_is_refused_without_its_password(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    port = free_port()
    with pytest.raises(StoreError, match=r"percent-encode|cannot be read") as caught:
        async with serve(db=address.format(host=f"127.0.0.1:{port}", port=port)):
            pass
    assert "hunter2" not in str(caught.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "address",
    [
        "postgres://fogline@127.0.0.1:{port}/{name}",
        " PostgreSQL+psycopg://fogline:x@127.0.0.1:{port}/{name}",
        "host=127.0.0.1 port = {port} user=fogline dbname={name} password='a b'",
    ],
)
async def test_each_form_of_an_address_is_used(address, postgres):
    url = postgres.new_database()
    parts = urlsplit(url)
    async with serve(db=address.format(port=parts.port, name=parts.path[1:])):
        with closing(Postgres(url, 60)) as database:
            assert database.query("SELECT count(*) FROM nodes") == [(1,)]


@pytest.mark.parametrize("name", [":memory:", "postgres.db", "runs/n=1.db", r"C:\a@b\fogline.db"])
def test_a_files_name_is_no_address(name):
    assert not is_database_address(name)
