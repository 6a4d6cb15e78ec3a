"""More kinds of client, match and failure."""

import asyncio
import signal
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from itertools import cycle
from types import SimpleNamespace

import httpx
import psycopg
import pytest

from fogline.engine.model.plans import Plan
from fogline.protocol import connect
from fogline.scripts.common.admin_client import Admin
from fogline.server import Replay, app, serve
from fogline.server.cluster.node import Node
from fogline.server.hosting.registry import MatchRegistry
from fogline.server.limits import Limits
from fogline.server.storage.database import StoreError
from fogline.server.storage.rows import UnreadableMatch
from fogline.server.storage.store import Store
from tests.commands import PATIENCE_SECONDS, ServerProcess
from tests.live import eventually
from tests.server.cluster.test_cluster import TOKEN, Game, events, owner_first, until

LOCKSTEP = {"pacing": "lockstep", "tick_seconds": 600, "min_players": 2, "ticks": 6}


@pytest.fixture
def nodes(postgres, tmp_path):
    flags = "--db", postgres.new_database(), "--admin-token", TOKEN, "--limit-lease-seconds", 2
    with ServerProcess(tmp_path, *flags) as first, ServerProcess(tmp_path, *flags) as second:
        yield first, second


@pytest.fixture
async def start_node(postgres):
    """Starts a node in this process. All are on one database."""
    async with AsyncExitStack() as stack:

        def start(lease_seconds):
            limits = Limits(lease_seconds=lease_seconds)
            return stack.enter_async_context(serve(db=start.db, admin_token=TOKEN, limits=limits))

        start.db = postgres.new_database()
        yield start


@asynccontextmanager
async def load_balancer(nodes):
    """Round robin, with no health checks: a dead node still gets its turn."""
    ports = cycle(node.port for node in nodes)

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        with suppress(OSError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", next(ports))
            await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
        writer.close()

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")


async def test_players_who_know_only_a_load_balancer_survive_the_owner(nodes):
    async with load_balancer(nodes) as balancer:
        game = await Game().begin(balancer)
        owner, survivor = owner_first(nodes, game)
        owner.stop(signal.SIGKILL)
        await game.go_on()
        await game.check(survivor)
    assert events(survivor, "match recovered")


async def test_lockstep_a_lobby_and_built_in_bots_go_on_after_a_takeover(nodes):
    owner, survivor = nodes
    await asyncio.to_thread(survivor.stop)
    async with Admin(owner.url, TOKEN) as admin:
        ids, tokens = [(await admin.create(LOCKSTEP))["id"] for _ in range(2)], []
        for match_id in ids:
            tokens.append((await admin.register(match_id, "red"))["token"])
            await admin.request("POST", f"/api/matches/{match_id}/bots", {"bot": "farmer"})
    await asyncio.to_thread(survivor.start)

    async def play(match_id, token, through):
        urls = [f"{node.url}/matches/{match_id}/play" for node in through]
        async with asyncio.timeout(PATIENCE_SECONDS), connect(urls, token) as seat:
            async for view in seat:
                if view.tick == 3:
                    owner.stop(signal.SIGKILL)
                await seat.submit({})
        return seat.result.reason

    # The second match is still in its lobby when the owner dies.
    assert await play(ids[0], tokens[0], nodes) == "COMPLETED"
    assert await play(ids[1], tokens[1], [survivor]) == "COMPLETED"
    async with Admin(survivor.url, TOKEN) as admin:
        for match_id in ids:
            (path := survivor.folder / match_id).write_bytes(await admin.replay(match_id))
            played = [m.tick for m in Replay(path) if m.tick <= 6 and m.plan("farmer") != Plan()]
            assert played == [1, 2, 3, 4, 5, 6]


async def test_a_request_for_a_frozen_node_ends_with_its_lease(nodes):
    async with Admin(nodes[0].url, TOKEN) as admin:
        match = SimpleNamespace(id=(await admin.create({}))["id"])
    owner, survivor = owner_first(nodes, match)
    owner.process.send_signal(signal.SIGSTOP)
    async with httpx.AsyncClient(trust_env=False, timeout=PATIENCE_SECONDS / 2) as http:
        cut_off, retried = [
            await http.get(f"{survivor.url}/api/matches/{match.id}") for _ in range(2)
        ]
    assert (cut_off.status_code, cut_off.json()["error"]) == (503, "MATCH_UNAVAILABLE")
    assert (retried.status_code, retried.json()["status"]) == (200, "lobby")


@pytest.mark.parametrize(("rest", "status"), [("/../../../metrics", b"404"), ("?a#b", b"200")])
async def test_every_node_gives_an_odd_request_the_same_answer(start_node, rest, status):
    servers = [await start_node(600), await start_node(600)]
    async with Admin(servers[0].url, TOKEN) as admin:
        match_id = (await admin.create({}))["id"]
    for server in servers:
        reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(server.url).port)
        writer.write(f"GET /api/matches/{match_id}{rest} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        assert (await reader.readline()).split()[1] == status
        writer.close()


async def test_a_match_that_one_node_cannot_read_goes_to_another(start_node, monkeypatch):
    async with (
        serve(db=start_node.db, admin_token=TOKEN) as first,
        Admin(first.url, TOKEN) as admin,
    ):
        await admin.create({})
    take_over, tried, hosting = MatchRegistry.take_over, [], []

    async def all_but_the_first_can(registry, *arguments):
        tried.append(registry)
        if registry is tried[0]:
            raise UnreadableMatch(arguments[0], "NEWER")
        await take_over(registry, *arguments)
        hosting.extend(registry.runners())

    monkeypatch.setattr(MatchRegistry, "take_over", all_but_the_first_can)
    await start_node(2)
    await until(lambda: tried)
    await start_node(2)
    await until(lambda: hosting)
    assert tried.count(tried[0]) == 1


async def test_after_the_database_was_stuck_an_owner_has_a_lease_period_to_renew(
    start_node, monkeypatch
):
    async with Admin((await start_node(600)).url, TOKEN) as admin:
        await admin.create({})
    now, rounds = 0.0, Counter()

    class Rival(Node):
        """Its clock stands still until the test moves it."""

        def __init__(self, *arguments):
            super().__init__(*arguments)
            self._clock, self._renewed_at = lambda: now, now

        async def _repeat(self, job):
            async def counted():
                await job()
                rounds[job.__name__] += 1

            await super()._repeat(counted)

    async def epoch_once_reviewed():
        for job in "_renew", "_review":
            goal = rounds[job] + 2  # The first may have begun earlier.
            await until(lambda job=job, goal=goal: rounds[job] >= goal)
        return (await (await db.execute("SELECT epoch FROM matches")).fetchone())[0]

    async def is_stuck():
        return await (await db.execute("SELECT 1 FROM pg_locks WHERE NOT granted")).fetchone()

    monkeypatch.setattr(app, "Node", Rival)
    await start_node(0.5)
    async with await psycopg.AsyncConnection.connect(start_node.db) as db:
        await db.execute("LOCK TABLE nodes")
        await db.execute("UPDATE nodes SET expires_ms = 0")
        await eventually(is_stuck)
        now = 0.5
        await db.commit()
        # In steps, or the rival would take the leap for another stall.
        for now in 0.5, 0.75, 0.99:
            assert await epoch_once_reviewed() == 0, now
        async with asyncio.timeout(PATIENCE_SECONDS):
            while await epoch_once_reviewed() == 0:
                now += 0.25


async def test_a_built_in_bot_outlasts_a_failed_write_at_the_takeover(postgres, monkeypatch):
    tokens, failures, save_registration = [], [StoreError("away")], Store.save_registration

    async def bot(_url, token):
        tokens.append(token)

    async def fail_once(*arguments):
        if failures:
            raise failures.pop()
        await save_registration(*arguments)

    node = partial(serve, db=postgres.new_database(), admin_token=TOKEN, bots={"idle": bot})
    async with node() as first, Admin(first.url, TOKEN) as admin:
        match_id = (await admin.create({}))["id"]
        await admin.request("POST", f"/api/matches/{match_id}/bots", {"bot": "idle"})
    monkeypatch.setattr(Store, "save_registration", fail_once)
    async with node():
        await until(lambda: len(tokens) == 2)
    assert not failures
