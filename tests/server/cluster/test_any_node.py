"""Two real server processes that nothing befalls, so that the tests can share them."""

import json
from itertools import product

import httpx
import pytest
import websockets

from fogline.scripts.common.admin_client import Admin
from tests.commands import ServerProcess, error_of, fogline
from tests.server.cluster.test_cluster import TOKEN


@pytest.fixture(scope="module")
def database(postgres):
    return postgres.new_database()


@pytest.fixture(scope="module")
def nodes(database, tmp_path_factory):
    folder, flags = tmp_path_factory.mktemp("nodes"), ("--db", database, "--admin-token", TOKEN)
    with ServerProcess(folder, *flags) as first, ServerProcess(folder, *flags) as second:
        yield first, second


async def test_seats_and_the_watch_token_change_through_any_node(nodes):
    async with Admin(nodes[0].url, TOKEN) as admin:
        match = await admin.create({})
    one = f"/api/matches/{match['id']}"
    for node in nodes:
        async with Admin(node.url, TOKEN) as admin:
            await admin.register(match["id"], "red")
            await admin.request("DELETE", f"{one}/players/red")
            renewed = (await admin.request("POST", f"{one}/watch-token")).json()
            assert renewed["watch_url"].startswith(node.url)
            shown = (await admin.request("GET", f"{one}/overview")).json()
            assert (shown["status"], shown["seats"]) == ("lobby", [])


async def test_a_gateway_bot_plays_through_the_wrong_node(nodes):
    async with Admin(nodes[0].url, TOKEN) as admin:
        match = await admin.create({"min_players": 1, "pacing": "lockstep", "tick_seconds": 600})
        key = {"Authorization": "Bearer " + (await admin.register(match["id"], "red"))["token"]}
    [wrong] = [node for node in nodes if match["id"] not in node.log.read_text()]
    address = f"ws://127.0.0.1:{wrong.port}/api/v1/game/ws"
    async with (
        websockets.connect(address, additional_headers=key, proxy=None) as socket,
        httpx.AsyncClient(base_url=wrong.url, headers=key, trust_env=False) as http,
    ):
        assert json.loads(await socket.recv()) == {"type": "tick", "data": 1}
        once = {"Idempotency-Key": "the-first-plan"}
        answer = await http.post("/api/v1/game/commands", json={"tick": 1}, headers=once)
        assert answer.status_code == 202
        heard = [json.loads(await socket.recv())["type"] for _ in range(3)]
        assert heard == ["state", "received", "tick"]


def test_a_node_with_another_admin_token_is_refused(nodes, database, tmp_path):
    done = fogline("serve", "--port", 0, "--db", database, "--admin-token", "other", cwd=tmp_path)
    assert "has another admin token" in error_of(done)


async def test_any_node_shows_hidden_standings_only_to_the_admin_and_the_watch_token(nodes):
    async with Admin(nodes[0].url, TOKEN) as admin:
        match = await admin.create({"ticks": 0, "public_standings": False})
        await admin.register(match["id"], "red")
        await admin.control(match["id"], "start")
    async with httpx.AsyncClient(trust_env=False) as http:
        for node, (token, rows) in product(
            nodes, [(b"\xff", 0), (TOKEN.encode(), 1), (match["watch_token"].encode(), 1)]
        ):
            headers = {"Authorization": b"Bearer " + token}
            one = await http.get(f"{node.url}/api/matches/{match['id']}", headers=headers)
            page = await http.get(f"{node.url}/api/matches", headers=headers)
            [listed] = [each for each in page.json()["matches"] if each["id"] == match["id"]]
            for shown in (one.json(), listed):
                assert (shown["status"], len(shown["standings"])) == ("running", rows)
