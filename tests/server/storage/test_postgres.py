"""What can go wrong between a node and PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest

from fogline.server.storage.database import Guard, StoreError
from fogline.server.storage.postgres import Postgres
from tests.commands import PATIENCE_SECONDS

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


@pytest.mark.parametrize("password", ["x@hunter2", "hunter2/x"])
def test_a_password_that_is_not_escaped_is_not_taken_for_an_address(password):
    with pytest.raises(StoreError, match="percent-encode") as caught:
        Postgres(f"postgresql://me:{password}@127.0.0.1/fogline", 60)
    assert "hunter2" not in str(caught.value)
