import asyncio
import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from fogline.protocol.server_messages import End
from fogline.server.match.records import Checkpoint, TickRecord
from fogline.server.match.roster import Registration
from fogline.server.match.settings_request import read_settings
from fogline.server.storage.database import StaleEpoch, StoreError
from fogline.server.storage.group_commit import GroupCommitter
from fogline.server.storage.leases import Leases
from fogline.server.storage.match_filter import MatchFilter
from fogline.server.storage.postgres import Postgres
from fogline.server.storage.schema import MIGRATIONS
from fogline.server.storage.sqlite import Sqlite
from fogline.server.storage.store import Store, StoredMatch
from tests.commands import free_port
from tests.simulation import DUEL

ALL = MatchFilter()
PLAN = ("red", "AGENT", True, b"\x90")


@pytest.fixture
def committer(database, commits):
    return GroupCommitter(database, ThreadPoolExecutor(1), commits.append)


@pytest.fixture
def commits():
    return []


@pytest.fixture
async def store(committer):
    store = Store(committer)
    await store.add_match(stored("one"))
    yield store
    await committer.close()


def stored(match_id, created_ms=0):
    settings = read_settings({"seed": "s", "scenario": DUEL})
    return StoredMatch(match_id, created_ms, 1, b"hash", False, 1, settings, None)


async def ticks_of(store, match_id, first=0):
    return [record.tick async for record in store.ticks(match_id, first)]


async def add_ticks(store, match_id, count):
    records = [TickRecord(tick, [], []) for tick in range(1, count + 1)]
    await asyncio.gather(*(store.add_tick(match_id, record) for record in records))


async def test_a_match_comes_back_as_it_went_in(store):
    assert await store.match_with_scenario("one") == stored("one")
    assert await store.match("other") is None


async def test_matches_are_paged_newest_first(store):
    await store.add_match(stored("two", 5))
    await store.add_match(stored("three", 5))
    assert [match.id for match in (await store.entries((9, ""), 2, ALL))[0]] == ["two", "three"]
    assert [match.id for match in (await store.entries((5, "three"), 2, ALL))[0]] == ["one"]


async def test_a_page_names_its_players_in_one_query(store, committer, monkeypatch):
    await store.add_match(stored("two", 5))
    for number, name in enumerate(["red", "blue"]):
        await store.save_registration("one", Registration(number, name, b"hash", None))
    query, asked = committer.query, []
    monkeypatch.setattr(committer, "query", lambda *sql: asked.append(sql) or query(*sql))
    entries, _ = await store.entries(None, 9, ALL)
    assert [entry.players for entry in entries] == [[], ["red", "blue"]]
    assert len(asked) == 1


async def test_a_commit_does_not_wait_for_a_read(store, database, monkeypatch):
    committed, query = threading.Event(), type(database).query
    monkeypatch.setattr(
        type(database), "query", lambda *sql: query(*sql) if committed.wait(20) else []
    )
    reading = asyncio.create_task(ticks_of(store, "one"))
    await add_ticks(store, "one", 1)
    committed.set()
    assert await reading == [1]


async def test_a_repeated_write_changes_nothing(store):
    seat, point = Registration(0, "red", b"hash", None), Checkpoint(1, "sum", b"rows")
    for _ in range(2):
        await store.save_registration("one", seat)
        await store.add_checkpoint("one", point, None)
        await add_ticks(store, "one", 1)
    for _ in range(2):
        await store.add_plans("one", 0, [PLAN])
    assert (await store.registrations("one"), await store.checkpoint("one", 1)) == ([seat], point)
    assert (await ticks_of(store, "one"), await store.plan_batches("one")) == ([1], [[PLAN]])


async def test_a_tick_clears_the_open_plans_of_its_own_match(store):
    await store.add_plans("one", 0, [PLAN])
    await store.add_plans("two", 0, [PLAN])
    await add_ticks(store, "one", 1)
    assert [await store.plan_batches(name) for name in ("one", "two")] == [[], [[PLAN]]]


async def test_a_result_finishes_a_match(store):
    await store.save_result("one", result := End("STOPPED", 0, [], "s"))
    assert ((await store.match("one")).result, await store.unfinished()) == (result, [])


async def test_concurrent_writes_share_a_commit_and_are_read_back_in_order(store, commits):
    commits.clear()
    await add_ticks(store, "one", 120)
    assert (len(commits), await ticks_of(store, "one", 7)) == (1, list(range(7, 121)))


async def test_pruning_keeps_what_rebuilds_the_oldest_tick_wanted(store):
    await add_ticks(store, "one", 9)
    await add_ticks(store, "two", 2)
    for tick in (1, 4, 7, 10):
        await store.add_checkpoint("one", Checkpoint(tick, "sum", b""), keep_from=tick - 4)
    assert list(await store.checksums("one")) == [4, 7, 10]
    assert min(await store.checksums("one")) == 4
    assert [await ticks_of(store, name) for name in ("one", "two")] == [[*range(4, 10)], [1, 2]]


async def test_delete_spares_other_matches(store):
    await add_ticks(store, "one", 1)
    await add_ticks(store, "two", 1)
    await store.delete("one")
    assert [await ticks_of(store, name) for name in ("one", "two")] == [[], [1]]


async def test_a_failed_commit_keeps_none_of_its_writes_and_tells_every_writer(store):
    writes = store.add_plans("one", 0, [PLAN]), store.add_match(stored("one"))
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [StoreError, StoreError]
    assert await store.plan_batches("one") == []
    assert store.failure
    await store.probe()
    assert store.failure is None


async def test_a_match_can_be_claimed_only_when_its_owners_lease_is_over(store, committer):
    leases = Leases(committer)
    for node in "ab":
        await leases.renew(node, f"http://{node}", b"hash", seconds=600)
    unowned = await leases.matches.of("one")
    held = await leases.matches.claim(unowned, "a")
    assert (held.owner, held.epoch, held.owner_url, held.is_leased) == ("a", 1, "http://a", True)
    assert await leases.matches.claim(held, "b") == held
    await leases.renew("a", "http://a", b"hash", seconds=-1)
    assert (await leases.matches.claim(unowned, "b")).owner == "a"
    taken = await leases.matches.claim(held, "b")
    assert (taken.owner, taken.epoch) == ("b", 2)
    assert [(peer.id, peer.load) for peer in await leases.peers()] == [("b", 1)]


async def test_a_stale_owner_stores_nothing_and_spoils_no_other_write(store, committer):
    leases = Leases(committer)
    await leases.matches.claim(await leases.matches.of("one"), "a")
    stale = store.fenced(await store.match("one"))
    await leases.matches.claim(await leases.matches.of("one"), "b")
    owner = store.fenced(await store.match("one"))
    outcomes = await asyncio.gather(
        owner.add_plans("one", 0, [PLAN]),
        stale.add_tick("one", TickRecord(1, [], [])),
        stale.save_result("one", End("STOPPED", 0, [], "s")),
        owner.add_plans("one", 1, [PLAN]),
        return_exceptions=True,
    )
    assert [outcome and type(outcome) for outcome in outcomes] == [
        None,
        StaleEpoch,
        StaleEpoch,
        None,
    ]
    assert (await ticks_of(store, "one"), await store.unfinished()) == ([], ["one"])
    assert (await store.plan_batches("one"), store.failure) == ([[PLAN], [PLAN]], None)


def test_nodes_that_start_together_migrate_once(postgres):
    url = postgres.new_database()
    with ThreadPoolExecutor(6) as pool:
        databases = list(pool.map(lambda _: Postgres(url, 60), range(6)))
    assert databases[0].query("SELECT count(*) FROM migrations") == [(len(MIGRATIONS),)]
    databases[0].commit([("INSERT INTO migrations VALUES (99)", ())])
    with pytest.raises(StoreError, match="is a newer database, of version 99"):
        Postgres(url, 60)
    for database in databases:
        database.close()


@pytest.mark.parametrize("rest", ["127.0.0.1:{port}/fogline", "[::1/fogline"])
def test_an_error_about_postgres_keeps_the_password_to_itself(rest):
    with pytest.raises(StoreError, match="PostgreSQL") as caught:
        Postgres("postgresql://me:hunter2@" + rest.format(port=free_port()), 60)
    assert "hunter2" not in str(caught.value)


def test_a_second_server_is_refused_until_the_first_lets_go(tmp_path):
    path, alias = tmp_path / "a.db", tmp_path / "alias.db"
    with closing(Sqlite(str(path))):
        alias.symlink_to(path)
        for name in (path, alias):
            with pytest.raises(StoreError, match=f"{name.name} is in use by another Fogline"):
                Sqlite(str(name))
    Sqlite(str(path)).close()


def test_a_commit_asks_macos_to_flush_the_drive(tmp_path):
    with closing(Sqlite(str(tmp_path / "a.db"))) as database:
        assert database.query("PRAGMA fullfsync") == [(1,)]


def test_a_new_file_is_for_its_owner_alone(tmp_path):
    Sqlite(str(tmp_path / "a.db")).close()
    assert stat.S_IMODE((tmp_path / "a.db").stat().st_mode) == 0o600


def test_another_programs_database_is_refused_and_left_as_it_is(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "a.db")) as other:
        other.execute("CREATE TABLE recipes (name TEXT)")
    before = path.read_bytes()
    with pytest.raises(StoreError, match=r"a\.db is another program's database"):
        Sqlite(str(path))
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused(tmp_path):
    (path := tmp_path / "notes.txt").write_text("Buy milk.\n" * 50)
    with pytest.raises(StoreError, match=r"notes\.txt: file is not a database"):
        Sqlite(str(path))


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(StoreError, match=r"nowhere.a\.db: No such file"):
        Sqlite(str(tmp_path / "nowhere" / "a.db"))


def test_a_newer_database_is_refused(tmp_path):
    with closing(Sqlite(path := str(tmp_path / "a.db"))) as database:
        database.query("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match=r"a\.db is a newer database, of version 99"):
        Sqlite(path)
