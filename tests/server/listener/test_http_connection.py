import asyncio
from contextlib import closing
from unittest.mock import patch

import pytest

from fogline.server.app import start_server
from tests.live import PATIENCE_SECONDS, clients_of
from tests.server.arena_hero.agent import Agent

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def exchange(live, request):
    """All that the server sends until it closes the connection."""
    reader, writer = await asyncio.open_connection("127.0.0.1", live.port)
    with closing(writer):
        writer.write(request)
        return await asyncio.wait_for(reader.read(), PATIENCE_SECONDS)


def post(*headers):
    return "\r\n".join(["POST /api/matches HTTP/1.1", "Host: x", *headers, "", ""]).encode()


@pytest.mark.parametrize("framing", ["Transfer-Encoding: chunked", "Content-Length: 9999999"])
async def test_an_unused_body_closes_the_connection_after_the_answer(live, framing):
    answer = await exchange(live, post(framing) + b"1\r\nx\r\n" * 500)
    assert answer.startswith(b"HTTP/1.1 401")
    assert b"connection: close" in answer.lower()


async def test_a_small_unused_body_keeps_the_connection(live):
    last = post("Connection: close")
    answers = await exchange(live, (post("Content-Length: 2") + b"{}") * 100 + last)
    assert answers.count(b"HTTP/1.1 401") == 101


@pytest.mark.parametrize(("size", "status"), [(1, b"400"), (100, b"201")])
async def test_a_body_may_be_chunked_but_not_finely(live, size, status):
    admin = f"Authorization: Bearer {live.server.admin_token}"
    head = post(admin, "Transfer-Encoding: chunked", "Connection: close")
    body = b"%x\r\n%b\r\n" % (size, b" " * size) * 5000 + b"2\r\n{}\r\n0\r\n\r\n"
    assert (await exchange(live, head + body)).split()[1] == status


async def test_players_and_the_admin_do_not_wait_for_their_address():
    async with start_server() as (server, registry), clients_of(server) as live:
        match = await live.duel()
        with patch("fogline.server.fairness.scheduler._LONGEST_DEBT_SECONDS", 3600):
            registry.services.scheduler.of_address("127.0.0.1").charge(3600)
            stranger = asyncio.create_task(live.public.get("/api/server"))
            blue = Agent(match, "blue")
            await blue.connect()
            red = await match.play("red")
            assert (await blue.post(1)).status_code == 202
            assert (await red.plan(1))["type"] == "ack"
            assert (await live.admin.get("/api/matches")).is_success
            assert not stranger.done()
            stranger.cancel()
