"""A stopping server leaves no handshake unanswered, because some clients die of that."""

import asyncio

import pytest
import websockets

from fogline.server import serve
from fogline.server.arena_hero.routes import ArenaHeroApi
from tests.live import clients_of


async def test_whoever_reconnects_at_once_is_refused():
    async def come_back(wire):
        assert (await wire.closed())[0] == 1001
        with pytest.raises(ConnectionRefusedError):
            await websockets.connect(url, proxy=None)

    async with asyncio.TaskGroup() as clients, serve() as server:
        async with clients_of(server) as live:
            match = await live.duel()
            url, wire = match.url(), await match.play("red")
            live.wires.remove(wire)
        clients.create_task(come_back(wire))


async def test_a_handshake_under_way_gets_503(monkeypatch):
    is_judged = asyncio.Event()

    async def judge_slowly(*_):
        is_judged.set()
        await asyncio.Event().wait()

    async def connect(server):
        with pytest.raises(websockets.InvalidStatus, match="503"):
            await websockets.connect(f"ws{server.url[4:]}/api/v1/game/ws", proxy=None)

    monkeypatch.setattr(ArenaHeroApi, "handshake", judge_slowly)
    async with asyncio.TaskGroup() as clients, serve() as server:
        clients.create_task(connect(server))
        await is_judged.wait()
